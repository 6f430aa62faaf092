"""Files by which hooks agree that one of them starts a job. Unlike a lock, a marker outlives the hook that set it."""

import os
import time

from updater.store.home import home_path, open_file

_FOLDER = "markers"


def claim(name: str, seconds: float) -> bool:
    """Set it, unless it has been set within that time."""
    if (seen := age(name)) is not None:
        if seen < seconds:
            return False
        release(name)
    try:
        os.close(open_file(_FOLDER, name, os.O_WRONLY | os.O_EXCL))
    except FileExistsError:
        return False
    return True


def release(name: str) -> None:
    try:
        os.unlink(home_path(_FOLDER, name))
    except FileNotFoundError:
        pass


def age(name: str) -> float | None:
    """None if it is not set. A clock that was set back makes it old."""
    try:
        return abs(time.time() - os.stat(home_path(_FOLDER, name)).st_mtime)
    except OSError:
        return None


def await_release(name: str, seconds: float) -> bool:
    """False if it is still set at that age. So a slow job holds up only the hooks that come soon after its start."""
    while (seen := age(name)) is not None:
        if seen > seconds:
            return False
        time.sleep(0.01)
    return True
