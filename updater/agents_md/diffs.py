"""Showing what a write changes."""

import difflib
import re

from updater.safety.redaction import redact

_HEADER = re.compile(r"^--- (?:a/(.*)|/dev/null)\n\+\+\+ (?:b/(.*)|/dev/null)\n", re.M)
_CHANGED_BULLET = re.compile(r"([+-])\s*(?:[-*+]|\d+[.)])\s+(\S.*)")


def diff(name: str, before: bytes | None, after: bytes | None) -> str:
    """Redacted, since it ends up in agents' sessions and its context lines are anybody's text."""
    old, new = ([line.decode("utf-8-sig") for line in (data or b"").splitlines()] for data in (before, after))
    source, target = "/dev/null" if before is None else f"a/{name}", "/dev/null" if after is None else f"b/{name}"
    return "".join(f"{redact(line)}\n" for line in difflib.unified_diff(old, new, source, target, n=2, lineterm=""))


def by_file(diffs: str) -> dict[str, list[str]]:
    """The lines of each file's hunks."""
    files: dict[str, list[str]] = {}
    parts = _HEADER.split(diffs)
    for old, new, hunks in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        files.setdefault(old or new, []).extend(hunks.split("\n")[:-1])
    return files


def changed_bullets(diffs: str) -> dict[tuple[str, str], list[str]]:
    """By file, and then by `+` or `-`: the first line of each bullet that came or went. One that moved did neither."""
    changed = {}
    for name, lines in by_file(diffs).items():
        found = [match.groups() for match in map(_CHANGED_BULLET.fullmatch, lines) if match]
        for sign, other in "+-", "-+":
            if bullets := [text for each, text in found if each == sign and (other, text) not in found]:
                changed[name, sign] = bullets
    return changed
