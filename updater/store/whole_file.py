"""Replacing a file in one step."""

from __future__ import annotations

import os
import sys
import time

# Windows refuses to replace a file that a reader or a virus scanner has open, which is seldom for long.
_WAITS = (0.01, 0.05, 0.2, 0.5, 1) if sys.platform == "win32" else ()


def write_whole(path: str | os.PathLike[str], data: bytes, mode: int = 0o666) -> None:
    """A reader sees the old file or the new one, and never a part."""
    folder, name = os.path.split(path)
    draft = os.path.join(folder, f".{name}.{os.urandom(4).hex()}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        replace(draft, path)
    finally:
        if os.path.lexists(draft):
            os.unlink(draft)


def replace(draft: str | os.PathLike[str], path: str | os.PathLike[str]) -> None:
    for seconds in _WAITS:
        try:
            return os.replace(draft, path)
        except PermissionError:
            time.sleep(seconds)
    return os.replace(draft, path)


def keep_owner(path: str | os.PathLike[str], former: os.stat_result) -> None:
    """An agent in a container often runs as root, and must not take the file from its user."""
    if sys.platform != "win32":
        try:
            os.chown(path, former.st_uid, former.st_gid)
        except OSError:
            pass
