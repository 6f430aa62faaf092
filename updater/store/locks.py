"""The locks that keep runs apart."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from filelock import FileLock, Timeout

from updater.errors import LearnmdError
from updater.store.home import ensure_home

# A learner may be waiting for a model; a writer holds its lock for a fraction of a second.
LEARNER_PATIENCE, WRITER_PATIENCE = 900, 60


class BusyError(LearnmdError):
    pass


@contextmanager
def learner_lock(workspace: int, on_wait: Callable[[str], None] | None) -> Iterator[None]:
    """One learner per workspace. Without `on_wait`, give up at once."""
    lock = _lock(f"{workspace}.learner")
    if not _acquire(lock, 0):
        if on_wait:
            on_wait("Waiting for another learnmd run in this workspace to finish.")
        if not on_wait or not _acquire(lock, LEARNER_PATIENCE):
            raise BusyError("Another learnmd run is learning in this workspace; try again when it has finished.")
    try:
        yield
    finally:
        lock.release()


def writer_lock(workspace: int) -> AbstractContextManager[None]:
    """Held while AGENTS.md is compared with its baseline or written. It may be taken again by its holder."""
    return _holding(_lock(f"{workspace}.writer", reentrant=True), "writing AGENTS.md")


def store_lock() -> AbstractContextManager[None]:
    """Held while the store is backed up or restored."""
    return _holding(_lock("store"), "backing up or restoring the store")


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
