"""Coping with a clock that was set back."""

import time

from updater.cards import runs
from updater.cards.operations import UPKEEP, Change, apply
from updater.store import carryover
from updater.store.database import Store
from updater.units import DAY

# Smaller steps are soon outgrown.
_SLACK = 60


def follow(store: Store) -> None:
    """Bring back what we dated in the future, which would outrank new statements and use up the caps until then."""
    now = time.time()
    if not store.value("SELECT 1 FROM runs WHERE started_at > ?", now + _SLACK):
        return
    from updater.mining.model import leases, ledger

    with store.transaction():
        # It was said before anything that is still to be mined, and after the last run with a sound date.
        said_at = store.value("SELECT max(finished_at) FROM runs WHERE finished_at <= ?", now) or now - DAY
        ahead = store.column("SELECT id FROM cards WHERE said_at > ?", now)
        apply(store, [Change(card, {"said_at": said_at}, "redated") for card in ahead], UPKEEP)
        runs.redate(store, now)
        ledger.redate(store, now)
        leases.end_all(store, now)
        carryover.redate(store, now)
