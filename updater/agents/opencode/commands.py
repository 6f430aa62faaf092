"""Recognising an expanded command. OpenCode stores it as if it were typed, so only its wording gives it away."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from updater.agents.loading import peek
from updater.agents.opencode import SETTINGS_NAMES, home
from updater.store.home import folders_up
from updater.transcripts.human_text import command_arguments
from updater.transcripts.lines import decode_whole

_BUILT_IN = (
    *("Create or update `AGENTS.md` for this repository.", "Please analyze this codebase and create an AGENTS.md"),
    *("You are a code reviewer. Your job is to review code changes", "\nBase directory for this skill: "),
)
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.S)
_TEMPLATE = re.compile(r'"template"\s*:\s*("(?:[^"\\]|\\.)*")')
_BREAK = re.compile(r"\$ARGUMENTS|\$\d+|!`[^`]*`|\n")
_TELLING_LENGTH = 20  # a shorter phrase might be typed by chance


class Template(NamedTuple):
    phrase: str  # that its expansion holds
    before: str = ""  # the fixed words on either side of the arguments; both empty if they cannot be found
    after: str = ""


def templates(cwd: str) -> list[Template]:
    """Of each command that a session in this folder has."""
    known = (_template(text.strip()) for text in _templates(cwd))
    return [*map(Template, _BUILT_IN), *(each for each in known if len(each.phrase) >= _TELLING_LENGTH)]


def typed_part(text: str, known: list[Template]) -> str:
    """The text; or if it is a command's expansion, the arguments."""
    matching = [template for template in known if template.phrase in text]
    for _, before, after in matching:
        if (before or after) and text.startswith(before) and text.endswith(after):
            return command_arguments("", text[len(before) : len(text) - len(after)])
    return "" if matching else text


def _template(text: str) -> Template:
    """Arguments that have no place in the template follow it. One with other holes never matches at its ends."""
    before, _, after = text.partition("$ARGUMENTS")
    return Template(max(map(str.strip, _BREAK.split(text)), key=len), before, after)


def _templates(cwd: str) -> Iterator[str]:
    above = [Path(folder) for folder in folders_up(cwd)]
    own = [Path(home()), *(folder / ".opencode" for folder in above)]
    for folder in own:
        for name in "command", "commands":
            for path in (folder / name).rglob("*.md"):
                yield _FRONT_MATTER.sub("", _text(path))
    for folder in *own, *above:
        for name in SETTINGS_NAMES:
            for quoted in _TEMPLATE.findall(_text(folder / name)):
                yield decode_whole(quoted.encode(), str) or ""


def _text(path: Path) -> str:
    return peek(str(path)).decode("utf-8-sig", "replace").replace("\r\n", "\n")
