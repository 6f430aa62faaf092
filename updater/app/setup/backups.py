"""Daily copies of the store. Only a copy that passes SQLite's check is kept."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from updater.errors import in_words
from updater.store import locks
from updater.store.database import BACKUPS, DamageError, Store, is_damage
from updater.store.home import ensure_home, home_path
from updater.units import DAY

SET_ASIDE = "damaged"
_INTERVAL = DAY
# Named by rank and not by date, since the clock may be set back.
_NAMES = "newest.db", "older.db"


def kept() -> list[Path]:
    """Newest first."""
    return [path for name in _NAMES if (path := Path(home_path(BACKUPS, name))).is_file()]


def take_if_due(store: Store) -> str:
    """Returns a note for the user if none could be taken. Raises if the store turns out to be damaged."""
    if not _is_due():
        return ""
    try:
        with locks.store_lock():
            if _is_due():
                with _checked_copy(store) as copy:
                    newest, older = (copy.with_name(name) for name in _NAMES)
                    if newest.exists():
                        newest.replace(older)
                    copy.replace(newest)
    except (OSError, sqlite3.Error, locks.BusyError) as error:
        if is_damage(error):
            raise
        return f"The store could not be backed up ({in_words(error)}); check the disk's free space."
    return ""


def start_over(store: Store) -> None:
    """Replace every backup and set-aside store with one copy of the store as it is now."""
    with locks.store_lock():
        try:
            with _checked_copy(store) as copy:
                _purge()
                copy.replace(copy.with_name(_NAMES[0]))
        except (OSError, sqlite3.Error) as error:
            if is_damage(error):  # the backups are about to be needed
                raise
            _purge()


def check(db: sqlite3.Connection) -> None:
    # Not quick_check, which in SQLite 3.40 finds NULLs in sound WITHOUT ROWID tables.
    if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise DamageError(" ".join(verdict.split()))


@contextmanager
def draft(folder: str) -> Iterator[Path]:
    """The name for a database in the making, clear of what a killed process left. The caller holds the store's lock."""

    def clear() -> None:
        for leftover in Path(folder).glob("draft.db*"):
            leftover.unlink()

    clear()
    try:
        yield Path(folder, "draft.db")
    finally:
        clear()


def _is_due() -> bool:
    return not any(abs(time.time() - path.stat().st_mtime) < _INTERVAL for path in kept()[:1])


@contextmanager
def _checked_copy(store: Store) -> Iterator[Path]:
    with draft(ensure_home(BACKUPS)) as path:
        with closing(sqlite3.connect(path)) as copy:
            store.db.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, with nothing beside it
            check(copy)
        yield path


def _purge() -> None:
    for path in kept():
        path.unlink()
    if os.path.isdir(folder := home_path(SET_ASIDE)):
        shutil.rmtree(folder)
