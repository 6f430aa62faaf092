"""Having a backend compile rules: on request, after a run that has mined, or through the running agent."""

import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from updater.app.curate.sync import catch_up
from updater.app.enforce import switching
from updater.app.enforce.replay import has_tool_calls, replay
from updater.app.enforce.rules import cards_in_force, guide_rules, rule_of
from updater.app.enforce.standing import checked_cards
from updater.app.learn import routes
from updater.app.learn.guides import guides_of
from updater.app.learn.scan import scan
from updater.cards import queries
from updater.cards.model import Card
from updater.errors import LearnmdError
from updater.mining.model import compiling, leases
from updater.mining.model.audience import Audience, Source
from updater.mining.model.backend import BadReply
from updater.mining.model.batches import Batch
from updater.mining.model.compiling import Rule
from updater.mining.model.gateway import Gateway, Request
from updater.mining.model.ledger import Budget, CapReached
from updater.mining.model.request import evidence_sources, visible_cards
from updater.store import locks
from updater.units import DAY, counted, quoted
from updater.workspace.context import Context
from updater.workspace.exclusion import Exclusion

_CONSIDERED, _LAST_UNASKED, _LEFT = "rules considered for checks", "rules compiled unasked at", "rules to compile"
_MOST_REMEMBERED = 20_000
# With less history than this, a replay could show nothing, and so no check would be offered.
_TOOL_CALLS_FOR_EVIDENCE = 200
_CALLS_BY_LEARN = 3
_SOURCES = """SELECT agent, provider, profile FROM excerpts WHERE workspace = ? AND ?2 IN ('', agent)
              GROUP BY 1, 2, 3 ORDER BY max(at) DESC"""


class NoModelError(LearnmdError):
    pass


@dataclass(frozen=True)
class Wish:
    """What the user asked for."""

    only: str = ""  # the key of one rule, which is compiled even if it has been before
    switch_on: bool = False


@dataclass
class Compiled:
    rules: int = 0
    cards: list[str] = field(default_factory=list)  # those that got checks
    notes: list[str] = field(default_factory=list)


def on_request(ctx: Context, wish: Wish, backend: str, agent: str, announce: Callable[[str], None]) -> Compiled:
    """`agent` is the one from whose session this was asked, if any. What is done before an error stays done."""
    done = Compiled()
    with locks.learner_lock(ctx.workspace, announce):
        if not (everything := _pending(ctx, Audience(named=True), wish)):
            return done
        gateway = _gateway(ctx, backend, agent)
        rules = _pending(ctx, gateway.audience, wish)
        if hidden := len(everything) - len(rules):
            done.notes.append(f"Left out {counted(hidden, 'rule')} that {gateway.label} may not see; try --backend.")
        announce(_plan(rules, gateway))
        try:
            _compile(ctx, gateway, rules, wish, done)
        except CapReached as cap:
            left = counted(len(rules) - done.rules, "rule")
            done.notes.append(f"{str(cap).partition('. A later')[0]}, with {left} left; run this again later.")
    replay(ctx)
    return done


def after_mining(ctx: Context, gateway: Gateway, automatic: bool, announce: Callable[[str], None]) -> list[str]:
    """It shares the run's caps. An automatic run makes one call a day. Returns notes; a failure is only one of them."""
    if automatic and abs(time.time() - (ctx.state(_LAST_UNASKED) or 0)) < DAY:
        return []
    if not (has_tool_calls(ctx, _TOOL_CALLS_FOR_EVIDENCE) and (rules := _pending(ctx, gateway.audience, None))):
        return []
    batches = list(
        islice(compiling.batches(rules), min(1 if automatic else _CALLS_BY_LEARN, gateway.budget.room().calls))
    )
    if not (rules := [rule for batch in batches for rule in batch.values()]):
        return []
    ctx.set_state(_LAST_UNASKED, time.time())
    announce(_plan(rules, gateway))
    try:
        _compile(ctx, gateway, rules, Wish(), Compiled(), automatic)
    except CapReached:
        return []
    except LearnmdError as error:
        return [f"No checks were made: {error}"]
    return []


def leave_to_agent(ctx: Context, wish: Wish) -> int:
    """For `prompt` and `apply` to finish. Returns the number of rules."""
    rules = _pending(ctx, Audience(named=True), wish)
    _keep_left(ctx, _left(ctx) | {rule.key: wish.switch_on for rule in rules})
    return len(rules)


def withdraw_requests(ctx: Context) -> bool:
    """Whether any was left for an agent."""
    had = bool(_left(ctx))
    ctx.clear_state(_LEFT)
    return had


def lease_next(ctx: Context, audience: Audience) -> leases.Lease | None:
    """None unless the user has asked for checks."""
    if not (keys := _left(ctx).keys() - leases.rules_lent(ctx)):
        return None
    for batch in compiling.batches([rule for rule in _visible(ctx, audience) if rule.key in keys]):
        named = {name: rule.key for name, rule in batch.items()}
        return leases.lend(ctx, Batch({}, {}, named), _request(ctx, batch), audience)
    return None


