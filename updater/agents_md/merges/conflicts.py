"""A text with git's conflict markers, in any style and size."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from updater.agents_md.markdown import split_lines

Side = Literal["ours", "base", "theirs"]
BOM = "\ufeff"
USUAL_SIZE = 7

_MARKER = re.compile(r"(<+|\|+|>+)(?: .*)?|(=+)")


@dataclass(frozen=True)
class Conflict:
    ours: list[str]
    base: list[str] | None  # only the diff3 styles show it
    theirs: list[str]
    lines: list[str]  # as it stands in the file
    is_clear: bool = True  # an underlined heading can look like the line between the sides

    def side(self, name: Side) -> list[str]:
        return {"ours": self.ours, "base": self.base or [], "theirs": self.theirs}[name]

    def between(self, ours: list[str], base: list[str] | None, theirs: list[str]) -> "Conflict":
        """Another conflict with this one's markers."""
        opener = self.lines[0]
        size, ending = len(opener) - len(opener.lstrip("<")), opener[len(opener.rstrip("\r\n")) :]
        older = [] if base is None else [f"{'|' * size} base{ending}", *base]
        closer = self.lines[-1].rstrip("\r\n") + ending
        return Conflict(ours, base, theirs, [opener, *ours, *older, "=" * size + ending, *theirs, closer])


# A line that both sides share, or a conflict.
Part = str | Conflict


def split(text: str, examples: Sequence[str] = ()) -> list[Part]:
    """A conflict that stands whole in one of `examples` is only text."""
    lines, parts, at = split_lines(text.removeprefix(BOM)), list[Part](), 0
    markers = {at: marker for at, line in enumerate(lines) if (marker := _marker(line))}
    while at < len(lines):
        found = _conflict(lines, markers, at) if markers.get(at, "").startswith("<") else None
        if found and _is_quoted(found.lines, examples):
            parts += found.lines
        else:
            parts.append(found or lines[at])
        at += len(found.lines) if found else 1
    return parts


def view(parts: Sequence[Part], side: Side) -> list[str]:
    """The lines with every conflict decided for one side."""
    return [line for part in parts for line in ([part] if isinstance(part, str) else part.side(side))]


def open_lines(text: str, examples: Sequence[str] = ()) -> list[int]:
    """The 1-based line of each conflict, and of each marker whose partners somebody has deleted."""
    found, line = [], 1
    for part in split(text, examples):
        if isinstance(part, Conflict) or is_stray(part, examples):
            found.append(line)
        line += 1 if isinstance(part, str) else len(part.lines)
    return found


def is_stray(line: str, examples: Sequence[str]) -> bool:
    marker = _marker(line)
    return len(marker) >= USUAL_SIZE and marker[0] in "<>" and not _is_quoted([line], examples)


def _marker(line: str) -> str:
    match = _MARKER.fullmatch(line.rstrip("\r\n"))
    return match[1] or match[2] if match else ""


def _is_quoted(lines: list[str], examples: Sequence[str]) -> bool:
    text = "".join(lines).replace("\r", "")
    return any(text in example.replace("\r", "") for example in examples)


def _conflict(lines: list[str], markers: dict[int, str], start: int) -> Conflict | None:
    own = {at: marker[0] for at, marker in markers.items() if at > start and len(marker) == len(markers[start])}
    end = next((at for at, sign in own.items() if sign in "<>"), start)
    older = next((at for at, sign in own.items() if sign == "|" and at < end), 0)
    middles = [at for at, sign in own.items() if sign == "=" and older < at < end]
    if own.get(end) != ">" or not middles:
        return None

    def side(after: int, before: int) -> list[str]:
        # git takes a byte-order mark for a part of the first line.
        return [line.removeprefix(BOM) for line in lines[after + 1 : before]]

    middle = middles[0]
    base = side(older, middle) if older else None
    return Conflict(side(start, older or middle), base, side(middle, end), lines[start : end + 1], len(middles) == 1)
