"""Taking excerpts off the queue when their folder stops being the workspace's, so that they can return if it does."""

import json
from collections.abc import Collection, Sequence

from updater.store.database import Store
from updater.transcripts import queue
from updater.transcripts.queue import Excerpt


def withdraw(store: Store, workspace: int, transcript: str, keep: Collection[str]) -> int:
    """All that waits from a transcript, but for the excerpts with these ids. Returns how many."""
    where = "workspace = ? AND state IN ('waiting', 'failed') AND transcript = ?"
    where += " AND id NOT IN (SELECT value FROM json_each(?))"
    return withdraw_where(store, where, workspace, transcript, json.dumps(list(keep)))


def withdraw_where(store: Store, where: str, *values: object) -> int:
    store.run(f"INSERT OR IGNORE INTO withdrawals SELECT workspace, id FROM excerpts WHERE {where}", *values)
    return queue.drop(store, where, *values)


def bring_back(store: Store, workspace: int, excerpts: Sequence[Excerpt]) -> int:
    """Queue those among freshly read excerpts that had been withdrawn. Returns how many."""
    if not store.value("SELECT 1 FROM withdrawals WHERE workspace = ? LIMIT 1", workspace):
        return 0
    end = "DELETE FROM withdrawals WHERE workspace = ? AND excerpt = ?"
    return queue.enqueue(store, workspace, [each for each in excerpts if store.run(end, workspace, each.id)], True)


def forget(store: Store, workspace: int) -> None:
    store.run("DELETE FROM withdrawals WHERE workspace = ?", workspace)


def forget_quoted(store: Store, card: str) -> None:
    store.run("DELETE FROM withdrawals WHERE excerpt IN (SELECT turn FROM evidence WHERE card = ?)", card)
