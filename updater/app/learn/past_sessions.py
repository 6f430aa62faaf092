"""What there is to learn from in each repository, and what that would cost. Looking sends and stores nothing."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from updater import agents
from updater.app.curate.dry_run import dry_run
from updater.app.curate.publish import holds_other_projects
from updater.app.learn import routes
from updater.app.learn.mine import WHY_UNROUTED, MineOptions
from updater.app.learn.moving_over import move_over, will_opt_out
from updater.app.learn.pipeline import backend_of
from updater.app.learn.scan import discover, scan
from updater.app.transfer.sources import memory_files
from updater.errors import LearnmdError
from updater.mining.model import batches
from updater.mining.model.estimate import estimate
from updater.mining.model.gateway import Gateway
from updater.mining.model.ledger import Budget, spent_today
from updater.mining.model.prices import dollars, expected_cost
from updater.transcripts.membership import Membership
from updater.units import counted
from updater.workspace import autolearn
from updater.workspace.context import Context
from updater.workspace.presence import existing_checkouts

NOT_IN_A_TERMINAL = ("agent", "none")
_SESSIONS = """SELECT agent, provider, profile, count(DISTINCT session) FROM excerpts
               WHERE workspace = ? AND state = 'waiting' GROUP BY 1, 2, 3"""


@dataclass
class History:
    """Of one repository."""

    root: str
    is_here: bool
    sessions: int = 0  # with turns that are still to be mined
    calls: Counter[str] = field(default_factory=Counter)  # by who would answer them
    cost: float = 0.0
    unrouted: int = 0  # of those sessions, how many no model may be shown
    memory: dict[str, list[str]] = field(default_factory=dict)  # each agent's own notes, not yet imported
    proposed: int = 0  # cards that an earlier run left to accept
    notes: list[str] = field(default_factory=list)


def survey(ctx: Context, options: MineOptions, asked_here: bool, looking_at: Callable[[str], None]) -> list[History]:
    """This repository first, then the busiest. `asked_here` includes it even if it would not learn by itself."""
    ctx.settings.require_valid()
    with dry_run(ctx) as here:
        discover(here, Membership(here), [])  # which enrols every repository that a transcript points to
        found = []
        for each in (here, *_other_repositories(here)):
            if backend_of(each, options) not in NOT_IN_A_TERMINAL and ((each is here and asked_here) or _is_open(each)):
                looking_at(each.checkout.root)
                found.append(_history(each, backend_of(each, options), each is here))
    worthwhile = (each for each in found if each.sessions or each.memory or each.proposed or each.notes)
    return sorted(worthwhile, key=lambda each: (not each.is_here, -each.sessions))


def cost_of(histories: Sequence[History]) -> str:
    calls, cost = sum((each.calls for each in histories), Counter[str]()), sum(each.cost for each in histories)
    said = " and ".join(f"about {counted(number, 'call')} {where}" for where, number in calls.items())
    if not said:
        return "no model calls"
    return f"{said}, {expected_cost(cost)}" if cost else said


def without_a_model(histories: Sequence[History]) -> str:
    """A sentence if the user would get less than they expect."""
    if not (sessions := sum(each.unrouted for each in histories)):
        return ""
    how = f"{counted(sessions, 'session')} would be read without a model, which finds little, since {WHY_UNROUTED}"
    return f"{how}. To name a model, run `learnmd learn --interactive --backend NAME`."


def over_the_limit(ctx: Context, histories: Sequence[History]) -> str:
    """A sentence if the caps would stop it short."""
    used, caps, calls = spent_today(ctx.store), ctx.settings, [each.calls.total() for each in histories]
    if sum(calls) > (room := max(0, caps.calls_per_day - used.calls)):
        limit = f"the {counted(room, 'call')} left for today (calls_per_day)"
    elif sum(each.cost for each in histories) > (money := max(0.0, caps.dollars_per_day - used.cost)):
        limit = f"the {dollars(money)} left for today (dollars_per_day)"
    elif caps.is_set("calls_per_run") and max(calls) > caps.calls_per_run:
        limit = f"{counted(caps.calls_per_run, 'call')} in each repository (calls_per_run)"
    else:
        return ""
    return f"It will stop at {limit}, and leave the rest unread. `learnmd learn --interactive --no-cap` has no limit."


def _other_repositories(here: Context) -> Iterator[Context]:
    for workspace, (checkout, *_) in existing_checkouts(here.store).items():
        if workspace != here.workspace and checkout.common_dir:
            with contextlib.suppress(LearnmdError):  # one broken repository must not hide the rest
                yield Context(here.store, checkout.root)


def _is_open(ctx: Context) -> bool:
    return autolearn.is_on(ctx) and not will_opt_out(ctx) and not holds_other_projects(ctx.checkout)


def _history(ctx: Context, backend: str, is_here: bool) -> History:
    found = History(ctx.checkout.root, is_here, memory=_new_memory(ctx))
    proposed = "SELECT count(*) FROM cards WHERE workspace = ? AND status = 'candidate' AND reason = 'proposed'"
    found.proposed = ctx.store.value(proposed, ctx.workspace)
    try:
        move_over(ctx)
        scan(ctx)
        foreign = frozenset() if backend == "local" else routes.foreign_to(ctx, backend, by_hook=False)
        sources = [source for source in batches.waiting_sources(ctx) if source not in foreign]
        chosen = [] if backend == "local" else routes.find_routes(ctx, backend, sources, foreign, "")
    except LearnmdError as error:
        found.notes.append(str(error))
        return found
    sessions = {row[:3]: row[3] for row in ctx.store.rows(_SESSIONS, ctx.workspace) if row[:3] in sources}
    unrouted = set(sessions).difference(*(route.sources for route in chosen)) if backend != "local" else ()
    found.sessions, found.unrouted = sum(sessions.values()), sum(sessions[source] for source in unrouted)
    for route in chosen:
        gateway = Gateway(route.backend, route.audience, Budget(ctx.store, ctx.settings))
        if (expected := estimate(ctx, gateway, route.sources)).calls:
            calls = expected.calls + (found.sessions > 1)  # one more judges what several sessions said
            found.calls[_who_answers(route, gateway)] += calls
            found.cost += expected.cost * calls / expected.calls
    return found


def _who_answers(route: routes.Route, gateway: Gateway) -> str:
    for agent, own in agents.backends().items():
        if own.name == route.backend.name:
            is_hosted = all(own.place(source.provider) in own.hosted for source in route.sources)
            plan = "subscription" if is_hosted and not (route.backend.metered or route.audience.named) else "login"
            return f"on your {agents.AGENTS[agent]} {plan}"
    return f"to {gateway.label}"


def _new_memory(ctx: Context) -> dict[str, list[str]]:
    imported = set(ctx.store.column("SELECT DISTINCT transcript FROM evidence WHERE turn GLOB 'imported:*'"))
    return {agent: paths for agent, paths in memory_files(ctx.checkout.root).items() if imported.isdisjoint(paths)}
