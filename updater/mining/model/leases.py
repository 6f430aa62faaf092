"""The `agent` backend: the running agent is lent a batch, answers it itself, and hands the answer back."""

import dataclasses
import json
import time
from dataclasses import dataclass

from updater.agents_md.guides import Guides
from updater.cards.operations import Actor
from updater.errors import LearnmdError
from updater.mining.model import answer, batches, gateway, judgement
from updater.mining.model.audience import Audience
from updater.mining.model.backend import BadReply, Prompt
from updater.mining.model.batches import Batch
from updater.mining.model.ledger import Budget
from updater.mining.model.miner import next_slice
from updater.mining.model.request import prepare
from updater.store.database import Store
from updater.transcripts import queue
from updater.workspace.context import Context

# If no answer has come by then, the turns are offered again.
LEASE_SECONDS = 15 * 60
# Candidates are judged only after new turns.
_HAS_MINED = "an agent has mined since candidates were judged"


@dataclass(frozen=True)
class Lease:
    id: int
    turns: int
    prompt: Prompt


def lease_next(
    ctx: Context, guides: Guides, audience: Audience, agent: str = "", automatic: bool = False
) -> Lease | None:
    """The newest batch, of one agent's turns if `agent` is given; None if none is waiting. May raise CapReached."""
    with ctx.store.transaction():
        prepared = _next_request(ctx, guides, audience, agent, automatic)
        return lend(ctx, *prepared, audience) if prepared else None


def lend(ctx: Context, batch: Batch, request: gateway.Request, audience: Audience) -> Lease:
    with ctx.store.transaction():
        prompt = gateway.hand_over(request, audience, Budget(ctx.store, ctx.settings))
        until = time.time() + LEASE_SECONDS
        ctx.store.run("DELETE FROM leases WHERE workspace = ? AND until < ?", ctx.workspace, time.time())
        queue.lease(ctx.store, ctx.workspace, batch.excerpts, until)
        insert = "INSERT INTO leases (workspace, until, batch) VALUES (?, ?, ?) RETURNING id"
        lease = ctx.store.value(insert, ctx.workspace, until, json.dumps(dataclasses.asdict(batch)))
    return Lease(lease, len(batch.excerpts), prompt)


def _next_request(
    ctx: Context, guides: Guides, audience: Audience, agent: str, automatic: bool
) -> tuple[Batch, gateway.Request] | None:
    sources = [source for source in batches.waiting_sources(ctx, agent) if audience.may_read(source)]
    groups = ([source for source in sources if source.agent == name] for name in {s.agent for s in sources})
    if ready := [found for group in groups if (found := next_slice(ctx, group, automatic))]:
        chosen, history = max(ready, key=lambda found: found[0].newest)
        return prepare(ctx, queue.still_waiting(ctx.store, ctx.workspace, chosen.ids), guides, audience, history)
    if sources or not ctx.state(_HAS_MINED):
        return None
    ctx.clear_state(_HAS_MINED)
    if prepared := judgement.prepare(ctx, guides, audience, agent):
        judgement.record_call(ctx, prepared[1])
    return prepared


def apply_answer(ctx: Context, actor: Actor, lease: int, text: str, guides: Guides) -> list[str]:
    """Take in the answer to a leased batch, and return notes for the user. After a bad answer it may try again."""
    actor = dataclasses.replace(actor, name="agent")
    try:
        with ctx.store.transaction():
            batch = leased(ctx, lease)
            end(ctx, lease)
            if not batch.turns:
                return judgement.apply(ctx, actor, batch, answer.parse_as(judgement.Judgement, text), guides)
            ctx.set_state(_HAS_MINED)
            return answer.apply(ctx, actor, batch, answer.parse(text), guides)
    except BadReply as problem:
        queue.record_failure(ctx.store, ctx.workspace, batch.excerpts, str(problem))
        raise refusal(problem) from None


def refusal(problem: BadReply) -> LearnmdError:
    return LearnmdError(f"Nothing was stored ({problem}); answer with JSON that fits the schema.")


def end(ctx: Context, lease: int) -> None:
    ctx.store.run("DELETE FROM leases WHERE id = ?", lease)


def rules_lent(ctx: Context) -> set[str]:
    lent = "SELECT value FROM leases, json_each(batch, '$.rules') WHERE workspace = ? AND until >= ?"
    return set(ctx.store.column(lent, ctx.workspace, time.time()))


def end_all(store: Store, now: float) -> None:
    store.run("UPDATE leases SET until = ?1 WHERE until > ?1", now)
    queue.end_leases(store, now)


def leased(ctx: Context, lease: int) -> Batch:
    if saved := ctx.store.value("SELECT batch FROM leases WHERE id = ? AND workspace = ?", lease, ctx.workspace):
        batch = Batch(**json.loads(saved))
        if not batch.turns or queue.still_waiting(ctx.store, ctx.workspace, batch.excerpts):
            return batch
    raise LearnmdError(f"Batch {lease} is not waiting for an answer here; ask for a new prompt.")
