"""Applying the file checks in a checkout's card files to a git diff, for pre-commit and CI. It needs no store."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, NamedTuple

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

_DIFF = ("diff", "--raw", "-z", "--no-abbrev", "--no-relative", "--ignore-submodules", "-M", "--diff-filter=AMRT")


class _Change(NamedTuple):
    old_path: str  # empty for a new file
    path: str
    old_blob: str
    blob: str


class _InGit(Place):
    old = ""

    def text(self, path: str) -> str:
        return self.old


def breaches(base: str | None) -> tuple[list[tuple[str, Problem]], int]:
    """In what is staged, or with `base` in the commits that HEAD has and it lacks; and how many checks were applied."""
    root = root_of(os.getcwd())
    if not git(root, "rev-parse", "--git-dir"):
        raise LearnmdError(f"{root} is not a git repository, so it has no changes to check; run this in one.")
    fork = base is not None and git(root, "merge-base", "--end-of-options", base, "HEAD")
    if base is not None and not fork:
        raise LearnmdError(f"git finds no commit that {base!r} and HEAD share; fetch that branch, with its history.")
    place = _InGit(root)
    place.current_branch = git(root, "branch", "--show-current")
    checks = [each for each in _checks(root, place.current_branch) if place.current_branch or not _has_branches(each)]
    changes = _changes(root, fork, "HEAD") if fork else _changes(root, "--cached")
    if not fork and git(root, "rev-parse", "--quiet", "--verify", "MERGE_HEAD"):  # the rest is the other branch's work
        own = {change.path for change in _changes(root, "--cached", "MERGE_HEAD")}
        changes = [change for change in changes if change.path in own]
    matchers = [Matcher([check], place) for check in checks]
    found = [each for change in changes for matcher in matchers for each in _breaches(matcher, place, change)]
    if any(matcher.stalled for matcher in matchers):
        raise LearnmdError(f"A pattern in {CARD_FOLDER} took too long, so the change is unchecked; simplify it.")
    return list(dict.fromkeys(found)), len(checks)


def _has_branches(check: dict[str, Any]) -> bool:
    return "branches" in check or "except_branches" in check


def _breaches(matcher: Matcher, place: _InGit, change: _Change) -> Iterator[tuple[str, Problem]]:
    """A file that is moved under a check's globs is new to that check."""
    check, root, path = matcher.checks[0], place.root, change.path
    if not matcher.covers(check, path):
        return
    place.creates = not (change.old_path and matcher.covers(check, change.old_path))
    reads = "adding" in check
    place.old, new = (
        _text(root, change.old_blob) if reads and not place.creates else "",
        _text(root, change.blob) if reads else "",
    )
    for finding in matcher.before(ToolCall(root, edits=[Edit(path, None, new)])):
        if finding.is_broken:
            lines = (n for n, text in enumerate(new.split("\n"), 1) if finding.shown == f"{path}: {text.strip()}")
            yield os.path.relpath(os.path.join(root, path)), Problem(next(lines, 1), "check", check["rule"])


@lru_cache(maxsize=2)
def _text(root: str, blob: str) -> str:
    return (git_bytes(root, "cat-file", "blob", blob) or b"").decode("utf-8-sig", "replace")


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


def _changes(root: str, *between: str) -> list[_Change]:
    # While git commits some paths or all, the index that counts is a temporary one.
    if (listing := git_bytes(root, *_DIFF, *between, keeps_index=True)) is None:
        raise LearnmdError("git could not show the changes; see what `git diff` says.")
    fields, found = iter(os.fsdecode(listing).split("\0")[:-1]), []
    for head in fields:
        *_, old_blob, blob, status = head.split()
        paths = [next(fields) for _ in range(1 + status.startswith("R"))]
        found.append(_Change("" if status == "A" else paths[0], paths[-1], old_blob, blob))
    return found
