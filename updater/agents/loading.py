"""What the agents' `instructions.py` share. They run in the prompt hook, so this imports only `os`.

Each has `why_not_loaded(cwd, root)`: empty if a session in `cwd` will load every learned bullet of the AGENTS.md in
`root`, else the reason. In doubt it gives a reason, since the bullets are then injected. Its `REMEDY` is for `doctor`.
"""

import os

MISSING = "there is no AGENTS.md"
_MAX_BYTES = 1 << 20


def folders_up(folder: str) -> list[str]:
    """The folder and all those above it, nearest first."""
    folders = [folder]
    while folder != (folder := os.path.dirname(folder)):
        folders.append(folder)
    return folders


def peek(path: str) -> bytes:
    """The start of a regular file; empty for anything else, such as a pipe that would block."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(_MAX_BYTES)
    except OSError:
        pass
    return b""


def why_overridden(root: str) -> str:
    """For agents that take AGENTS.override.md in place of its sibling."""
    if not os.path.isfile(os.path.join(root, "AGENTS.md")):
        return MISSING
    return "AGENTS.override.md replaces AGENTS.md" if os.path.isfile(os.path.join(root, "AGENTS.override.md")) else ""
