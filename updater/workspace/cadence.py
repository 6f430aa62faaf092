"""When a workspace learns by itself: `count_turn`, then `claim`, and if that succeeds `app.worker.run_claimed`."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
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
_LONGEST_QUICK_PASS = 5 * 60


class Cadence:
    """A workspace's counters, as they are now."""

    def __init__(self, ctx: Context) -> None:
        row = ctx.store.row("SELECT * FROM cadence WHERE workspace = ?", ctx.workspace)
        saved = dict(row) if row else {}
        self.now = time.time()
        self.total: int = saved.get("turns", 0)
        self.turns: int = self.total - saved.get("learned", 0)  # since the last run that succeeded
        self.unread: int = self.total - saved.get("read", 0)  # that no miner has seen
        self.attempts: int = saved.get("attempts", 0)
        self.last_run = self._past(saved.get("last_run", 0))
        self.reading_since = self._past(saved.get("reading_since", 0))
        self._attempted_at = self._past(saved.get("attempted_at", 0))
        trial_since = self._past(saved.get("trial_since", 0)) or self.now
        self.trial = _wants_trial() and self.now - trial_since < 60 * _number("TRIAL_DURATION_MINUTES")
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

    @property
    def is_reading(self) -> bool:
        return self.now - self.reading_since < _LONGEST_QUICK_PASS

    def _past(self, moment: float) -> float:
        """After the clock was set back, a time in the future must not hold learning up until then."""
        return moment if moment <= self.now else 0


def count_turn(ctx: Context, turns: int = 1) -> None:
    ctx.store.run(
        """INSERT INTO cadence (workspace, turns, trial_since) VALUES (?1, ?2, ?3)
           ON CONFLICT DO UPDATE SET turns = turns + ?2, trial_since = iif(trial_since, trial_since, ?3)""",
        *(ctx.workspace, turns, time.time() if _wants_trial() else 0),
    )


def claim(ctx: Context) -> bool:
    """Whether a run is due and the caller is the one to start it."""
    if not Cadence(ctx).due:
        return False
    with ctx.store.transaction():
        return Cadence(ctx).due and _update(ctx, "attempts = attempts + 1, attempted_at = ?", time.time())


def release(ctx: Context) -> None:
    """Give a claim back unused."""
    _update(ctx, "attempts = max(0, attempts - 1), attempted_at = 0")


def succeeded(ctx: Context, began: Cadence) -> None:
    """Start counting afresh. Turns that settled during the run count toward the next."""
    changes = "learned = max(learned, ?1), read = max(read, ?1), last_run = ?2, attempts = 0"
    _update(ctx, changes, began.total, began.now)


def claim_reading(ctx: Context) -> bool:
    """Whether the caller is the one to start a quick pass."""
    with ctx.store.transaction():
        return not Cadence(ctx).is_reading and _update(ctx, "reading_since = ?", time.time())


def finish_reading(ctx: Context, began: Cadence) -> bool:
    """Record a quick pass. False if more turns have settled since it began: it should go round again."""
    with ctx.store.transaction():
        _update(ctx, "read = max(read, ?)", began.total)
        return not Cadence(ctx).unread and _update(ctx, "reading_since = 0")


def _update(ctx: Context, changes: str, *values: object) -> bool:
    ctx.store.run("INSERT OR IGNORE INTO cadence (workspace) VALUES (?)", ctx.workspace)
    return bool(ctx.store.run(f"UPDATE cadence SET {changes} WHERE workspace = ?", *values, ctx.workspace))


def _variable(name: str) -> str:
    return next(filter(None, (os.environ.get(prefix + name, "").strip() for prefix in _PREFIXES)), "")


def _wants_trial() -> bool:
    return _variable("TRIAL_MODE").lower() in ("1", "true", "yes", "on")


def _number(name: str) -> int:
    text = _variable(name)
    return (text.isdecimal() and len(text) < 10 and int(text)) or _DEFAULTS[name]
