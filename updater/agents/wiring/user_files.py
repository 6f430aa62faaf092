"""Writing the user's settings files: whole or not at all, with a copy kept in our home."""

import contextlib
import hashlib
import os
import shutil
import tempfile
from datetime import datetime
from pathlib import Path

from updater.store.home import ensure_home, home_path

_ORIGINAL = "before-init"
_FOLDER_MADE = "made-by-init"


def backup_folder() -> str:
    return home_path("backups")


def read(path: str | Path) -> bytes | None:
    try:
        return Path(path).read_bytes()
    except FileNotFoundError:
        return None


def original(path: str) -> bytes | None:
    """The file as it last was with nothing of ours in it; None if there was no file."""
    return read(_copies_of(Path(path)) / _ORIGINAL)


def was_written(path: str) -> bool:
    """Whether we have changed this file, or made its folder."""
    return _copies_of(Path(path)).exists() or _copies_of(Path(path).parent).exists()


def replace(path: str, before: bytes | None, after: bytes | None, untouched: bool) -> None:
    """Write or delete the file that `path` leads to. `untouched` says that `before` holds nothing of ours."""
    target = Path(os.path.realpath(path))
    ensure_home("backups")
    if before is not None:
        _write(_copies_of(target) / f"{datetime.now():%Y%m%d-%H%M%S.%f}", before)
        if untouched:
            _write(_copies_of(target) / _ORIGINAL, before)
    else:
        (_copies_of(target) / _ORIGINAL).unlink(missing_ok=True)
    if after is not None:
        for parent in target.parents:
            if not parent.exists():
                _write(_copies_of(parent) / _FOLDER_MADE, b"")
        _write(target, after)
        return
    target.unlink()
    with contextlib.suppress(OSError):  # a folder that is not empty stays
        for parent in target.parents:
            if not (made := _copies_of(parent) / _FOLDER_MADE).exists():
                break
            parent.rmdir()
            made.unlink()
            made.parent.rmdir()


def _copies_of(path: Path) -> Path:
    real = path.resolve()
    return Path(backup_folder(), f"{real.name.lstrip('.')}-{hashlib.sha256(bytes(real)).hexdigest()[:8]}")


def _write(target: Path, data: bytes) -> None:
    """A new file is for the user's eyes only, since settings hold keys."""
    target.parent.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(prefix=f".{target.name}.", dir=target.parent)
    try:
        with open(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(handle)
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    finally:
        Path(draft).unlink(missing_ok=True)
