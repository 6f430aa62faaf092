"""One run of model mining: call after call, until the queue is empty or something says stop."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

from updater.agents_md.guides import Guides
from updater.cards.operations import Actor
from updater.mining.model import answer, batches, blame, judgement
from updater.mining.model.audience import Source
from updater.mining.model.backend import BackendError, BadReply, LoginWithheld, NoRoute, Rejected, RejectsAll, TimedOut
from updater.mining.model.batches import Slice
from updater.mining.model.gateway import Gateway
from updater.mining.model.ledger import CapReached
from updater.mining.model.request import prepare
from updater.transcripts import queue
from updater.units import DAY, counted
from updater.workspace.context import Context

# Turns older than this are history. A long weekend does not make them so.
NEW_FOR = 4 * DAY


@dataclass
class MiningResult:
    mined: int = 0
    notes: list[str] = field(default_factory=list)
    unreachable: set[Source] = field(default_factory=set)
    cap: str = ""  # the cap that ended the run
    error: str = ""
    set_aside: str = ""  # says which turns this run gave up on, and how to retry them
    login_withheld: bool = False


def next_slice(ctx: Context, sources: Collection[Source], automatic: bool) -> tuple[Slice, bool] | None:
    """The next call's excerpts, and whether it counts against the share for history."""
    if automatic and (new := next(batches.slices(ctx, sources, since=time.time() - NEW_FOR), None)):
        return new, False
    found = next(batches.slices(ctx, sources), None)
    return (found, automatic) if found else None


def mine(
    ctx: Context,
    actor: Actor,
    gateways: Mapping[Gateway, Collection[Source]],
    guides: Guides,
    automatic: bool,
    after_call: Callable[[], None],
) -> MiningResult:
    """The caller holds the workspace's lock, so these batches need no lease, and a kill leaves none behind."""
    outcome, gateways = MiningResult(), dict(gateways)
    unanswered: set[str] = set()
    bad_in_a_row, last_bad = 0, ""
    given_up: list[str] = []  # the reason for each turn
    used: set[Gateway] = set()
    while bad_in_a_row < queue.MAX_ATTEMPTS:
        if ctx.read_settings().exclude != ctx.settings.exclude:  # a run can take many minutes
            outcome.notes.append("The run stopped early, since `exclude` has changed; the next one goes on from there.")
            break
        ready = {gate: found for gate, sources in gateways.items() if (found := next_slice(ctx, sources, automatic))}
        if not ready:
            for gateway in (gate for gate in gateways if gate in used):
                outcome.notes += _judge(ctx, actor, gateway, guides)
            break
        gateway, (chosen, history) = max(ready.items(), key=lambda item: item[1][0].newest)
        try:
            outcome.notes += _mine_batch(ctx, actor, gateway, guides, chosen, history)
        except BadReply as problem:
            last_bad, rejected = f"{gateway.label} gave no usable answer ({problem})", isinstance(problem, Rejected)
            final = isinstance(problem, Rejected) and problem.final
            if last_try := queue.record_failure(ctx.store, ctx.workspace, chosen.ids, str(problem), final):
                given_up.append(last_bad)
            unanswered.update(chosen.ids)
            bad_in_a_row += last_try or not rejected  # closing in on one turn is progress
        except CapReached as cap:
            outcome.cap = str(cap)
            break
        except BackendError as error:
            # A smaller batch may be answered in time.
            if isinstance(error, TimedOut) and queue.record_failure(ctx.store, ctx.workspace, chosen.ids, str(error)):
                given_up.append(f"{gateway.label} did not answer in time")
            sources = gateways.pop(gateway)
            if isinstance(error, RejectsAll):
                # A turn on its own still uses up a try, so that it is not paid for without end.
                if queue.record_failure(ctx.store, ctx.workspace, chosen.ids, str(error)):
                    given_up.append(f"{gateway.label} turned it down at every try")
                queue.restore_batches(ctx.store, ctx.workspace, {source.agent for source in sources})
            if isinstance(error, NoRoute) and not gateway.audience.named:
                outcome.unreachable.update(sources)
                continue
            outcome.error = f"{outcome.error} {error}".lstrip()
            outcome.login_withheld |= isinstance(error, LoginWithheld)
            # Another agent's login may well work.
            gateways = {gate: rest for gate, rest in gateways.items() if gate.backend != gateway.backend}
        else:
            outcome.mined += len(chosen.ids)
            unanswered.difference_update(chosen.ids)
            bad_in_a_row = 0
            used.add(gateway)
            after_call()
    if not outcome.error and queue.still_waiting(ctx.store, ctx.workspace, list(unanswered)):
        outcome.error = f"{last_bad}, and the turns are kept; run `learnmd learn` again."
    if given_up:
        outcome.set_aside = (
            f"Set {counted(len(given_up), 'turn')} aside, since {given_up[-1]}. `learnmd learn --failed` lists what is "
            f"kept ({queue.backlog(ctx.store, ctx.workspace)['failed']} in all), and `--retry-failed` tries it again."
        )
    return outcome


def _mine_batch(
    ctx: Context, actor: Actor, gateway: Gateway, guides: Guides, chosen: Slice, history: bool
) -> list[str]:
    excerpts = queue.still_waiting(ctx.store, ctx.workspace, chosen.ids)
    batch, request = prepare(ctx, excerpts, guides, gateway.audience, history)
    reply = answer.parse(blame.ask(gateway, request, chosen.is_halving))
    return answer.apply(ctx, replace(actor, name=gateway.backend.name), batch, reply, guides)


def _judge(ctx: Context, actor: Actor, gateway: Gateway, guides: Guides) -> list[str]:
    """The turns are mined whatever becomes of this call, so its failure is only a note."""
    prepared = judgement.prepare(ctx, guides, gateway.audience)
    if prepared is None:
        return []
    try:
        reply = answer.parse_as(judgement.Judgement, gateway.ask(prepared[1]))
    except CapReached:
        return ["The caps left no call to judge the candidates together; the next run with new turns will."]
    except (BadReply, BackendError) as error:
        judgement.record_call(ctx, prepared[1])
        return [f"The candidates were not judged together ({str(error).rstrip('.')}); `learnmd review` has them."]
    judgement.record_call(ctx, prepared[1])
    return judgement.apply(ctx, replace(actor, name=gateway.backend.name), prepared[0], reply, guides)
