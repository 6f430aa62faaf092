"""What hooks have to tell the store: a line for each event, in a file for each workspace. It holds no conversation."""

from __future__ import annotations

import os
import time

from updater import internals
from updater.store.home import append, home_path, read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from updater.store.database import Store

_FOLDER = "journals"
# A stop reads the journal to count its turns, so a longer one should be taken in.
_LONG_BYTES = 200_000
# An entry can arrive a second time only until the next taking in.
_REMEMBERED_SECONDS = 86400


def add(alias: str, entry: dict[str, object]) -> bool:
    """Returns whether the journal has grown long. An entry starts its own line, in case the last was cut short."""
    line = internals.dump({"id": os.urandom(8).hex(), "at": time.time(), **entry})
    try:
        return append(_FOLDER, alias, f"\n{line}".encode()) > _LONG_BYTES
    except OSError as error:  # a hook's answer matters more than the record of it
        from updater.store import log

        log.record_error(str(entry["agent"]), log.describe(error))
        return False


def pending_turns(alias: str) -> int:
    return read(home_path(_FOLDER, alias)).count(b'"turn": true')


def files() -> list[str]:
    folder = home_path(_FOLDER)
    return [os.path.join(folder, name) for name in os.listdir(folder)] if os.path.isdir(folder) else []


def take(store: Store) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each journal's workspace id and new entries. Call it in a transaction; the files go once that has committed."""
    for path in files():
        alias, taken_before, _ = os.path.basename(path).partition("+")
        taken = path if taken_before else f"{path}+{os.urandom(4).hex()}"
        try:
            os.replace(path, taken)
        except OSError:  # its last taker has just deleted it, or on Windows a hook has it open
            continue
        entries = filter(None, map(internals.load_object, read(taken).split(b"\n")))
        first = "INSERT OR IGNORE INTO handled VALUES (?, ?)"
        yield alias, [entry for entry in entries if store.run(first, entry["id"], time.time())]
        store.after_commit[taken] = lambda taken=taken: _discard(taken)  # type: ignore[misc]
    store.run("DELETE FROM handled WHERE at < ?", time.time() - _REMEMBERED_SECONDS)


def _discard(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:  # gone, or on Windows open in another taker
        pass
