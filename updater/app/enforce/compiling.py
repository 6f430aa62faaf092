"""Having a backend compile rules: on request, after a run that has mined, or through the running agent."""

import json
import time
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, field

from updater.app.curate.sync import catch_up
from updater.app.enforce import switching
from updater.app.enforce.replay import has_tool_calls, replay
from updater.app.enforce.rules import guide_rules, rule_of
from updater.app.enforce.standing import checked_cards
from updater.app.learn import routes
from updater.app.learn.guides import guides_of
from updater.app.learn.scan import scan
from updater.cards import queries
from updater.cards.operations import UPKEEP, apply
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

_CONSIDERED, _LAST_UNASKED, _WISH = "rules considered for checks", "rules compiled unasked at", "rules to compile"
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
    at: float = field(default_factory=time.time)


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
        announce(_plan(rules, gateway, compiling.calls_for(rules)))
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
    if not (calls := min(compiling.calls_for(rules), 1 if automatic else _CALLS_BY_LEARN, gateway.budget.room().calls)):
        return []
    ctx.set_state(_LAST_UNASKED, time.time())
    announce(_plan(rules, gateway, calls))
    try:
        _compile(ctx, gateway, rules, Wish(), Compiled(), calls, automatic)
    except CapReached:
        return []
    except LearnmdError as error:
        return [f"No checks were made: {error}"]
    return []


def leave_to_agent(ctx: Context, wish: Wish) -> int:
    """For `prompt` and `apply` to finish. Returns the number of rules."""
    if rules := _pending(ctx, Audience(named=True), wish):
        ctx.set_state(_WISH, json.dumps(asdict(wish)))
    return len(rules)


def lease_next(ctx: Context, audience: Audience) -> leases.Lease | None:
    """None unless the user has asked for checks."""
    if (wish := _wish(ctx)) is None:
        return None
    lent = leases.rules_lent(ctx)
    if batch := compiling.first_batch([rule for rule in _pending(ctx, audience, wish) if rule.key not in lent]):
        keys = {name: rule.key for name, rule in batch.items()}
        return leases.lend(ctx, Batch({}, {}, keys), _request(ctx, batch), audience)
    return None


def apply_lease(ctx: Context, lease: int, batch: Batch, text: str) -> Compiled:
    """A rule that has been reworded since the prompt is passed over."""
    wish, done = _wish(ctx) or Wish(), Compiled()
    with locks.learner_lock(ctx.workspace, lambda _: None):
        catch_up(ctx)
        rules = {rule.key: rule for rule in _pending(ctx, Audience(named=True), wish)}
        try:
            _take(ctx, {name: rules[key] for name, key in batch.rules.items() if key in rules}, text, wish, done)
        except BadReply as problem:
            raise LearnmdError(f"Nothing was stored ({problem}); answer with JSON that fits the schema.") from None
        leases.end(ctx, lease)
        if wish.only or done.rules == len(rules):
            ctx.clear_state(_WISH)
    replay(ctx)
    return done


def _wish(ctx: Context) -> Wish | None:
    """It lapses, so that a forgotten one does not switch checks on weeks later."""
    wish = Wish(**json.loads(saved)) if (saved := ctx.state(_WISH)) else None
    return wish if wish and abs(time.time() - wish.at) < DAY else None


def _pending(ctx: Context, audience: Audience, wish: Wish | None) -> list[Rule]:
    """Those that were on before a rewording come first, and then the most repeated."""
    seen = {card.id for card in visible_cards(ctx, audience)}
    cards = [*queries.known_cards(ctx, "status = 'live' AND NOT draft"), *(c for c in checked_cards(ctx) if c.guide)]
    if wish:  # what the user typed into a command has been nowhere yet, and they have now asked for it to be sent
        said_to_an_agent = {card for card, _ in evidence_sources(ctx)}
        seen |= {card.id for card in cards if card.guide or (card.origin == "user" and card.id not in said_to_an_agent)}
    if wish and wish.only:
        rules = [*(rule_of(card) for card in cards if card.id in seen), *guide_rules(ctx)]
        return [rule for rule in rules if rule.key == wish.only]
    considered, sessions = set(_considered(ctx)), queries.session_counts(ctx.store, ctx.workspace)
    checked = {card.text for card in cards if card.has_checks}
    cards = [
        c for c in cards if c.id in seen and c.text not in checked and (c.checks or rule_of(c).key not in considered)
    ]
    cards.sort(key=lambda card: (not card.checks, -sessions.get(card.id, 0), card.kind == "fact"))
    return [*map(rule_of, cards), *(rule for rule in guide_rules(ctx) if rule.key not in considered)]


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


def _plan(rules: Collection[Rule], gateway: Gateway, calls: int) -> str:
    return f"Looking for checks among {counted(len(rules), 'rule')} with {gateway.label}: {counted(calls, 'call')}."


def _compile(
    ctx: Context,
    gateway: Gateway,
    rules: list[Rule],
    wish: Wish,
    done: Compiled,
    calls: int = -1,
    history: bool = False,
) -> None:
    while calls and (batch := compiling.first_batch(rules[done.rules :])):
        calls -= 1
        try:
            _take(ctx, batch, gateway.ask(_request(ctx, batch, history)), wish, done)
        except BadReply as problem:
            raise LearnmdError(f"The model's checks could not be used ({problem}); try again.") from None


def _take(ctx: Context, batch: dict[str, Rule], text: str, wish: Wish, done: Compiled) -> None:
    answer = compiling.checks_in(text)
    made = {rule: answer.get(name, ([], []))[0] for name, rule in batch.items()}
    for name, rule in batch.items():
        done.notes += (f"Discarded a check for {quoted(rule.text)}: {why}" for why in answer.get(name, ([], []))[1])
    live = {card.id: card for card in queries.all_cards(ctx)}  # a call takes long enough for a card to be forgotten
    # A check for an earlier wording goes, even if none takes its place.
    rules = [r for r in made if (made[r] and not r.card) or (r.card in live and (made[r] or live[r.card].checks))]
    cards = dict(zip(switching.card_for(ctx, rules), rules, strict=True))
    with ctx.store.transaction():
        apply(ctx.store, [switching.giving(card, rule, made[rule]) for card, rule in cards.items()], UPKEEP)
        ctx.set_state(_CONSIDERED, " ".join([*_considered(ctx), *(rule.key for rule in made)][-_MOST_REMEMBERED:]))
    checked = [card for card, rule in cards.items() if made[rule]]
    if wish.switch_on and checked:
        switching.switch(ctx, checked, on=True)
    done.rules += len(batch)
    done.cards += checked
