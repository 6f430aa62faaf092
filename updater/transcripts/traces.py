"""Traces: what a session did in folders that are gone. They are gathered once, and hold nothing that was said."""

import os
from array import array
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import takewhile

import msgspec

from updater import __version__
from updater.store.database import Store
from updater.store.home import folders_up, is_within
from updater.transcripts import git_output
from updater.transcripts.index import Entry, unreadable
from updater.transcripts.inventory import commit_digest, digest
from updater.transcripts.protocol import Call, Reader, Scene, Touch, Turn
from updater.transcripts.walk import Walk
from updater.workspace.origin import alias_of, canonical_origin

# Of one session. A verdict takes three files or one answer from git.
_FILES, _GIT_CALLS, _FOLDERS = 200, 50, 200
_ROWS_A_TRANSACTION = 200


class Trace(msgspec.Struct, array_like=True):
    folder: str  # the outermost lost folder in which the session worked
    ended: float
    files: dict[str, bytes]  # for each folder that may have been the checkout's top: the files touched, relative to it
    origins: set[int] = set()
    commits: set[int] = set()
    moves: dict[int, int] = {}  # origins that had been renamed, each with its new address
    began: float = 0  # with its first turn in such a folder

    def touched(self, top: str) -> set[int]:
        return set(array("Q", self.files.get(top, b"")))


def of(
    store: Store,
    readers: Mapping[str, Reader],
    sessions: Collection[tuple[Entry, list[str]]],
    is_lost: Callable[[str], bool],
    warnings: list[str],
) -> Iterator[tuple[str, Trace]]:
    """With the names of their transcripts. `sessions` pairs each with the lost folders that the index knows of."""
    gathered = []
    for entry, folders in sessions:
        name, stamp = entry.transcript.name, f"{entry.transcript.stamp} {__version__}"
        saved = store.value("SELECT traces FROM traces WHERE name = ? AND stamp = ?", name, stamp)
        traces = msgspec.msgpack.decode(saved, type=list[Trace]) if saved else []
        if not all(any(is_within(folder, trace.folder) for trace in traces) for folder in folders):
            try:
                traces = gather(readers[entry.agent], entry, folders, is_lost)
            except FileNotFoundError:
                continue
            except OSError as error:
                warnings.append(unreadable(name, error))
                continue
            gathered.append((name, stamp, msgspec.msgpack.encode(traces)))
            if len(gathered) >= _ROWS_A_TRANSACTION:
                _save(store, gathered)
        yield from ((name, trace) for trace in traces if is_lost(trace.folder))
    _save(store, gathered)


def _save(store: Store, rows: list[tuple[str, str, bytes]]) -> None:
    if rows:
        with store.transaction():
            store.run_many("INSERT OR REPLACE INTO traces SELECT name, ?2, ?3 FROM transcripts WHERE name = ?1", rows)
        rows.clear()


def gather(
    reader: Reader,
    entry: Entry,
    known: list[str],
    is_lost: Callable[[str], bool],
    counted: Callable[[set[str]], set[str]] = set,
) -> list[Trace]:
    """`counted` picks the files that are evidence, from names relative to a top."""
    origins: dict[str, set[str]] = {folder: set() for folder in known}  # for every lost folder
    calls: dict[str, tuple[str, list[git_output.Answer]]] = {}
    files: set[str] = set()
    heads: dict[str, str] = {}
    walk, began, ended = Walk(reader, entry.transcript), 0.0, 0.0
    for scene, event in walk.events():
        if type(event) is Scene:
            if scene.cwd in origins or (len(origins) < _FOLDERS and is_lost(scene.cwd)):
                origins.setdefault(scene.cwd, set()).update(filter(None, [scene.origin]))
                if scene.commit:
                    heads.setdefault(scene.cwd, scene.commit)
        elif type(event) is Turn:
            ended = max(ended, event.at)
            began = began or (event.at if scene.cwd in origins else 0)
        elif scene.cwd not in origins:
            continue
        elif type(event) is Touch and event.path and len(files) < _FILES:
            files.add(os.path.normpath(os.path.join(scene.cwd, event.path)))
        elif type(event) is Call and len(calls) < _GIT_CALLS:
            answers = git_output.answers_to(event.command, scene.cwd)
            if answers and event.id:
                calls[event.id] = scene.cwd, answers
    if walk.error:
        raise walk.error

    traces = {}
    for folder, recorded in origins.items():
        if not any(above in origins for above in folders_up(folder) if above != folder):
            touched = {top: _packed(counted(_relative(files, top))) for top in takewhile(is_lost, folders_up(folder))}
            traces[folder] = Trace(folder, ended or entry.transcript.mtime, touched, set(map(remote_digest, recorded)))
            traces[folder].began = began
            traces[folder].commits = {commit_digest(heads[folder])} if folder in heads else set()
    # A subfolder may have been a clone of something else, so only what git said in the outermost counts.
    for call, output in git_output.outputs(entry.transcript, [call for call in calls if calls[call][0] in traces]):
        folder, answers = calls[call]
        for found in filter(None, (answer.search(output) for answer in answers)):
            if found.lastgroup == "origin":
                traces[folder].origins.add(remote_digest(found["origin"]))
                if moved := git_output.new_address(found):
                    traces[folder].moves[remote_digest(found["origin"])] = remote_digest(moved)
            else:
                traces[folder].commits.add(commit_digest(found["commit"]))
    return list(traces.values())


def _relative(files: set[str], top: str) -> set[str]:
    return {path[len(top) + 1 :].replace(os.sep, "/") for path in files if is_within(path, top)} - {""}


def _packed(names: set[str]) -> bytes:
    return array("Q", sorted(map(digest, names))).tobytes()


def remote_digest(url: str) -> int:
    """Comparable with the digest of a workspace's id."""
    try:
        return digest(alias_of(canonical_origin(url)))
    except ValueError:  # not a path on this system
        return digest(url)
