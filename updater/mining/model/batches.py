"""Cutting the queue into batches, newest first, and keeping count of the tries."""

import json
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from updater.mining.model.audience import Source
from updater.transcripts import queue
from updater.transcripts.queue import Excerpt
from updater.workspace.context import Context

# With the instructions, the cards and the reply, a batch fits a local model's 32,000 tokens.
BATCH_CHARACTERS = 30_000
# The JSON around each turn. It also holds a batch of very short turns to 150.
_TURN_OVERHEAD = 200
MAX_ATTEMPTS = 3


@dataclass(frozen=True)
class Batch:
    """What the short ids in one prompt stand for."""

    turns: dict[str, str]
    cards: dict[str, str]
    drafts: list[str]  # the short ids of cards that rest on these turns alone


class Slice(NamedTuple):
    """The excerpts for one call."""

    ids: list[str]
    characters: int
    newest: float


def waiting_sources(ctx: Context) -> list[Source]:
    select = "SELECT DISTINCT agent, provider FROM excerpts WHERE workspace = ? AND state = 'waiting'"
    return [Source(*row) for row in ctx.store.rows(select, ctx.workspace)]


def leased(ctx: Context) -> int:
    count = "SELECT count(*) FROM excerpts WHERE workspace = ? AND state = 'waiting' AND leased_until >= ?"
    return int(ctx.store.value(count, ctx.workspace, time.time()))


def slices(ctx: Context, sources: Collection[Source], since: float = float("-inf")) -> Iterator[Slice]:
    """The waiting, unleased excerpts of these sources, newest first. Each failed try halves a slice."""
    rows = ctx.store.db.execute(
        """SELECT id, agent, provider, at, attempts, length(text) + length(before) + length(files) AS size FROM excerpts
           WHERE workspace = ? AND state = 'waiting' AND at >= ? AND leased_until < ? ORDER BY at DESC, rowid DESC""",
        (ctx.workspace, since, time.time()),
    )
    ids: list[str] = []
    characters = weight = newest = 0
    for row in rows:
        if (row["agent"], row["provider"]) not in sources:
            continue
        cost = (row["size"] + _TURN_OVERHEAD) << row["attempts"]
        if ids and weight + cost > BATCH_CHARACTERS:
            yield Slice(ids, characters, newest)
            ids, characters, weight = [], 0, 0
        newest = newest if ids else row["at"]
        ids.append(row["id"])
        characters, weight = characters + row["size"], weight + cost
    if ids:
        yield Slice(ids, characters, newest)


_THESE = "workspace = ? AND state = 'waiting' AND id IN (SELECT value FROM json_each(?))"


def still_waiting(ctx: Context, ids: Sequence[str]) -> list[Excerpt]:
    """Oldest first."""
    rows = ctx.store.rows(f"SELECT * FROM excerpts WHERE {_THESE} ORDER BY at, rowid", ctx.workspace, json.dumps(ids))
    return [queue.from_row(row) for row in rows]


def lease(ctx: Context, ids: Sequence[str], until: float) -> None:
    ctx.store.run(f"UPDATE excerpts SET leased_until = ? WHERE {_THESE}", until, ctx.workspace, json.dumps(ids))


def record_failure(ctx: Context, ids: Sequence[str], reason: str) -> None:
    """Count a try. After the last, an excerpt is kept as failed."""
    ctx.store.run(
        f"""UPDATE excerpts SET attempts = attempts + 1, failure = ?,
            state = iif(attempts + 1 >= {MAX_ATTEMPTS}, 'failed', state) WHERE {_THESE}""",
        *(reason, ctx.workspace, json.dumps(ids)),
    )
