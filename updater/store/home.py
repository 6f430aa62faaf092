"""The folder that holds all state, and cheap checks on files."""

import os


def home_path(*parts: str) -> str:
    home = os.path.expanduser(os.environ.get("LEARNMD_HOME") or "~/.learnmd")
    return os.path.join(os.path.abspath(home), *parts)


def ensure_home(*folders: str) -> str:
    """Create the home, and a folder inside it, for the user's eyes only."""
    for path in home_path(), home_path(*folders):
        if not os.path.isdir(path):
            os.makedirs(path, mode=0o700, exist_ok=True)
    return path


def stamp(path: str) -> str:
    """A value that changes whenever the file does; empty if there is no such file."""
    try:
        stat = os.stat(path)
    except OSError:
        return ""
    return f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}"


def is_utf8(name: str) -> bool:
    """A name from the system may hold any bytes, and the store takes only text."""
    return name.isascii() or name.encode(errors="replace").decode() == name


def is_within(path: str, folder: str) -> bool:
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)
