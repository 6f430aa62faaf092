"""What `doctor` checks of the machine itself: git, and the disk that holds the home."""

import os
import re
import sys
from typing import NamedTuple

from updater.errors import LearnmdError
from updater.store.home import home_path, is_within
from updater.workspace.git_version import require_git

# A source such as server:/export, user@host: or //server/share.
_REMOTE_SOURCE = re.compile(r"//|[^/]+:")
# These have sources that name no server. 9p is how WSL reaches Windows's drives.
_REMOTE_TYPES = ("9p", "afs", "beegfs", "gpfs", "vboxsf")


class Finding(NamedTuple):
    name: str
    ok: bool
    detail: str
    fix: str = ""


def findings() -> list[Finding]:
    """An old SQLite is reported by the store, which refuses to open with it."""
    return [_git(), *_home()]


def _git() -> Finding:
    try:
        return Finding("git", True, require_git())
    except LearnmdError as error:
        cause, _, fix = str(error).rpartition("; ")
        return Finding("git", False, cause, fix[:1].upper() + fix[1:])


def _home() -> list[Finding]:
    if not (share := _network_share(os.path.realpath(home_path()))):
        return []
    detail = f"{home_path()} is on a network file system ({share}), where SQLite's locks can fail and damage the store"
    return [Finding("Home", False, detail, "Move it to a local disk, set LEARNMD_HOME, and run `learnmd init` again.")]


def _network_share(path: str) -> str:
    """The share that a real path is on; empty for a local disk."""
    if sys.platform == "win32":  # the real path of a mapped drive is its share's
        drive = os.path.splitdrive(path)[0]
        return drive if re.match(r"\\\\(?![?.]\\(?!UNC\\))", drive, re.I) else ""
    import psutil

    try:
        mounts = [each for each in psutil.disk_partitions(all=True) if is_within(path, each.mountpoint)]
    except OSError:  # a sandbox may hide them
        return ""
    # Of several on one folder, the last covers the others.
    mount = max(reversed(mounts), key=lambda each: len(each.mountpoint), default=None)
    is_remote = mount and (_REMOTE_SOURCE.match(mount.device) or mount.fstype in _REMOTE_TYPES)
    return f"{mount.fstype} at {mount.mountpoint}" if mount and is_remote else ""
