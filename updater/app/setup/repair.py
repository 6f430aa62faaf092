"""Setting a damaged store aside, and putting the newest good backup in its place."""

import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from updater.agents_md import baseline
from updater.app.setup import backups
from updater.cards.operations import Actor, Change, apply
from updater.errors import LearnmdError, in_words
from updater.mining.model import ledger
from updater.recall import snapshots
from updater.store import carryover, locks
from updater.store.database import RESTORING, Store, is_damage
from updater.store.home import FILE_NAME, ensure_home, home_path, store_path
from updater.workspace import freshness

RECOVERY = Actor("recovery")


def explain(error: sqlite3.Error) -> str:
    """The sentence for any failure of the store. A damaged store is recovered first."""
    if not is_damage(error):
        return f"The store in {home_path()} cannot be used ({error}); check the disk and try again."
    try:
        return f"{recover() or f'The store could not be read ({error}), but is sound now.'} Try again."
    except LearnmdError as failure:
        return str(failure)


def recover() -> str:
    """Returns what was done, which is nothing if the store is sound, as when another process got here first."""
    try:
        with locks.store_lock():
            if _is_sound():
                return ""
            with backups.draft(home_path()) as draft:
                source = next((backup for backup in backups.kept() if _copy_if_good(backup, draft)), None)
                with closing(Store(str(draft))) as store:
                    _bring_up_to_date(store)
                aside = _swap_in(draft)
    except (OSError, sqlite3.Error) as error:
        cause = f"The store in {home_path()} is damaged and could not be replaced ({in_words(error)})"
        raise LearnmdError(f"{cause}; check the disk and try again.") from None
    done = "started afresh, as there is no good backup"
    if source:
        done = f"restored from the backup of {time.strftime('%Y-%m-%d %H:%M', time.localtime(source.stat().st_mtime))}"
    return (
        f"The store was damaged, so it was set aside in {aside} and {done}; AGENTS.md is unchanged, and after the next "
        "`learnmd learn`, `learnmd review` asks about what is in doubt."
    )


def _is_sound() -> bool:
    try:
        with closing(Store.open()) as store:
            backups.check(store.db)
    except sqlite3.Error as error:
        if not is_damage(error):
            raise
        return False
    return True


def _copy_if_good(backup: Path, draft: Path) -> bool:
    shutil.copyfile(backup, draft)
    try:
        with closing(sqlite3.connect(draft)) as copy:
            backups.check(copy)
            good = bool(copy.execute("PRAGMA user_version").fetchone()[0])
    except sqlite3.Error as error:
        if not is_damage(error):
            raise
        good = False
    if not good:
        draft.unlink()
    return good


def _bring_up_to_date(store: Store) -> None:
    """A backup knows nothing of what was spent, taken back or written since it was made."""
    store.use_wal()
    carried = carryover.load()
    with store.transaction():
        carryover.note_restoration(store)
        ledger.carry_over(store, carried["calls"])
        known = set(store.column("SELECT id FROM cards"))
        for card, status, reason, detail, said_at, private in carried["cards"]:
            if card in known:
                fields = {"status": status, "reason": reason, "reason_detail": detail}
                fields |= {"said_at": said_at, "private": bool(private)}
                apply(store, [Change(card, fields, "carried over")], RECOVERY)
        baseline.outdate_all(store)
        freshness.forget_looks(store)


def _swap_in(draft: Path) -> str:
    """Returns the folder that holds the old store. If cut short, the marker has the next process do it again."""
    path, marker = store_path(), Path(home_path(RESTORING))
    aside = tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-"), dir=ensure_home(backups.SET_ASIDE))
    try:
        # Copied and not moved: a process that found no file there would create one.
        shutil.copyfile(path, os.path.join(aside, FILE_NAME))
    except OSError:
        shutil.rmtree(aside)
        raise
    marker.touch()
    for suffix in "-wal", "-shm", "-journal":
        with suppress(FileNotFoundError):
            os.replace(path + suffix, os.path.join(aside, FILE_NAME + suffix))
    snapshots.discard_all()
    draft.replace(path)
    marker.unlink()
    return aside
