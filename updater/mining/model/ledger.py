"""The caps on calls and spending, and backing off. Both span all workspaces."""

import sqlite3
import time
from dataclasses import dataclass
from typing import NamedTuple

from updater.errors import LearnmdError
from updater.mining.model.prices import dollars
from updater.store import carryover
from updater.store.database import Store
from updater.units import DAY, counted
from updater.workspace.settings import Settings

# The part of each cap that automatic runs may spend on old turns.
HISTORY_SHARE = 0.25
FIRST_BACKOFF = 15 * 60
LONGEST_BACKOFF = 8 * 3600
_HISTORY_IS_LEFT = (
    "Older sessions are learned from a few at a time. To do them all now, run `learnmd learn --interactive`."
)


class CapReached(LearnmdError):
    pass


class Spend(NamedTuple):
    calls: int
    cost: float


def spent_today(store: Store, history_only: bool = False) -> Spend:
    select = "SELECT count(*), total(cost) FROM calls WHERE at > ? AND history >= ?"
    return Spend(*store.rows(select, time.time() - DAY, history_only)[0])


def calls_today(store: Store) -> list[sqlite3.Row]:
    """The latest first."""
    return store.rows("SELECT at, backend, model, cost FROM calls WHERE at > ? ORDER BY at DESC", time.time() - DAY)


@dataclass
class _Call:
    cost: float
    history: bool


class Budget:
    """One run's calls. Each is booked at its highest cost before it is made, so runs cannot overspend together."""

    def __init__(self, store: Store, settings: Settings, capped: bool = True, agreed_calls: int = 0) -> None:
        """`agreed_calls` is what the user was just asked about. It outranks the default for a run, and no other cap."""
        self.store, self.settings, self.capped = store, settings, capped
        self._raised = {} if settings.is_set("calls_per_run") else {"calls_per_run": agreed_calls}
        self._was_asked = bool(agreed_calls)
        self._calls: dict[int, _Call] = {}

    def spent(self, history_only: bool = False) -> Spend:
        costs = [call.cost for call in self._calls.values() if call.history >= history_only]
        return Spend(len(costs), sum(costs))

    def room(self) -> Spend:
        """What the caps leave for this run."""
        limits = self._limits(history_only=False)
        calls, cost = (min(cap - used for name, cap, used in limits if unit in name) for unit in ("calls", "dollars"))
        return Spend(max(0, int(calls)), max(0.0, cost))

    def reserve(self, backend: str, model: str, cost: float, history: bool) -> int:
        self.settings.require_valid()
        with self.store.transaction():
            if self.capped:
                self._check(cost, history_only=False)
                if history:
                    self._check(cost, history_only=True)
            insert = "INSERT INTO calls (at, backend, model, history, cost) VALUES (?, ?, ?, ?, ?) RETURNING id"
            call = int(self.store.value(insert, time.time(), backend, model, history, cost))
            carryover.save(self.store)
        self._calls[call] = _Call(cost, history)
        return call

    def settle(self, call: int, cost: float) -> None:
        self.store.run("UPDATE calls SET cost = ? WHERE id = ?", cost, call)
        self._calls[call].cost = cost

    def refund(self, call: int) -> None:
        self.store.run("DELETE FROM calls WHERE id = ?", call)
        del self._calls[call]

    def _limits(self, history_only: bool) -> list[tuple[str, float, float]]:
        """Each cap's setting, its value, and how much of it is used."""
        run, day = self.spent(history_only), spent_today(self.store, history_only)
        used = {
            "calls_per_day": day.calls,
            "dollars_per_day": day.cost,
            "calls_per_run": run.calls,
            "dollars_per_run": run.cost,
        }
        return [(name, max(getattr(self.settings, name), self._raised.get(name, 0)), used[name]) for name in used]

    def _check(self, cost: float, history_only: bool) -> None:
        for name, cap, used in self._limits(history_only):
            needed = 1 if "calls" in name else cost
            if needed and used + needed > cap * (HISTORY_SHARE if history_only else 1):
                raise CapReached(_HISTORY_IS_LEFT if history_only else _reached(name, cap, self._was_asked))


def _reached(name: str, cap: float, interactive: bool) -> str:
    amount = counted(int(cap), "model call") if "calls" in name else dollars(cap)
    return (
        f"Stopped at the limit of {amount} a {name.rpartition('_')[2]} ({name}). A later run will go on from there, "
        f"or `learnmd learn{' --interactive' * interactive} --no-cap` does it now."
    )


def back_off(store: Store, backend: str, reason: str) -> None:
    with store.transaction():
        failures = store.value("SELECT failures FROM backoffs WHERE backend = ?", backend) or 0
        until = time.time() + min(FIRST_BACKOFF * 2**failures, LONGEST_BACKOFF)
        store.run("INSERT OR REPLACE INTO backoffs VALUES (?, ?, ?, ?)", backend, failures + 1, until, reason)


def end_backoff(store: Store, backend: str) -> None:
    store.run("DELETE FROM backoffs WHERE backend = ?", backend)


def backoffs(store: Store) -> dict[str, str]:
    """The backends that automatic runs are leaving alone, each with the error that caused it."""
    return {row[0]: row[1] for row in store.rows("SELECT backend, reason FROM backoffs WHERE until > ?", time.time())}


def redate(store: Store, now: float) -> None:
    store.run("UPDATE calls SET at = ?1 WHERE at > ?1", now)
    store.run("UPDATE backoffs SET until = ?1 WHERE until > ?1", now)


def carry_over(store: Store, calls: list[list[object]]) -> None:
    store.run_many("REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?)", calls)
