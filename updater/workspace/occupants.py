"""Which workspace had each folder, from when to when. A session belongs to the one in whose time it ran."""

import math
import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from updater.store.database import Store
from updater.store.home import folders_up, is_within
from updater.workspace import marks

_LAST = "SELECT rowid, * FROM occupants WHERE root = ? ORDER BY seen_at DESC"
_TICK = 0.02  # seconds by which the times of files may lag behind the clock


class Stay(NamedTuple):
    workspace: int
    source: str  # the workspace's
    since: float  # 0 for the first that learnmd saw there
    until: float  # infinite while it has not been seen to leave


def stays(store: Store, root: str) -> list[Stay]:
    select = """SELECT coalesce(merged_into, id), source, since, coalesce(until, ?)
                FROM occupants JOIN workspaces ON id = workspace WHERE root = ?"""
    return [Stay(*row) for row in store.rows(select, math.inf, root)]


def during(store: Store, known: Iterable[Stay], transcript: str) -> list[Stay]:
    """Those in which an indexed transcript was written. A session that was resumed may span several."""
    ended = store.value("SELECT coalesce(max(mtime), ?) FROM transcripts WHERE name = ?", time.time(), transcript)
    began = min(marks.created(transcript) or ended, ended)
    return [stay for stay in known if stay.since <= ended and began < stay.until]


def arrive(store: Store, root: str, workspace: int, has_stayed: bool) -> None:
    """Call it whenever a checkout is enrolled. One that `has_stayed` keeps its time, even under a new origin."""
    last, since = store.row(_LAST, root), 0.0
    if last and last["until"] is None and (has_stayed or last["workspace"] == workspace):
        since = last["since"]
        store.run("DELETE FROM occupants WHERE rowid = ?", last["rowid"])
    elif last:
        since = _arrival(root, last["seen_at"])
        store.run("UPDATE occupants SET until = min(coalesce(until, ?1), ?1) WHERE root = ?2", since, root)
    store.run("INSERT INTO occupants VALUES (?, ?, ?, NULL, ?)", root, workspace, since, time.time())


def leave(store: Store, root: str, to: str, was_copied: bool) -> None:
    """Call it when a checkout turns up elsewhere, before it arrives there."""
    if os.path.realpath(root) == to:  # a link was left, so what was recorded under the old path leads to the new
        store.run("UPDATE occupants SET until = coalesce(until, ?) WHERE root = ?", os.path.getctime(to), to)
        store.run(
            "UPDATE occupants SET root = ?2, seen_at = iif(until, seen_at, ?3) WHERE root = ?1", root, to, time.time()
        )
        return
    # Renaming a folder changes it. The checkout's own was renamed, or one above it.
    changes = [os.path.getctime(folder) for folder in folders_up(to) if not is_within(root, folder)]
    store.run(
        "UPDATE occupants SET until = iif(?1 > seen_at - ?4, ?1, ?2) WHERE root = ?3 AND until IS NULL",
        *(0 if was_copied else max(changes, default=0), time.time(), root, _TICK),
    )


def _arrival(root: str, after: float) -> float:
    """Another was still here at `after`. What is older was moved in, at the latest when its folder last changed."""
    made = [each for each in (marks.created(root), marks.birth(root)) if each > after]
    changed = (each for each in map(os.path.getctime, folders_up(root)) if each > after - _TICK)
    return min(made) if made else next(changed, time.time())
