"""Telling a network file system from a local disk."""

import os
import re
import sys

from updater.store.home import is_within

# A source such as server:/export, user@host: or //server/share.
_REMOTE_SOURCE = re.compile(r"//|[^/]+:")
# These have sources that name no server. 9p is how WSL reaches Windows's drives.
_REMOTE_TYPES = ("9p", "afs", "beegfs", "gpfs", "vboxsf")


def network_share(path: str) -> str:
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
