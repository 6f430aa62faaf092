"""Cutting the queue into batches, newest first."""

import math
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from updater.mining.model.audience import Source
from updater.workspace.context import Context

# With the instructions, the guides, the cards and the reply, a batch fits a local model's 32,000 tokens.
BATCH_CHARACTERS = 36_000
# The JSON around each turn. It also holds a batch of very short turns to 360.
_TURN_OVERHEAD = 100


@dataclass(frozen=True)
class Batch:
    """What the short ids in one prompt stand for."""

    turns: dict[str, list[str]]  # each copy of a text. With none, it is the candidates that are judged.
    cards: dict[str, str]
    rules: dict[str, str] = field(default_factory=dict)  # the keys of those to compile, in place of the above

    @property
    def excerpts(self) -> list[str]:
        return [key for copies in self.turns.values() for key in copies]


class Slice(NamedTuple):
    """The excerpts for one call."""

    ids: list[str]
    characters: int
    newest: float
    is_halving: bool  # several turns, out of a larger batch that failed


def waiting_sources(ctx: Context, agent: str = "") -> list[Source]:
    """Of one agent, or of all."""
    select = "SELECT DISTINCT agent, provider, profile FROM excerpts WHERE workspace = ? AND state = 'waiting'"
    return [Source(*row) for row in ctx.store.rows(select, ctx.workspace) if agent in ("", row["agent"])]


def leased(ctx: Context) -> int:
    count = "SELECT count(*) FROM excerpts WHERE workspace = ? AND state = 'waiting' AND leased_until >= ?"
    return int(ctx.store.value(count, ctx.workspace, time.time()))


def slices(ctx: Context, sources: Collection[Source], since: float = float("-inf")) -> Iterator[Slice]:
    """The waiting, unleased excerpts of these sources, newest first. None holds more turns than any of them allows.

    The copies of a long text come with the newest, and take no room.
    """
    rows = ctx.store.db.execute(
        """SELECT id, agent, provider, profile, at, batch_limit, digest,
               length(text) + length(before) + length(files) AS size
           FROM excerpts WHERE workspace = ? AND state = 'waiting' AND at >= ? AND leased_until < ?
           ORDER BY at DESC, rowid DESC""",
        (ctx.workspace, since, now := time.time()),
    )
    copied = """SELECT id, agent, provider, profile FROM excerpts
                WHERE workspace = ? AND digest = ? AND digest != '' AND state = 'waiting' AND leased_until < ?"""
    ids: list[str] = []
    taken = set()
    characters = turns = newest = 0
    limit = math.inf
    for row in rows:
        if row[1:4] not in sources or row["digest"] in taken:
            continue
        own_limit = row["batch_limit"] or math.inf
        is_full = characters + row["size"] + (turns + 1) * _TURN_OVERHEAD > BATCH_CHARACTERS
        if ids and (is_full or turns >= min(limit, own_limit)):
            yield Slice(ids, characters, newest, turns > 1 and limit < math.inf)
            ids, characters, turns, limit = [], 0, 0, math.inf
        newest = newest if ids else row["at"]
        copies = ctx.store.rows(copied, ctx.workspace, row["digest"], now) if row["digest"] else [row]
        ids += (each["id"] for each in copies if each[1:4] in sources)
        if len(copies) > 1:
            taken.add(row["digest"])
        characters, turns, limit = characters + row["size"], turns + 1, min(limit, own_limit)
    if ids:
        yield Slice(ids, characters, newest, turns > 1 and limit < math.inf)
