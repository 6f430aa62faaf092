"""Coping with a clock that was set back."""

import time

from updater.app.curate.upkeep import UPKEEP
from updater.cards.operations import Change, apply
from updater.store.database import Store
from updater.units import DAY

# Smaller steps are soon outgrown.
_SLACK = 60
_TIMES = {"calls": "at", "restorations": "at", "backoffs": "until", "leases": "until", "excerpts": "leased_until"}


def follow(store: Store) -> None:
    """Bring back what we dated in the future, which would outrank new statements and use up the caps until then."""
    now = time.time()
    if not store.value("SELECT 1 FROM runs WHERE started_at > ?", now + _SLACK):
        return
    with store.transaction():
        # It was said before anything that is still to be mined, and after the last run with a sound date.
        said_at = store.value("SELECT max(finished_at) FROM runs WHERE finished_at <= ?", now) or now - DAY
        ahead = store.column("SELECT id FROM cards WHERE said_at > ?", now)
        apply(store, [Change(card, {"said_at": said_at}, "redated") for card in ahead], UPKEEP)
        store.run("UPDATE runs SET started_at = ?1, finished_at = min(finished_at, ?1) WHERE started_at > ?1", now)
        for table, column in _TIMES.items():
            store.run(f"UPDATE {table} SET {column} = ?1 WHERE {column} > ?1", now)