def apply_lease(ctx: Context, lease: int, batch: Batch, text: str) -> Compiled:
    """A rule that has been reworded since the prompt is passed over."""
    done = Compiled()
    with locks.learner_lock(ctx.workspace, lambda _: None):
        catch_up(ctx)
        left, rules = _left(ctx), {rule.key: rule for rule in _visible(ctx, Audience(named=True))}
        answered = {name: rules[key] for name, key in batch.rules.items() if key in rules}
        try:
            _take(ctx, answered, text, lambda rule: left.get(rule.key, False), done)
        except BadReply as problem:
            raise leases.refusal(problem) from None
        leases.end(ctx, lease)
        _keep_left(ctx, {key: on for key, on in left.items() if key not in batch.rules.values()})
    replay(ctx)
    return done


def _left(ctx: Context) -> dict[str, bool]:
    """By key, whether to switch each on. It lapses, so that a forgotten request does not do that weeks later."""
    at, left = json.loads(ctx.state(_LEFT) or "[0, {}]")
    return left if abs(time.time() - at) < DAY else {}


def _keep_left(ctx: Context, left: dict[str, bool]) -> None:
    ctx.set_state(_LEFT, json.dumps([time.time(), left]))


def _visible(ctx: Context, audience: Audience, named: str = "") -> list[Rule]:
    """Those with checks for other words come first, and then the most repeated. `named` is a key that the user gave."""
    seen, exclusion = {card.id for card in visible_cards(ctx, audience)}, Exclusion.of(ctx)
    spoken, sessions = {card for card, _ in evidence_sources(ctx)}, queries.session_counts(ctx.store, ctx.workspace)

    def may_send(card: Card) -> bool:
        if card.guide:
            return not exclusion.covers(os.path.join(ctx.checkout.root, card.guide))
        # What the user typed into a command has been nowhere yet, and they now ask for this very rule to be sent.
        return card.id in seen or (rule_of(card).key == named and card.origin == "user" and card.id not in spoken)

    cards = sorted(cards_in_force(ctx), key=lambda c: (not c.checks, -sessions.get(c.id, 0), c.kind == "fact"))
    return [*map(rule_of, filter(may_send, cards)), *guide_rules(ctx)]


def _pending(ctx: Context, audience: Audience, wish: Wish | None) -> list[Rule]:
    """Unasked, it leaves alone the checks that the user accepted: the words may be back with the next branch."""
    if wish and wish.only:
        return [rule for rule in _visible(ctx, audience, wish.only) if rule.key == wish.only]
    kept = {c.id for c in checked_cards(ctx) if c.has_checks or (not wish and c.checks == c.accepted)}
    considered = set(_considered(ctx))
    return [rule for rule in _visible(ctx, audience) if rule.card not in kept and rule.key not in considered]


def _considered(ctx: Context) -> list[str]:
    return str(ctx.state(_CONSIDERED) or "").split()


def _gateway(ctx: Context, name: str, agent: str) -> Gateway:
    by_hand = "or set a check by hand, as `learnmd enforce --help` shows"
    if name in ("local", "none"):
        raise NoModelError(
            f"Making checks takes a model, and the backend is {name}; name one with --backend, {by_hand}."
        )
    budget, foreign = Budget(ctx.store, ctx.settings), routes.foreign_to(ctx, name, by_hook=bool(agent))
    if name != "auto":
        return Gateway(routes.named_backend(ctx, name, agent), Audience(named=True, foreign=foreign), budget)
    scan(ctx)
    sources = [Source(*row) for row in ctx.store.rows(_SOURCES, ctx.workspace, agent)]
    for route in routes.find_routes(ctx, name, [each for each in sources if each not in foreign], foreign, agent):
        return Gateway(route.backend, route.audience, budget)
    raise NoModelError(f"No agent that has worked here can be asked for checks; name one with --backend, {by_hand}.")


def _request(ctx: Context, batch: dict[str, Rule], history: bool = False) -> Request:
    return compiling.request_for(batch, guides_of(ctx).text((), ()), history)


def _plan(rules: list[Rule], gateway: Gateway) -> str:
    calls = len(list(compiling.batches(rules)))
    return f"Looking for checks among {counted(len(rules), 'rule')} with {gateway.label}: {counted(calls, 'call')}."


def _compile(
    ctx: Context, gateway: Gateway, rules: list[Rule], wish: Wish, done: Compiled, history: bool = False
) -> None:
    for batch in compiling.batches(rules):
        try:
            _take(ctx, batch, gateway.ask(_request(ctx, batch, history)), lambda _: wish.switch_on, done)
        except BadReply as problem:
            raise LearnmdError(f"The model's checks could not be used ({problem}); try again.") from None


def _take(ctx: Context, batch: dict[str, Rule], text: str, is_wanted: Callable[[Rule], bool], done: Compiled) -> None:
    answer, made = compiling.checks_in(text), {}
    for name, rule in batch.items():
        checks, discarded = answer.get(name, ([], []))
        done.notes += (f"Discarded a check for {quoted(rule.text)}: {why}" for why in discarded)
        if checks:
            made[rule] = checks
    cards = switching.give(ctx, made)
    ctx.set_state(
        _CONSIDERED, " ".join([*_considered(ctx), *(rule.key for rule in batch.values())][-_MOST_REMEMBERED:])
    )
    if wanted := [card for rule, card in cards.items() if is_wanted(rule)]:
        switching.switch(ctx, wanted, on=True)
    done.rules += len(batch)
    done.cards += cards.values()
