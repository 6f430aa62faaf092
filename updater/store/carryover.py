"""What a restored store must not forget, kept in a file beside it: the day's spending, and what was taken back.

It holds ids and figures, and no card's text.
"""

from __future__ import annotations

import time

from updater.store import schema_1
from updater.store.home import home_path
from updater.store.whole_file import write_whole
from updater.units import DAY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from updater.store.database import Store

_FILE = "carryover.json"
_CALLS = "SELECT id, at, backend, model, history, cost FROM calls WHERE at > ?"
_CARDS = """SELECT id, status, reason, reason_detail, said_at, private FROM cards
            WHERE status IN ('retired', 'rejected') OR private OR reason = 'taken_out'"""
# The caps look back one day.
_CALL_SECONDS = DAY


def save(store: Store) -> None:
    import json

    if store.is_scratch:
        return
    with store.transaction():  # so that an older state cannot be written over a newer one
        calls, cards = store.rows(_CALLS, time.time() - _CALL_SECONDS), store.rows(_CARDS)
        state = {"calls": list(map(list, calls)), "cards": list(map(list, cards))}
        if state == load():
            return
        try:
            write_whole(home_path(_FILE), json.dumps(state).encode())
        except OSError:  # the store has it all, and the next save tries again
            pass


def note_restoration(store: Store) -> None:
    store.run("INSERT INTO restorations VALUES (?)", time.time())


def redate(store: Store, now: float) -> None:
    store.run("UPDATE restorations SET at = ?1 WHERE at > ?1", now)


def load() -> dict[str, list[Any]]:
    """The rows of `calls` and `cards` that were last saved."""
    import json

    try:
        with open(home_path(_FILE), "rb") as file:
            saved = json.load(file)
        cards = [[*row[:2], *schema_1.reason(row[2]), *row[3:]] if len(row) == 5 else row for row in saved["cards"]]
        return {"calls": saved["calls"], "cards": cards}
    except (OSError, ValueError, LookupError, TypeError):
        return {"calls": [], "cards": []}
