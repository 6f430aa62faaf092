"""When a workspace learns by itself. Hooks journal each turn, and start a worker when a run looks due."""

from __future__ import annotations

import os
import time

from updater import internals
from updater.store import markers
from updater.store.home import ensure_home, home_path, read
from updater.workspace import journal
from updater.workspace.freshness import SNAPSHOTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from updater.workspace.checkout import Checkout
    from updater.workspace.context import Context

_PREFIXES = ("CONTINUAL_LEARNING_", "CONTINUOUS_LEARNING_")
_DEFAULTS = {
    "MIN_TURNS": 10,
    "MIN_MINUTES": 120,
    "TRIAL_MIN_TURNS": 3,
    "TRIAL_MIN_MINUTES": 15,
    "TRIAL_DURATION_MINUTES": 24 * 60,
}
# A run holds the next one back from the moment that it is claimed, so one that is killed backs off like one that fails.
_FIRST_BACKOFF, _LONGEST_BACKOFF = 15 * 60, 8 * 3600
# A quick pass that has not reported by then is taken for dead.
LONGEST_QUICK_PASS = 5 * 60


class Cadence:
    """A workspace's counters, as they are now."""

    def __init__(self, saved: dict[str, Any], checkout: Checkout) -> None:
        self.now = time.time()
        self.total: int = saved.get("turns", 0) + journal.pending_turns(checkout.alias)
        self.turns: int = max(0, self.total - saved.get("learned", 0))  # since the last run that succeeded
        self.unread: int = max(0, self.total - saved.get("read", 0))  # that no miner has seen
        self.attempts: int = saved.get("attempts", 0)
        self.last_run = self._past(saved.get("last_run", 0))
        self._attempted_at = self._past(saved.get("attempted_at", 0))
        trial_since = self._past(saved.get("trial_since", 0)) or self.now
        self.trial = wants_trial() and self.now - trial_since < 60 * _number("TRIAL_DURATION_MINUTES")
        self.min_turns = _number("TRIAL_MIN_TURNS" if self.trial else "MIN_TURNS")
        self.min_minutes = _number("TRIAL_MIN_MINUTES" if self.trial else "MIN_MINUTES")

    @property
    def turns_left(self) -> int:
        return max(0, self.min_turns - self.turns)

    @property
    def seconds_left(self) -> float:
        interval = self.last_run + 60 * self.min_minutes if self.last_run else 0
        backoff = self._attempted_at + min(_FIRST_BACKOFF << self.attempts >> 1, _LONGEST_BACKOFF)
        return max(0, interval - self.now, backoff - self.now if self.attempts else 0)

    @property
    def due(self) -> bool:
        """By turns and time. The worker checks the third condition, that a transcript has changed."""
        return not self.turns_left and not self.seconds_left

    def _past(self, moment: float) -> float:
        """After the clock was set back, a time in the future must not hold learning up until then."""
        return moment if moment <= self.now else 0


def of(ctx: Context) -> Cadence:
    return Cadence(_row(ctx), ctx.checkout)


def as_hooks_see(checkout: Checkout) -> Cadence:
    """From a copy of the counters. A worker that is started on its word checks the real ones."""
    return Cadence(internals.load_object(read(_copy_path(checkout))) or {}, checkout)


def copy_for_hooks(ctx: Context) -> None:
    from updater.store.whole_file import write_whole

    data = internals.dump(_row(ctx)).encode()
    if not ctx.is_dry_run and data != read(_copy_path(ctx.checkout)):
        ensure_home(SNAPSHOTS)
        write_whole(_copy_path(ctx.checkout), data, 0o600)


def count_turns(ctx: Context, turns: int = 1, trial_since: float | None = None) -> None:
    """`trial_since` is the time of the first that wanted a trial, or 0. By default this process's variables decide."""
    if trial_since is None:
        trial_since = time.time() if wants_trial() else 0
    _update(ctx, "turns = turns + ?, trial_since = iif(trial_since, trial_since, ?)", turns, trial_since)


def claim(ctx: Context) -> bool:
    """Whether a run is due and the caller is the one to start it."""
    if not of(ctx).due:
        return False
    with ctx.store.transaction():
        return of(ctx).due and _update(ctx, "attempts = attempts + 1, attempted_at = ?", time.time())


def release(ctx: Context) -> None:
    """Give a claim back unused."""
    _update(ctx, "attempts = max(0, attempts - 1), attempted_at = 0")


def succeeded(ctx: Context, began: Cadence) -> None:
    """Start counting afresh. Turns that settled during the run count toward the next."""
    changes = "learned = max(learned, ?1), read = max(read, ?1), last_run = ?2, attempts = 0"
    _update(ctx, changes, began.total, began.now)


def run_marker(checkout: Checkout) -> str:
    """Set from when a hook starts an automatic run until the run has made its claim."""
    return f"{checkout.alias} run"


def reading_marker(checkout: Checkout) -> str:
    """Set while a quick pass is under way."""
    return f"{checkout.alias} reading"


def is_reading(checkout: Checkout) -> bool:
    age = markers.age(reading_marker(checkout))
    return age is not None and age < LONGEST_QUICK_PASS


def finish_reading(ctx: Context, began: Cadence) -> bool:
    """Record a quick pass. False if more turns have settled since it began: it should go round again."""
    _update(ctx, "read = max(read, ?)", began.total)
    if of(ctx).unread:
        return False
    markers.release(reading_marker(ctx.checkout))
    return True


def _row(ctx: Context) -> dict[str, Any]:
    return dict(ctx.store.row("SELECT * FROM cadence WHERE workspace = ?", ctx.workspace) or {})


def _copy_path(checkout: Checkout) -> str:
    return home_path(SNAPSHOTS, f"{checkout.alias}.cadence")


def _update(ctx: Context, changes: str, *values: object) -> bool:
    with ctx.store.transaction():
        ctx.store.run("INSERT OR IGNORE INTO cadence (workspace) VALUES (?)", ctx.workspace)
        ctx.store.run(f"UPDATE cadence SET {changes} WHERE workspace = ?", *values, ctx.workspace)
        # A journal may be lost, and its turns with it. The counts that followed it must not stay ahead.
        behind = "UPDATE cadence SET learned = min(learned, ?1), read = min(read, ?1) WHERE workspace = ?2"
        ctx.store.run(behind, of(ctx).total, ctx.workspace)
        copy_for_hooks(ctx)
    return True


def _variable(name: str) -> str:
    return next(filter(None, (os.environ.get(prefix + name, "").strip() for prefix in _PREFIXES)), "")


def wants_trial() -> bool:
    return _variable("TRIAL_MODE").lower() in ("1", "true", "yes", "on")


def _number(name: str) -> int:
    text = _variable(name)
    return (text.isdecimal() and len(text) < 10 and int(text)) or _DEFAULTS[name]
