"""The conditions of checks, and what one session has done that bears on them."""

from __future__ import annotations

import os

from updater import internals
from updater.checks.calls import UNKNOWN, Edit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from re import Pattern
    from typing import Any

    from updater.checks.places import Place

    Prepared = dict[str, Any]  # by preparing.py

# A step is UNSURE if it ran, and nothing tells how it ended.
DUE, UNSURE, DONE = "", "unsure", "done"
# Of processor time for one search. Only a pattern that backtracks should come near it.
_SEARCH_SECONDS = 0.25
_LONGEST_PROMPT = 20_000
_CLAUSE_ENDS = (". ", "! ", "? ", "; ", ", ", "。", "，", "、")


def step_key(check: Prepared, top: str) -> str:
    """Each worktree has its own edits."""
    return f"{check['key']} {top}"


class Finding:
    """An occasion on which a check was kept or broken."""

    def __init__(self, check: Prepared, is_broken: bool, what: str, shown: str = "", is_unsure: bool = False) -> None:
        self.check, self.is_broken = check, is_broken
        self.is_unsure = is_unsure  # its step may have succeeded
        self.what = what  # the check's own words, or a path: nothing that may hold a secret
        self.shown = shown or what  # the command or the added line, which may


class Conditions:
    def __init__(self, checks: list[Prepared], place: Place) -> None:
        self.checks, self.place = checks, place
        self.steps: dict[str, str] = {}  # by `step_key`: one of the states above, or the id of the call that did it
        self.asked: list[str] = []  # the checks whose call the user's last prompt asked for
        self.has_failed: Callable[[str], bool] = lambda call: False
        self.stalled: set[str] = set()  # the patterns that took too long, which are not tried again
        self._patterns: dict[str, Pattern[str]] = {}

    def hear(self, prompt: str) -> None:
        text = prompt[:_LONGEST_PROMPT]
        for end in _CLAUSE_ENDS:
            text = text.replace(end, f"{end[0] * (end == '? ')}\n")
        self.asked = [each["key"] for each in self.checks if "asked" in each and self._asks(each, text.split("\n"))]

    def is_done(self, state: str) -> bool:
        return state == DONE or (state not in (DUE, UNSURE) and not self.has_failed(state))

    def steps_due(self, cwd: str, edit: Edit) -> dict[str, str]:
        """A program's output, such as a log, is no edit that calls for a step."""
        path = self.place.relative(whole := os.path.join(cwd, edit.path))
        if edit.new == UNKNOWN or not path or path.startswith(".git/"):
            return {}
        steps, top = (each for each in self.checks if each["form"] == "step"), self.place.top(whole)
        return {step_key(each, top): DUE for each in steps if self.covers(each, path)}

    def edit(self, cwd: str, edit: Edit, branch: str | None = None) -> Iterator[Finding]:
        """`branch` is one that was checked out earlier in the same line."""
        whole = os.path.join(cwd, edit.path)
        if not (path := self.place.relative(whole)):
            return
        for check in self.checks:
            if check["form"] != "file":
                continue
            if not self.covers(check, path):
                if self.place.counts_kept and "adding" not in check:
                    yield Finding(check, False, path)
                continue
            try:
                yield self._edit_finding(check, whole, path, edit, branch)
            except TimeoutError:
                continue

    def _edit_finding(self, check: Prepared, whole: str, path: str, edit: Edit, branch: str | None) -> Finding:
        kept, shown = Finding(check, False, path), path
        if "when" in check:
            is_new = False if edit.old else self.place.is_new(whole)
            if is_new is not (check["when"] == "created"):
                return kept
        if self.is_excused(check, lambda: [branch or self.place.branch(self.place.top(whole))]):
            return kept
        if pattern := check.get("adding"):
            old, new = self._sides(whole, edit)
            if not (added := self.count(pattern, new)) or added <= self.count(pattern, old):
                return kept
            known = set(old.split("\n"))
            lines = (line for line in new.split("\n") if line not in known and self.count(pattern, line))
            shown = f"{path}: {next(lines, '').strip()}"
        return Finding(check, True, path, shown)

    def _sides(self, whole: str, edit: Edit) -> tuple[str, str]:
        """The text before and after, in whole lines where the file shows them."""
        text, new = _plain(self.place.text(whole)), _plain(edit.new)
        if edit.old is None:
            return text, new
        before, old, after = text.partition(_plain(edit.old)) if edit.old else ("", "", "")
        if not old:
            return _plain(edit.old), new
        before, after = before.rpartition("\n")[2], after.partition("\n")[0]
        return before + old + after, before + new + after

    def is_excused(self, check: Prepared, branches: Callable[[], list[str]]) -> bool:
        """By the user's request, or by the branch. One that is not known excuses too."""
        if check["key"] in self.asked:
            return True
        only, never = check.get("branches"), check.get("except_branches")
        known = (name for name in branches() if name and UNKNOWN not in name) if only or never else None
        return known is not None and not any(
            (not only or self._pattern(only).match(name)) and not (never and self._pattern(never).match(name))
            for name in known
        )

    def is_under(self, globs: list[list[Any]], path: str) -> bool:
        path = f"{path.lower()}/"
        for hints, compiled in globs:
            for hint in hints:
                if hint in path and self._pattern(compiled).match(path):
                    return True
        return False

    def count(self, compiled: str, text: str) -> int:
        """Of a pattern's matches. Raises TimeoutError."""
        if compiled in self.stalled:
            raise TimeoutError
        try:
            return internals.within_cpu_time(_SEARCH_SECONDS, lambda: len(self._pattern(compiled).findall(text)))
        except TimeoutError:
            self.stalled.add(compiled)
            raise

    def covers(self, check: Prepared, path: str) -> bool:
        return (
            ("paths" not in check or self.is_under(check["paths"], path))
            and ("within" not in check or self.is_under(check["within"], path))
            and not ("except_paths" in check and self.is_under(check["except_paths"], path))
        )

    def _asks(self, check: Prepared, clauses: list[str]) -> bool:
        try:
            wanting = (clause for clause in clauses if self.count(check["asked"], clause))
            return any(not ("not_asked" in check and self.count(check["not_asked"], clause)) for clause in wanting)
        except TimeoutError:
            return True

    def _pattern(self, compiled: str) -> Pattern[str]:
        if compiled not in self._patterns:
            self._patterns[compiled] = internals.load_pattern(compiled)
        return self._patterns[compiled]


def _plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
