"""What the agents' `instructions.py` share. They run in the prompt hook, so this imports only `os`."""

import os

from updater.agents import FALLBACK_POINTER

MISSING = "there is no AGENTS.md"
_MAX_BYTES = 1 << 20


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


def hidden_by_ours(root: str, names: list[str]) -> str:
    """The first of these files that exists, if the AGENTS.md beside it is learnmd's and not the team's choice."""
    name = next((name for name in names if os.path.isfile(os.path.join(root, name))), "")
    if not name:
        return ""
    ours, theirs = (text_of(os.path.join(root, each)) for each in ("AGENTS.md", name))
    return name if theirs not in ("", ours, "@AGENTS.md") and _is_ours(ours) else ""


def text_of(path: str) -> str:
    return peek(path).decode(errors="replace").removeprefix("\ufeff").strip()


def _is_ours(text: str) -> bool:
    """It opens with our pointer, or holds only learned sections. The shims in extension/ judge alike."""
    rest = [line for line in text.lower().splitlines() if line[:1].strip() and line[:2] not in ("- ", "* ", "+ ")]
    only_learned = bool(rest) and all(line[0] == "#" and line.lstrip("# ").startswith("learned ") for line in rest)
    return only_learned or text.startswith(FALLBACK_POINTER)
