"""Candidates from git history."""

import dataclasses
import os
import re
import time
from pathlib import Path

from updater.agents_md.document import MAX_BYTES
from updater.app.transfer.commits import History, read_history
from updater.app.transfer.habits import Habit, habits
from updater.app.transfer.provenance import imported_rules, turn
from updater.app.transfer.rules import Rule, digest
from updater.app.transfer.stage import Draft, Staging, stage_drafts
from updater.cards.file_format import MAX_CARD_TEXT
from updater.cards.model import Evidence
from updater.errors import LearnmdError
from updater.safety.hygiene import tidy
from updater.safety.redaction import redact
from updater.workspace.autolearn import is_excluded
from updater.workspace.context import Context
from updater.workspace.exclusion import Exclusion

_PLACE = "git"
# What somebody new to a repository sees: the names of the files at its top, and the text of its guides.
_AT_A_GLANCE = re.compile(r"(?:\.github/|docs/)?[^/]+")
_GUIDE = re.compile(
    r"(?:\.github/|docs/)?(?:[A-Z_]+(?:\.md|\.rst)?|(?i:contributing|readme)[^/]*|\.pre-commit-config.yaml)"
)


def suggest(ctx: Context) -> Staging:
    """Stages each habit once: one that was approved, edited or rejected is not suggested again."""
    ctx.settings.require_valid()
    root = ctx.checkout.root
    if not ctx.checkout.git_dir:
        raise LearnmdError(f"{root} is not a git repository, so it has no history; run `learnmd suggest` in one.")
    if is_excluded(ctx):
        raise LearnmdError(
            f"The `exclude` setting covers {ctx.cwd}, so its history was not read; take it off that list."
        )
    history, known = _without_excluded(ctx, read_history(root)), imported_rules(ctx)
    visible = _glance(Path(root), history.files)
    drafts = [
        _draft(habit, root)
        for habit in habits(history)
        if digest(habit.id) not in known and not (habit.documented and re.search(habit.documented, visible, re.I))
    ]
    return stage_drafts(ctx, drafts, "suggest")


def _without_excluded(ctx: Context, history: History) -> History:
    """Without the files in excluded folders, and the commits that touch them."""
    if not ctx.settings.exclude:
        return history
    names = history.files.union(*(commit.files for commit in (*history.commits, *history.all_commits)))
    folders = set(map(os.path.dirname, names))
    exclusion = Exclusion.of(ctx)
    closed = {folder for folder in folders if exclusion.covers(os.path.join(ctx.checkout.root, folder))}
    hidden = {name for name in names if os.path.dirname(name) in closed}
    return dataclasses.replace(
        history,
        commits=[commit for commit in history.commits if hidden.isdisjoint(commit.files)],
        all_commits=[commit for commit in history.all_commits if hidden.isdisjoint(commit.files)],
        files=history.files - hidden,
    )


def _glance(root: Path, files: frozenset[str]) -> str:
    names = [name for name in files if _AT_A_GLANCE.fullmatch(name)]
    guides = (root / name for name in names if _GUIDE.fullmatch(name) and not name.startswith("CHANGE"))
    readable = (
        path for path in guides if path.is_file() and path.resolve() == path and path.stat().st_size < MAX_BYTES
    )
    return "\n".join([*names, *(path.read_text(encoding="utf-8", errors="replace") for path in readable)])


def _draft(habit: Habit, root: str) -> Draft:
    rule = Rule(text=tidy(redact(habit.text))[:MAX_CARD_TEXT], kind=habit.kind, always=habit.kind == "preference")
    quote = f"{habit.figures}, such as {'; '.join(habit.examples)}"
    evidence = Evidence(
        turn=turn(digest(habit.id), _PLACE), session=_PLACE, quote=quote, at=time.time(), transcript=root
    )
    return Draft(rule, "git history", [habit.figures], [evidence])
