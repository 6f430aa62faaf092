"""Runs, which group changes for `log` and `undo`, and the locks that keep them apart."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from filelock import FileLock, Timeout

from updater.cards.operations import Actor
from updater.errors import LearnmdError
from updater.safety.redaction import redact
from updater.store import carryover
from updater.store.home import ensure_home
from updater.workspace.context import Context

# A learner may be waiting for a model; a writer holds its lock for a fraction of a second.
LEARNER_PATIENCE, WRITER_PATIENCE = 900, 60


class BusyError(LearnmdError):
    pass


@contextmanager
def learner_lock(ctx: Context, on_wait: Callable[[str], None] | None) -> Iterator[None]:
    """One learner per workspace. Without `on_wait`, give up at once."""
    lock = _lock(f"{ctx.workspace}.learner")
    if not _acquire(lock, 0):
        if on_wait:
            on_wait("Waiting for another learnmd run in this workspace to finish.")
        if not on_wait or not _acquire(lock, LEARNER_PATIENCE):
            raise BusyError("Another learnmd run is learning in this workspace; try again when it has finished.")
    try:
        yield
    finally:
        lock.release()


def writer_lock(ctx: Context) -> AbstractContextManager[None]:
    """Held while AGENTS.md is compared with its baseline or written. It may be taken again by its holder."""
    return _holding(_lock(f"{ctx.workspace}.writer", reentrant=True), "writing AGENTS.md")


def store_lock() -> AbstractContextManager[None]:
    """Held while the store is backed up or restored."""
    return _holding(_lock("store"), "backing up or restoring the store")


@contextmanager
def recorded(ctx: Context, trigger: str) -> Iterator[Actor]:
    run = ctx.store.value(
        "INSERT INTO runs (workspace, checkout, trigger, started_at) VALUES (?, ?, ?, ?) RETURNING id",
        *(ctx.workspace, ctx.checkout.root, trigger, time.time()),
    )
    actor = Actor("user", run)
    try:
        yield actor
    except Exception as error:
        record_error(ctx, actor, str(error) or type(error).__name__)
        raise
    finally:
        ctx.store.run("UPDATE runs SET finished_at = ? WHERE id = ?", time.time(), run)
        carryover.save(ctx.store)


def record_error(ctx: Context, actor: Actor, error: str) -> None:
    ctx.store.run("UPDATE runs SET error = ? WHERE id = ?", redact(error), actor.run)


def _lock(name: str, reentrant: bool = False) -> FileLock:
    return FileLock(os.path.join(ensure_home("locks"), name), is_singleton=reentrant)


@contextmanager
def _holding(lock: FileLock, activity: str) -> Iterator[None]:
    if not _acquire(lock, WRITER_PATIENCE):
        raise BusyError(f"Another learnmd run is {activity}; try again when it has finished.")
    try:
        yield
    finally:
        lock.release()


def _acquire(lock: FileLock, patience: float) -> bool:
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        return False
    return True
