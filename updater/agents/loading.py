"""What the agents' `instructions.py` share. They run in the prompt hook, so this imports only `os`."""

import os

_MAX_BYTES = 1 << 20


def peek(path: str, size: int = _MAX_BYTES) -> bytes:
    """The start of a regular file; empty for anything else, such as a pipe that would block."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(size)
    except OSError:
        pass
    return b""


def is_same(one: str, other: str) -> bool:
    """Whether both names lead to one file."""
    try:
        return one == other or os.path.samefile(one, other)
    except (OSError, ValueError):
        return False


def first_file(folder: str, names: list[str]) -> str:
    """The path of the first of these that the folder has; empty if it has none."""
    return next(filter(os.path.isfile, [os.path.join(folder, name) for name in names]), "")


def why_not_first(title: str, folder: str, path: str, names: list[str]) -> str:
    """For an agent that takes from each folder only the first of `names` that is there."""
    taken, name = first_file(folder, names), path[len(folder) :].lstrip(os.sep)
    if is_same(taken, path):
        return ""
    return f"{os.path.basename(taken)} replaces {name}" if taken and name in names else f"{title} does not read {name}"
