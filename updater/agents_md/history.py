"""What git knows about AGENTS.md: the difference between a deletion and a change of branch."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from updater.agents_md.baseline import Baseline
from updater.agents_md.document import Document, parse
from updater.agents_md.matching import key
from updater.core.errors import LearnmdError
from updater.core.git import git, git_bytes
from updater.core.workspace import Checkout

# How many versions of the file are searched for the commit that removed a bullet.
DEPTH = 40
# An uncommitted bullet is committed, if at all, within the first few switches of branch.
SWITCHES = 5
_UNDERWAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


@dataclass(frozen=True)
class Removal:
    """The commit in HEAD's history that took a bullet out."""

    at: float
    is_new: bool  # it was not in this checkout's history last time
    deliberate: bool  # it left other bullets, and is the user's own or on the default branch
    wipe: bool


@dataclass(frozen=True)
class History:
    """Sets hold the fingerprints of bullets."""

    modified_at: float = 0
    at_head: bool = False  # the file has the bytes of HEAD
    committed: Collection[str] = ()
    committed_before: Collection[str] = ()  # at the baseline's HEAD
    stashed: Collection[str] = ()  # in a stash made since the baseline
    left_behind: Collection[str] = ()  # committed on a branch that was switched away from since the baseline
    removals: dict[str, Removal] = field(default_factory=dict)
    line_dates: dict[int, float] = field(default_factory=dict)  # committed lines only


def position(checkout: Checkout) -> Baseline:
    """Where git stands now."""
    if not checkout.git_dir:
        return Baseline()
    head, stash = (git(checkout.root, "rev-parse", "-q", "--verify", name) for name in ("HEAD", "refs/stash"))
    reflog = _reflog(checkout)
    return Baseline(head, checkout.branch(), stash, os.path.getsize(reflog) if os.path.exists(reflog) else 0)


def underway(checkout: Checkout) -> str:
    """The name of the git operation that has stopped half-way, if any."""
    markers = (name for name in _UNDERWAY if checkout.git_dir and os.path.exists(os.path.join(checkout.git_dir, name)))
    return _UNDERWAY.get(next(markers, ""), "")


def has_other_committers(checkout: Checkout) -> bool:
    authors = git(checkout.root, "log", "-n", "500", "--format=%ae").lower().split() if checkout.git_dir else []
    return bool(authors) and bool(set(authors) - {_own_email(checkout.root) or authors[0]})


def gather(
    checkout: Checkout, path: str, document: Document, old: Baseline, now: Baseline, lost: set[str], dated: bool
) -> History:
    """`lost` are the wordings to look for in history; `dated` asks when each line was committed."""
    modified_at = os.path.getmtime(path) if os.path.exists(path) else 0
    if not now.head:
        return History(modified_at)
    root, name = checkout.root, os.path.relpath(path, checkout.root).replace(os.sep, "/")
    at_head = _version(root, now.head, name)
    committed, moved = _bullets(at_head), old.head != now.head
    return History(
        modified_at=modified_at,
        # git may turn line endings on the way out.
        at_head=at_head.replace(b"\r\n", b"\n") == document.data.replace(b"\r\n", b"\n"),
        committed=committed,
        committed_before=_bullets(_version(root, old.head, name)) if moved else committed,
        stashed=_bullets(_version(root, now.stash, name)) if now.stash != old.stash else (),
        left_behind={text for tip in _tips_left(checkout, old, now) for text in _bullets(_version(root, tip, name))},
        removals=_removals(root, name, old, now, lost - committed, committed) if moved and lost - committed else {},
        line_dates=_line_dates(root, name) if dated and committed else {},
    )


def _reflog(checkout: Checkout) -> str:
    return os.path.join(checkout.git_dir, "logs", "HEAD")


def _tips_left(checkout: Checkout, old: Baseline, now: Baseline) -> set[str]:
    tips = {f"refs/heads/{old.branch}"} if old.branch not in ("", now.branch) else set()
    if 0 < old.reflog < now.reflog:
        with open(_reflog(checkout), "rb") as log:
            log.seek(old.reflog)
            switches = re.findall(rb"^([0-9a-f]{40,64}) [^\t]*\tcheckout: ", log.read(), re.M)
        tips |= {commit.decode() for commit in switches[:SWITCHES]}
    return tips


def _version(root: str, commit: str, name: str) -> bytes:
    return (git_bytes(root, "cat-file", "blob", f"{commit}:{name}") if commit else None) or b""


def _bullets(data: bytes) -> set[str]:
    try:
        return {key(bullet) for bullet in parse(data).bullets}
    except LearnmdError:  # a version that we could not have written to says nothing about our bullets
        return set()


def _removals(
    root: str, name: str, old: Baseline, now: Baseline, lost: set[str], after: set[str]
) -> dict[str, Removal]:
    log = git(root, "log", "--no-show-signature", "--first-parent", f"-n{DEPTH}", "--format=%H %ct %ae", "--", name)
    removals: dict[str, Removal] = {}
    for line in filter(None, log.split("\n")):
        commit, at, email = line.split(" ", 2)
        before = _bullets(_version(root, f"{commit}^", name))
        if removed := lost & before:
            wipe = not after and len(before) > 1
            is_old = bool(old.head) and git_bytes(root, "merge-base", "--is-ancestor", commit, old.head) is not None
            vouched = email.lower() == _own_email(root) or now.branch in _default_branches(root)
            removals |= dict.fromkeys(removed, Removal(float(at), not is_old, vouched and not wipe, wipe))
            lost = lost - removed
        if not lost:
            break
        after = before
    return removals


def _own_email(root: str) -> str:
    return git(root, "config", "user.email").lower()


def _default_branches(root: str) -> tuple[str, ...]:
    remote = git(root, "symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD")
    return (remote.removeprefix("origin/"),) if remote else ("main", "master")


def _line_dates(root: str, name: str) -> dict[int, float]:
    blame = git(root, "blame", "--line-porcelain", "--", name)
    entries = re.findall(r"^([0-9a-f]{40,64}) \d+ (\d+).*?^committer-time (\d+)", blame, re.M | re.S)
    return {int(line): float(at) for commit, line, at in entries if commit.strip("0")}
