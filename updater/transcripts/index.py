"""The index: which transcripts exist, where they were recorded, and how far each workspace has read them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from updater import __version__
from updater.store.database import Store
from updater.transcripts.membership import Membership, folder_line

if TYPE_CHECKING:
    from sqlite3 import Row

    from updater.transcripts.protocol import Reader, Transcript

SIZEABLE_BYTES = 32 << 10  # a session that was opened and closed again writes less
_ROWS_A_TRANSACTION = 1000


class Entry(NamedTuple):
    agent: str
    transcript: Transcript
    folders: str


class Reading(NamedTuple):
    stamp: str = ""
    done: int = 0
    broken: int = 0
    recognised: bool = False
    passed_over: str = ""
    version: str = __version__
    cursor: bytes = b""
    notes: bytes = b""


def unrecognised(name: str) -> str:
    return f"No turns were recognised in {name}; upgrade learnmd, which will then read it again."


def unreadable(name: str, error: Exception) -> str:
    reason = getattr(error, "strerror", None) or error
    return f"Cannot read {name.encode(errors='replace').decode()} ({reason}); it will be tried again next time."


def refresh(store: Store, readers: Mapping[str, Reader], members: Membership, warnings: list[str]) -> list[Entry]:
    """Bring the index up to date and return every workspace's transcripts. Only new and changed files are opened."""
    checkouts = store.column("SELECT root FROM checkouts")
    found = {each.name: (agent, each) for agent, reader in readers.items() for each in reader.find(checkouts)}
    known = {row["name"]: row for row in store.rows("SELECT * FROM transcripts")}
    _follow_moves(store, known, found)
    entries, changed = [], []
    for name, (agent, transcript) in found.items():
        row = known.get(name)
        folders = row["folders"] if row else ""
        if not row or row["stamp"] != transcript.stamp or (not folders and row["version"] != __version__):
            try:
                name.encode()
                folders = _glance(readers[agent], transcript, folders, members)
            except FileNotFoundError:
                continue
            except (OSError, UnicodeError) as error:
                warnings.append(unreadable(name, error))
                continue
            state = transcript.stamp, transcript.size, folders, __version__, transcript.mtime
            changed.append((name, transcript.path, agent, *state))
            if not folders and transcript.size >= SIZEABLE_BYTES:
                warnings.append(unrecognised(name))
        if folders:
            entries.append(Entry(agent, transcript, folders))
    for start in range(0, len(changed), _ROWS_A_TRANSACTION):
        with store.transaction():
            store.run_many(
                """INSERT INTO transcripts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
                   ON CONFLICT DO UPDATE SET stamp = ?4, size = ?5, folders = ?6, version = ?7, mtime = ?8""",
                changed[start : start + _ROWS_A_TRANSACTION],
            )
    return entries


def with_folder(folders: str, cwd: str, origin: str) -> str:
    line = folder_line(cwd, origin)
    return folders if not cwd or line in folders.split("\n") else f"{folders}\n{line}".lstrip("\n")


def _glance(reader: Reader, transcript: Transcript, folders: str, members: Membership) -> str:
    if transcript.cwd:
        return with_folder(folders, transcript.cwd, "")
    if not (folders and members.holds_any(transcript.name, folders)):
        for scene in reader.scenes(transcript):
            folders = with_folder(folders, scene.cwd, scene.origin)
            if members.holds_any(transcript.name, folders):  # it is about to be read in full
                break
    return folders


def _follow_moves(store: Store, known: dict[str, Row], found: dict[str, tuple[str, Transcript]]) -> None:
    """A moved file keeps its readings and a deleted one loses them. One that is only out of sight stays as it is."""
    gone = [known[name] for name in known.keys() - found.keys() if not os.path.exists(known[name]["path"])]
    if not gone:
        return
    arrived = {(agent, each.stamp): each for name, (agent, each) in found.items() if name not in known}
    with store.transaction():
        for row in gone:
            if moved := arrived.pop((row["agent"], row["stamp"]), None):
                rename = "UPDATE OR IGNORE transcripts SET name = ?, path = ? WHERE name = ?"
                if store.run(rename, moved.name, moved.path, row["name"]):
                    known[moved.name] = row
            else:
                store.run("DELETE FROM transcripts WHERE name = ?", row["name"])


def unread(store: Store, workspace: int, entries: list[Entry], members: Membership) -> list[tuple[Entry, int]]:
    """The entries with something to read, each with the bytes already done: 0 to start over."""
    rows = store.rows(
        "SELECT name, stamp, done, passed_over, recognised OR version = ? FROM readings WHERE workspace = ?",
        *(__version__, workspace),
    )
    readings = {row[0]: row for row in rows}
    due = []
    for entry in entries:
        _, stamp, done, passed_over, understood = readings.get(entry.transcript.name, ("", "", 0, "", False))
        if not understood or (passed_over and members.holds_any(entry.transcript.name, passed_over)):
            due.append((entry, 0))
        elif stamp != entry.transcript.stamp:
            due.append((entry, done))
    return due


def reading_of(store: Store, workspace: int, name: str) -> Reading:
    row = store.row(
        f"SELECT {', '.join(Reading._fields)} FROM readings WHERE name = ? AND workspace = ?", name, workspace
    )
    return Reading(*row) if row else Reading()


def save(store: Store, workspace: int, name: str, folders: str, reading: Reading) -> None:
    """Call it in the transaction that queues what was read."""
    if store.run("UPDATE transcripts SET folders = ? WHERE name = ?", folders, name):
        store.run(f"INSERT OR REPLACE INTO readings VALUES (?, ?{', ?' * len(reading)})", workspace, name, *reading)


def pass_over(store: Store, workspace: int, name: str, lines: Iterable[str]) -> None:
    """Have a transcript read again if one of these folder lines becomes the workspace's once more."""
    earlier = reading_of(store, workspace, name).passed_over.split("\n")
    passed_over = "\n".join(dict.fromkeys(filter(None, [*earlier, *lines])))
    store.run("UPDATE readings SET passed_over = ? WHERE name = ? AND workspace = ?", passed_over, name, workspace)


def rewrite_notes(store: Store, names: Iterable[str], rewrite: Callable[[bytes], bytes]) -> None:
    for name in names:
        for row, notes in store.rows("SELECT rowid, notes FROM readings WHERE name = ? AND length(notes)", name):
            store.run("UPDATE readings SET notes = ? WHERE rowid = ?", rewrite(notes), row)


def summary(store: Store, workspace: int) -> dict[str, Any]:
    read = store.rows(
        """SELECT name, agent, broken, NOT recognised AND size >= ? AS unrecognised
           FROM readings JOIN transcripts USING (name) WHERE workspace = ?""",
        *(SIZEABLE_BYTES, workspace),
    )
    # Without a folder there is no telling whose they are, so every workspace hears of them.
    homeless = store.column("SELECT name FROM transcripts WHERE folders = '' AND size >= ?", SIZEABLE_BYTES)
    return {
        "transcripts": dict(Counter(row["agent"] for row in read)),
        "broken_lines": sum(row["broken"] for row in read),
        "unrecognised": sorted(homeless + [row["name"] for row in read if row["unrecognised"]]),
    }
