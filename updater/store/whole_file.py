"""Replacing a file in one step."""

from __future__ import annotations

import os


def write_whole(path: str | os.PathLike[str], data: bytes, mode: int = 0o666) -> None:
    """A reader sees the old file or the new one, and never a part."""
    folder, name = os.path.split(path)
    draft = os.path.join(folder, f".{name}.{os.urandom(4).hex()}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        os.replace(draft, path)
    finally:
        if os.path.lexists(draft):
            os.unlink(draft)
