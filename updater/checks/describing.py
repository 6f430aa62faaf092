"""Checks in words, for the person who decides on them."""

from collections.abc import Iterable

from updater.checks.format import Check, CommandCheck, FileCheck, load

MOMENTS = {"commit": "a commit", "push": "a push", "pr": "a pull request", "stop": "the end of a turn"}


def in_words(stored: str) -> list[str]:
    """Each check, as what it stops."""
    return [", ".join(filter(None, _parts(check))) for check in load(stored)]


def _parts(check: Check) -> list[str]:
    if isinstance(check, CommandCheck):
        parts = [
            _any(check.run),
            _phrase("without", check.unless_flags),
            _phrase("with arguments that match", [check.arguments]),
            _phrase("if its message matches", [check.matching]),
            _phrase("if its message lacks", [check.lacking]),
        ]
    elif isinstance(check, FileCheck):
        verb = {"any": "writing to", "created": "creating", "changed": "changing an existing"}[check.when]
        parts = [_phrase(f"adding `{check.adding}` to" if check.adding else verb, check.paths)]
        parts.append(_phrase("except", check.except_paths))
    else:
        until = f"{MOMENTS[check.before]} until {_any(check.run)} has succeeded"
        return [until, _phrase("after edits to", check.paths), _phrase("not counting", check.except_paths)]
    branches = [_phrase("on branch", check.branches), _phrase("on any branch but", check.except_branches)]
    return [*parts, *branches, "unless you asked for it" if check.asked else ""]


def _phrase(lead: str, entries: list[str]) -> str:
    return f"{lead} {_any(entries)}" if any(entries) else ""


def _any(entries: Iterable[str]) -> str:
    return " or ".join(f"`{each}`" for each in entries)
