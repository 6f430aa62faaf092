"""What the file system says about which checkout a folder is. Nothing is written there to mark it."""

import contextlib
import json
import os
import sys
from typing import NamedTuple

from updater.store.home import read
from updater.workspace import jujutsu

# git makes these once and seldom touches them again. A linked worktree has only the last.
_LASTING_FILES = ("description", "objects/info", "refs/tags", "commondir")
_FOLDER = "."
_SECOND = 10**9


class Times(NamedTuple):
    inode: int  # it proves nothing alone: a deleted file's is soon used again
    changed: int  # no copy keeps this
    modified: int  # a move to another disk keeps this, and so does `cp -a`


Mark = dict[str, Times]


def mark_of(root: str) -> Mark:
    """Empty for a plain folder whose time of birth the system does not know."""
    mark, git_dir = {}, os.path.join(root, ".git")
    if link := read(git_dir):
        git_dir = os.path.join(root, os.fsdecode(link).removeprefix("gitdir:").strip())
    files = {name: os.path.join(git_dir, name) for name in _LASTING_FILES}
    if jujutsu.git_store(root):
        repository = os.path.join(root, ".jj", "repo")
        files = {name: os.path.join(repository, "store", "git", name) for name in _LASTING_FILES}
        files[".jj"] = repository if os.path.isfile(repository) else os.path.join(repository, "store", "git_target")
    for name, path in files.items():
        with contextlib.suppress(OSError, ValueError):
            stat = os.stat(path)
            mark[name] = Times(stat.st_ino, stat.st_ctime_ns, stat.st_mtime_ns)
    with contextlib.suppress(OSError):
        if born := _created_ns(root):
            mark[_FOLDER] = Times(os.stat(root).st_ino, born, 0)
    return mark


def birth(root: str) -> float:
    """When git made the checkout on this disk; 0 outside git."""
    return min((times.changed for name, times in mark_of(root).items() if name != _FOLDER), default=0) / _SECOND


def created(path: str) -> float:
    """When a file or folder was made on this disk; 0 if that is unknown."""
    try:
        return _created_ns(path) / _SECOND
    except OSError:
        return 0


def dump(mark: Mark) -> str:
    return json.dumps(mark)


def load(text: str) -> Mark:
    return {name: Times(*times) for name, times in json.loads(text or "{}").items()}


def is_same(old: Mark, new: Mark) -> bool:
    """Whether they are of the very same files, wherever those are now.

    A repository is not known by its folder, which may be emptied and filled with another.
    """
    return any(new.get(name) == old[name] for name in old.keys() - {_FOLDER} or old)


def is_same_folder(old: Mark, new: Mark) -> bool:
    return _FOLDER in old and old[_FOLDER] == new.get(_FOLDER)


def copied(old: Mark, new: Mark) -> list[Times]:
    """The old files of which the new are copies. Some disks and archives keep only whole seconds."""
    return [
        times
        for name, times in old.items()
        if name != _FOLDER
        and name in new
        and new[name].modified in (times.modified, times.modified // _SECOND * _SECOND)
    ]


def _created_ns(path: str) -> int:
    """0 if unknown."""
    if sys.platform != "linux":
        stat = os.stat(path)
        return int(getattr(stat, "st_birthtime", stat.st_ctime if sys.platform == "win32" else 0) * _SECOND)
    import ctypes
    import struct

    # Python's stat lacks it on Linux. The numbers are those of statx(2): AT_FDCWD, STATX_BTIME and stx_btime's offset.
    answer = ctypes.create_string_buffer(256)
    if statx := getattr(ctypes.CDLL(None), "statx", None):
        statx(-100, os.fsencode(path), 0, 0x800, answer)
    seconds, nanoseconds = struct.unpack_from("qI", answer, 80)
    return int(seconds * _SECOND + nanoseconds)
