"""The log of what checks have stopped."""

import time
from collections.abc import Mapping
from typing import Any

from updater.safety.redaction import redact
from updater.store.database import Store
from updater.units import DAY

_KEPT_SECONDS = 180 * DAY


def record(store: Store, workspace: int, entry: Mapping[str, Any]) -> None:
    """From a line of the hooks' journal. Its card may have been forgotten since."""
    insert = "INSERT INTO denials SELECT ?, id, ?, ?, ?, ?, ? FROM cards WHERE id = ?"
    for card, what in entry["broken"].items():
        store.run(
            insert, workspace, entry["at"], entry["agent"], entry["session"], entry["verdict"], redact(what), card
        )
    store.run("DELETE FROM denials WHERE workspace = ? AND at < ?", workspace, time.time() - _KEPT_SECONDS)


def latest(store: Store, workspace: int, limit: int) -> list[dict[str, Any]]:
    """Oldest first."""
    select = """SELECT at, agent, session, verdict, what, card, text FROM denials JOIN cards ON id = card
                WHERE denials.workspace = ? ORDER BY at DESC LIMIT ?"""
    return list(map(dict, reversed(store.rows(select, workspace, limit))))


def counts(store: Store, workspace: int) -> dict[str, int]:
    select = "SELECT card, count(*) FROM denials WHERE workspace = ? AND verdict != 'let through' GROUP BY card"
    return dict(map(tuple, store.rows(select, workspace)))


def forget(store: Store, workspace: int) -> None:
    store.run("DELETE FROM denials WHERE workspace = ?", workspace)
