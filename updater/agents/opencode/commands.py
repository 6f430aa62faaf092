"""Recognising an expanded command. OpenCode stores it as if it were typed, so only its wording gives it away."""

import re
from collections.abc import Iterator
from pathlib import Path

from updater.agents.loading import folders_up, peek
from updater.agents.opencode import SETTINGS_NAMES, home

_BUILT_IN = (
    *("Create or update `AGENTS.md` for this repository.", "Please analyze this codebase and create an AGENTS.md"),
    *("You are a code reviewer. Your job is to review code changes", "\nBase directory for this skill: "),
)
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.S)
_TEMPLATE = re.compile(r'"template"\s*:\s*"((?:[^"\\]|\\.)*)"')
_BREAK = re.compile(r"\$ARGUMENTS|\$\d+|!`[^`]*`|\n|\\.")
_TELLING_LENGTH = 20  # a shorter phrase might be typed by chance


def phrases(cwd: str) -> list[str]:
    """For each command that a session in this folder has, a phrase that its expansion holds."""
    longest = (max(map(str.strip, _BREAK.split(template)), key=len) for template in _templates(cwd))
    return [*_BUILT_IN, *(phrase for phrase in longest if len(phrase) >= _TELLING_LENGTH)]


def _templates(cwd: str) -> Iterator[str]:
    above = [Path(folder) for folder in folders_up(cwd)] if Path(cwd).is_absolute() and "\0" not in cwd else []
    own = [Path(home()), *(folder / ".opencode" for folder in above)]
    for folder in own:
        for name in "command", "commands":
            for path in (folder / name).rglob("*.md"):
                yield _FRONT_MATTER.sub("", _text(path))
    for folder in *own, *above:
        for name in SETTINGS_NAMES:
            yield from _TEMPLATE.findall(_text(folder / name))


def _text(path: Path) -> str:
    return peek(str(path)).decode("utf-8-sig", "replace").replace("\r\n", "\n")
