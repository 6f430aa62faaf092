"""Claims: the sessions in lost folders that are a workspace's, or may be."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from updater.store.database import Store


class Strength(IntEnum):
    """Only what is proven is read. The rest is named, the likeliest first."""

    UNKNOWN = 0  # nothing speaks for it or against it
    POSSIBLE = 1
    LIKELY = 2
    PROVEN = 3


class Claim(NamedTuple):
    name: str  # of the transcript
    folder: str  # the outermost lost folder in which the session worked
    top: str  # that folder or one above it, which was the top of the checkout
    strength: int


class Folder(NamedTuple):
    path: str
    sessions: int


def of(store: Store, workspace: int) -> set[Claim]:
    rows = store.rows("SELECT name, folder, top, strength FROM claims WHERE workspace = ?", workspace)
    return {Claim(*row) for row in rows}


def replace(store: Store, workspace: int, claims: Iterable[Claim]) -> None:
    store.run("DELETE FROM claims WHERE workspace = ?", workspace)
    store.run_many(
        "INSERT INTO claims SELECT ?1, name, ?3, ?4, ?5 FROM transcripts WHERE name = ?2",
        ((workspace, *claim) for claim in claims),
    )


def folders(store: Store, workspace: int, proven: bool) -> list[Folder]:
    """The likeliest first, and then those with most sessions."""
    rows = store.rows(
        """SELECT top, count(DISTINCT name) FROM claims WHERE workspace = ? AND (strength = ?) = ?
           GROUP BY top ORDER BY max(strength) DESC, 2 DESC, top""",
        *(workspace, Strength.PROVEN, proven),
    )
    return [Folder(*row) for row in rows]
