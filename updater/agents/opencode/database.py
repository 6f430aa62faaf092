"""OpenCode's database. It is live and also holds credentials, so it is opened read-only, for its sessions alone."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from updater.agents.opencode import data

_READABLE = frozenset(("sqlite_master", "session", "message", "part", "session_v2", "session_message"))
_BUSY_SECONDS = 2
_NO_PERSON = '"plan_exit","pattern":"*","action":"deny"'


class Layout(NamedTuple):
    """The queries for one line of OpenCode. 2.x copies the sessions of 1.x and leaves its tables, so both are read."""

    table: str
    sessions: str  # id, folder, time of change in ms, number of messages, a stamp of the last one
    start: str  # when a session's first message was made, which its forks share
    messages: str  # position, id, type, time in ms and data of a session's messages past a position
    parts: str = ""  # of a message, where its data does not hold them


LAYOUTS = {
    "v1": Layout(
        "session",
        """SELECT id, directory, time_updated, (SELECT count(*) FROM message WHERE session_id = s.id),
               (SELECT id || time_updated FROM message WHERE session_id = s.id ORDER BY time_created DESC, id DESC)
           FROM session s WHERE parent_id IS NULL""",
        "SELECT min(time_created) FROM message WHERE session_id = ?",
        """SELECT time_created, id, '', time_created, CAST(data AS BLOB) FROM message
           WHERE session_id = ? AND time_created > ? ORDER BY time_created, id""",
        "SELECT CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id",
    ),
    "v2": Layout(
        "session_v2",
        """SELECT id, directory, time_updated, (SELECT count(*) FROM session_message WHERE session_id = s.id),
               (SELECT id || time_updated FROM session_message WHERE session_id = s.id ORDER BY seq DESC)
           FROM session_v2 s WHERE parent_id IS NULL""",
        "SELECT min(time_created) FROM session_message WHERE session_id = ?",
        """SELECT seq, id, type, time_created, CAST(data AS BLOB) FROM session_message
           WHERE session_id = ? AND seq > ? AND type IN ('user', 'assistant') ORDER BY seq""",
    ),
}


def paths(env: Mapping[str, str] = os.environ) -> list[str]:
    """Each release channel has a file of its own."""
    found = [*Path(data(env=env)).glob("opencode*.db"), Path(data(env.get("OPENCODE_DB", ""), env=env))]
    return sorted({os.path.realpath(path) for path in found if os.path.isfile(path)})


def is_database(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(16) == b"SQLite format 3\0"


@contextlib.contextmanager
def opened(path: str) -> Iterator[sqlite3.Connection]:
    """Raises OSError for whatever goes wrong."""
    try:
        uri = f"{Path(path).as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS)) as database:
            database.set_authorizer(_authorize)
            yield database
    except sqlite3.Error as error:
        raise OSError(str(error)) from None


def layouts(database: sqlite3.Connection) -> dict[str, Layout]:
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    return {name: layout for name, layout in LAYOUTS.items() if layout.table in tables}


def was_begun_by_run(database: sqlite3.Connection, layout: Layout, session: str) -> bool:
    """`opencode run` of 1.x denies its session the tools that need a person. Older tables lack that column."""
    row = database.execute(f"SELECT * FROM {layout.table} WHERE id = ?", (session,)).fetchone()
    return any(isinstance(value, str) and _NO_PERSON in value for value in row or ())


def _authorize(action: int, table: str | None, *_: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _READABLE else sqlite3.SQLITE_OK
