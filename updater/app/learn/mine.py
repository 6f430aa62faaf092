"""Mining the queue with the chosen backend. The miners are imported on use, to keep `status` quick."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from updater.mining.model import ledger
from updater.transcripts import queue
from updater.units import counted
from updater.workspace.context import Context

if TYPE_CHECKING:
    from updater.cards.comparison import Standing
    from updater.cards.operations import Actor
    from updater.mining.model.audience import Source

WHY_UNROUTED = "their agent's program is missing or may use another provider or login"
_MOST_NOTES = 10
_PASSES = {"draft": queue.QUICK_PASS, "unchecked": queue.ASKED_PASS, "final": queue.EVERY_PASS}


@dataclass(frozen=True)
class MineOptions:
    backend: str = ""  # empty: the setting
    agent: str = ""  # the agent whose session started this run, and whose environment it has
    automatic: bool = False
    no_cap: bool = False
    keep_queue: bool = False  # the local miner stands in for this run only
    agreed_calls: int = 0  # the user was told of this many, and said yes
    after_call: Callable[[], None] = lambda: None


@dataclass
class MineReport:
    mined: int = 0
    calls: int = 0
    cost: float = 0.0
    notes: list[str] = field(default_factory=list)
    error: str = ""  # if set, the run failed, whatever else it did
    unfinished: bool = False  # a turn was set aside, or left for the caps or for another profile
    login_withheld: bool = False  # by the session that started the run


def mine(ctx: Context, actor: Actor, options: MineOptions, announce: Callable[[str], None]) -> MineReport:
    """`announce` is told what a manual run will cost, before its first call."""
    name = options.backend or ctx.settings.backend
    if name == "none":
        return MineReport()
    if name == "local":
        return mine_locally(ctx, actor, "unchecked" if options.keep_queue else "final")
    from updater.app.learn.routes import foreign_to
    from updater.mining.model.batches import waiting_sources

    foreign = foreign_to(ctx, name, by_hook=options.automatic or bool(options.agent))
    sources = waiting_sources(ctx, options.agent if options.automatic else "")
    notes = _without_login(ctx, actor, foreign.intersection(sources))
    if name == "agent":
        report = mine_locally(ctx, actor, "draft")
    else:
        ours = [source for source in sources if source not in foreign]
        report = _mine_with_models(ctx, actor, name, ours, foreign, options, announce)
    report.notes += notes
    report.unfinished |= bool(foreign) and not foreign.isdisjoint(waiting_sources(ctx))
    return report


def mine_quickly(ctx: Context, actor: Actor) -> MineReport:
    """The quick pass over what is new, which leaves it queued for the backend."""
    return mine_locally(ctx, actor, "final" if ctx.settings.backend == "local" else "draft", quick=True)


def mine_locally(
    ctx: Context,
    actor: Actor,
    standing: Standing = "final",
    only: Collection[Source] | None = None,
    quick: bool = False,
) -> MineReport:
    """Only a final pass that is not `quick` takes the turns off the queue."""
    number = queue.QUICK_PASS if quick else _PASSES[standing]
    report, actor, guides = MineReport(), dataclasses.replace(actor, name="local"), None
    for page in queue.waiting(ctx.store, ctx.workspace, number):
        from updater.app.learn.guides import guides_of
        from updater.mining import grounding, local

        excerpts = [
            excerpt for excerpt in page if only is None or (excerpt.agent, excerpt.provider, excerpt.profile) in only
        ]
        proposals = [proposal for excerpt in excerpts for proposal in local.propose(excerpt, ctx.checkout.root)]
        with ctx.store.transaction():
            if proposals:
                grounding.absorb(ctx, actor, excerpts, proposals, guides := guides or guides_of(ctx), standing)
            if number == queue.EVERY_PASS:
                queue.finish(ctx.store, ctx.workspace, excerpts, "local")
            else:
                queue.record_local_pass(ctx.store, ctx.workspace, excerpts, number)
        report.mined += len(excerpts)
    return report


def shortened(notes: list[str], brief: bool = False) -> list[str]:
    most = 1 if brief else _MOST_NOTES
    more = len(notes) - most
    return notes if more <= 1 else [*notes[:most], f"{more} more lessons were refused or not reworded."]


def _without_login(ctx: Context, actor: Actor, sources: frozenset[Source]) -> list[str]:
    """Turns of another profile wait for it, unless it is gone. Returns notes for the user."""
    from updater.app.learn import profiles

    gone = profiles.gone(sources)
    notes = profiles.waiting_notes(sources - gone)
    if gone and (mined := mine_locally(ctx, actor, only=gone).mined):
        folders = ", ".join(sorted({source.profile for source in gone}))
        notes.append(f"Mined {counted(mined, 'turn')} without a model, since their profile is gone: {folders}.")
    return notes


def _mine_with_models(
    ctx: Context,
    actor: Actor,
    name: str,
    sources: list[Source],
    foreign: frozenset[Source],
    options: MineOptions,
    announce: Callable[[str], None],
) -> MineReport:
    from updater.app.learn.guides import guides_of
    from updater.app.learn.routes import find_routes
    from updater.mining.model import batches, miner
    from updater.mining.model.estimate import in_words
    from updater.mining.model.gateway import Gateway

    routes = find_routes(ctx, name, sources, foreign, options.agent)
    budget = ledger.Budget(ctx.store, ctx.settings, not options.no_cap, options.agreed_calls)
    gateways = {Gateway(route.backend, route.audience, budget): route.sources for route in routes}
    plan = in_words(ctx, gateways, budget)
    if ctx.is_dry_run:
        report = mine_locally(ctx, actor)
        report.notes += [f"This preview used no model. A real run would mine {plan}"] if plan else []
        report.unfinished = bool(plan)
        return report

    resting = ledger.backoffs(ctx.store) if options.automatic else {}
    paused = next((resting[gateway.label] for gateway in gateways if gateway.label in resting), "")
    if plan and not (options.automatic or options.agreed_calls):
        announce(f"Mining {plan}")
    awake = {gateway: routed for gateway, routed in gateways.items() if gateway.label not in resting}
    outcome = miner.mine(ctx, actor, awake, guides_of(ctx), options.automatic, options.after_call)
    notes = shortened(outcome.notes, brief=options.automatic or actor.proposes)
    # An interactive run was agreed to with a number of calls, and its rules are not in force yet.
    served = next((gateway for gateway in awake if gateway.has_served), None)
    if served and outcome.mined and not (outcome.error or outcome.cap or actor.proposes):
        from updater.app.enforce.compiling import after_mining

        notes += after_mining(ctx, served, options.automatic, announce)
    report = MineReport(outcome.mined, *budget.spent(), notes, outcome.error or paused)
    report.unfinished, report.login_withheld = bool(outcome.set_aside or outcome.cap), outcome.login_withheld
    if not options.automatic:
        report.error = f"{report.error} {outcome.set_aside}".strip()
    elif outcome.set_aside:  # an error would keep the cadence due, and be told only if it is the first of a series
        report.notes.append(outcome.set_aside)
    if held := batches.leased(ctx):
        report.notes.append(f"Left {counted(held, 'turn')} to the agent that is mining them.")

    unrouted = set(sources).difference(*gateways.values()) | outcome.unreachable
    if unrouted and (mined := mine_locally(ctx, actor, only=unrouted).mined):
        report.mined += mined
        report.notes.append(f"Mined {counted(mined, 'turn')} without a model, since {WHY_UNROUTED}.")
    report.notes += [outcome.cap] if outcome.cap else []
    if options.automatic or (outcome.cap and not actor.proposes):
        mine_locally(ctx, actor, "draft")
    return report


_FAILED = "workspace = ? AND state = 'failed'"


def failed(ctx: Context) -> list[dict[str, Any]]:
    select = f"SELECT id, text, at, transcript, failure AS reason FROM excerpts WHERE {_FAILED} ORDER BY at"
    return [dict(row) for row in ctx.store.rows(select, ctx.workspace)]


def retry_failed(ctx: Context) -> int:
    return queue.retry_failed(ctx.store, ctx.workspace)


def clear_failed(ctx: Context) -> int:
    return queue.drop(ctx.store, _FAILED, ctx.workspace)


def spend(ctx: Context) -> dict[str, Any]:
    """The last 24 hours, over all workspaces, and the backends that automatic runs are leaving alone."""
    return ledger.spent_today(ctx.store)._asdict() | {
        "max_calls": ctx.settings.calls_per_day,
        "max_cost": ctx.settings.dollars_per_day,
        "backoffs": ledger.backoffs(ctx.store),
    }
