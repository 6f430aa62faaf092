"""Applying the file checks in a checkout's card files to a git diff, for pre-commit and CI. It needs no store."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from updater.agents_md.check import Problem
from updater.agents_md.guides import is_given
from updater.cards import file_format, files
from updater.checks import format
from updater.checks.calls import Edit, ToolCall
from updater.checks.matcher import Matcher
from updater.checks.places import Place
from updater.checks.preparing import prepare
from updater.errors import LearnmdError
from updater.safety.redaction import redact
from updater.workspace.checkout import CARD_FOLDER, root_of
from updater.workspace.git import git, git_bytes

_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--ignore-submodules", "-M")


def breaches(base: str | None) -> list[tuple[str, Problem]]:
    """In what is staged, or with `base` in the commits that HEAD has and it lacks."""
    root = root_of(os.getcwd())
    if not git(root, "rev-parse", "--git-dir"):
        raise LearnmdError(f"{root} is not a git repository, so it has no changes to check; run this in one.")
    fork = base is not None and git(root, "merge-base", "--end-of-options", base, "HEAD")
    if base is not None and not fork:
        raise LearnmdError(f"git finds no commit that {base!r} and HEAD share; fetch that branch, with its history.")
    place = Place(root)
    place.current_branch = git(root, "branch", "--show-current")
    matcher, found = Matcher(list(_checks(root, place.current_branch)), place), []
    for status, path, hunks in _changes(root, [fork, "HEAD"] if fork else ["--cached"]) if matcher.checks else ():
        place.creates = status != "M"
        old, new = ("\n".join(text for sign, _, text in hunks if sign == side) for side in "-+")
        for finding in matcher.before(ToolCall(root, edits=[Edit(path, old, new)])):
            if finding.is_broken:
                line = next(
                    (n for sign, n, text in hunks if sign == "+" and finding.shown == f"{path}: {text.strip()}"), 1
                )
                found.append((os.path.relpath(os.path.join(root, path)), Problem(line, "check", finding.check["rule"])))
    if matcher.stalled:
        raise LearnmdError(f"A pattern in {CARD_FOLDER} took too long, so the change is unchecked; simplify it.")
    return list(dict.fromkeys(found))


def _checks(root: str, branch: str) -> Iterator[dict[str, Any]]:
    """Nobody is there to say that they asked for an edit, so a check with that exception is left out."""
    for path in files.walk(os.path.join(root, CARD_FOLDER)):
        try:
            card = file_format.card_fields(*file_format.split_front_matter(file_format.read_text(path)))
        except LearnmdError as error:
            raise LearnmdError(f"Cannot use {os.path.relpath(path)}: {redact(str(error))}") from None
        if (card["guide"] and not is_given(root, card["guide"], card["text"])) or not fnmatchcase(
            branch, card["branch"] or "*"
        ):
            continue
        own = (each for each in format.load(card["checks"]) if isinstance(each, format.FileCheck))
        yield from prepare(
            path, " ".join(card["text"].split()), card["paths"], [c for c in own if c.in_commits and not c.asked]
        )


def _changes(root: str, between: list[str]) -> Iterator[tuple[str, str, list[tuple[str, int, str]]]]:
    """Each file's status, its path, and the sign, number and text of its changed lines. git lists them in one order."""
    # While git commits some paths or all, the index that counts is a temporary one.
    options = [*_DIFF, "--diff-filter=ACMR", *between]
    names, patch = (git_bytes(root, *options, *form, keeps_index=True) for form in (["--name-status", "-z"], ["-U0"]))
    if names is None or patch is None:
        raise LearnmdError("git could not show the changes; see what `git diff` says.")
    fields = iter(os.fsdecode(names).split("\0")[:-1])
    for status, part in zip(fields, f"\n{patch.decode(errors='replace')}".split("\ndiff --git ")[1:], strict=False):
        path = [next(fields) for _ in range(1 + (status[0] in "RC"))][-1]
        lines, number = [], 0
        for line in part.split("\n"):
            if line.startswith("@@ "):
                number = max(1, int(line.split()[2].partition(",")[0]))
            elif number and line[:1] in ("+", "-"):
                lines.append((line[0], number, line[1:].removesuffix("\r")))
                number += line[0] == "+"
        yield status[0], path, lines
