"""What replaying checks over history has found."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from updater.cards.model import Card
from updater.store.database import Store
from updater.store.home import checksum
from updater.units import counted

RECENT, EXAMPLES = 10, 3


class Occasion(NamedTuple):
    card: str
    call: str
    checks: str
    at: float
    unit: str
    broken: bool
    example: str


@dataclass(frozen=True)
class Record:
    """Of one rule in one workspace. `before` and `since` are of its being written."""

    kept_before: int = 0
    broken_before: int = 0
    kept_since: int = 0
    broken_since: int = 0
    recent: int = 0
    recently_broken: int = 0
    unit: str = "session"
    examples: tuple[tuple[float, str], ...] = ()  # the latest breaches

    @property
    def in_words(self) -> str:
        if not self.recent:
            return "it has not come up in your history"
        of = f"your last {counted(self.recent, self.unit).removeprefix('1 ')}"
        where = " in which it came up" * (self.unit == "session")
        if not self.recently_broken:
            return f"kept in {of}{where}"
        return f"broken in {f'{self.recently_broken} of ' * (self.recent > 1)}{of}{where}"


def record_of(store: Store, workspace: int, card: Card, most_examples: int = EXAMPLES) -> Record:
    where, values = (
        "FROM occasions WHERE card = ? AND workspace = ? AND checks = ?",
        (card.id, workspace, checksum(card.checks)),
    )
    # A bullet was written when git says, which may be long before it became a card or a card file brought its checks.
    earliest = "SELECT min(min(created_at, said_at)) FROM cards WHERE workspace IS ? AND text = ?"
    written = store.value(earliest, card.workspace, card.text)
    tally = {
        row[:2]: row[2]
        for row in store.rows(f"SELECT at >= ?, broken, count(*) {where} GROUP BY 1, 2", written, *values)
    }
    recent = store.rows(f"SELECT broken, unit {where} ORDER BY at DESC LIMIT {RECENT}", *values)
    units = {unit for _, unit in recent}
    examples = store.rows(f"SELECT at, example {where} AND broken ORDER BY at DESC LIMIT {most_examples}", *values)
    return Record(
        kept_before=tally.get((0, 0), 0),
        broken_before=tally.get((0, 1), 0),
        kept_since=tally.get((1, 0), 0),
        broken_since=tally.get((1, 1), 0),
        recent=len(recent),
        recently_broken=sum(broken for broken, _ in recent),
        unit=units.pop() if len(units) == 1 else "occasion" if units else "session",
        examples=tuple(map(tuple, examples)),
    )


def replayed(store: Store, workspace: int) -> dict[str, str]:
    """The stamp of each transcript."""
    return dict(map(tuple, store.rows("SELECT transcript, stamp FROM replays WHERE workspace = ?", workspace)))


def save(store: Store, workspace: int, transcript: str, stamp: str, found: Iterable[Occasion]) -> None:
    """In place of what that transcript gave before."""
    insert = """REPLACE INTO occasions (workspace, transcript, card, call, checks, at, unit, broken, example)
                SELECT ?1, ?2, id, ?4, ?5, ?6, ?7, ?8, ?9 FROM cards WHERE id = ?3"""
    with store.transaction():
        drop(store, workspace, [transcript])
        store.run_many(insert, [(workspace, transcript, *each) for each in found])
        store.run("INSERT INTO replays VALUES (?, ?, ?)", workspace, transcript, stamp)


def drop(store: Store, workspace: int, transcripts: Collection[str]) -> None:
    pairs = [(workspace, transcript) for transcript in transcripts]
    store.run_many("DELETE FROM occasions WHERE workspace = ? AND transcript = ?", pairs)
    store.run_many("DELETE FROM replays WHERE workspace = ? AND transcript = ?", pairs)


def forget(store: Store, workspace: int) -> None:
    drop(store, workspace, replayed(store, workspace))
