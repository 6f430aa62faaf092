"""What git knows about AGENTS.md: the difference between a deletion and a change of branch."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from updater.agents_md.baseline import Baseline
from updater.agents_md.document import Document, parse
from updater.agents_md.matching import key
from updater.agents_md.rewording import REWORDED_IN_PLACE
from updater.errors import LearnmdError
from updater.language.similarity import likeness
from updater.workspace.checkout import Checkout
from updater.workspace.git import git, git_bytes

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
    """The commit that took a bullet out."""

    at: float
    is_new: bool  # it was not in this checkout's history last time
    deliberate: bool  # it left other bullets, and is the user's own or on the default branch
    wipe: bool
    left_behind: bool  # it is on a branch that was switched away from since the baseline

    def follows(self, time: float) -> bool:
        return self.at + 1 > time  # commit times are cut to the second


@dataclass(frozen=True)
class History:
    """Sets hold the fingerprints of bullets."""

    modified_at: float = 0
    as_committed: bool = False  # git alone could have left the file like this
    only_commits: bool = False  # HEAD has moved since the baseline, and only by commits made here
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
    root, name, moved = checkout.root, _name(checkout, path), old.head != now.head
    at_head = _version(root, now.head, name)
    at_old_head = _version(root, old.head, name) if moved else at_head
    committed, moves = _bullets(at_head), _moves(checkout, old, now)
    only_commits = bool(moves) and all(action.startswith("commit") and "merge" not in action for _, action in moves)
    tips = {f"refs/heads/{old.branch}"} if old.branch not in ("", now.branch) else set()
    tips.update([commit for commit, action in moves if action == "checkout"][:SWITCHES])
    removals: dict[str, Removal] = {}
    for tip in [*tips, "HEAD"] if moved or tips else []:
        removals |= _removals(checkout, name, tip, old.head, lost - committed)
    return History(
        modified_at=modified_at,
        # git may turn line endings on the way out.
        as_committed=(moved and not only_commits)
        or at_old_head.replace(b"\r", b"") == document.data.replace(b"\r", b""),
        only_commits=only_commits,
        committed=committed,
        committed_before=_bullets(at_old_head) if moved else committed,
        stashed=_bullets(_version(root, now.stash, name)) if now.stash != old.stash else (),
        left_behind={text for tip in tips for text in _bullets(_version(root, tip, name))},
        removals=removals,
        line_dates=_line_dates(root, name) if dated and committed else {},
    )


def deleted_since(checkout: Checkout, path: str, document: Document, said: dict[str, float]) -> dict[str, float]:
    """Which of these wordings a person took out of the file after they were said, and when."""
    if not checkout.git_dir or not document.bullets:
        return {}
    name = _name(checkout, path)
    removals = _removals(checkout, name, "HEAD", "", set(said), f"--since=@{int(min(said.values()))}")
    deleted = {text: removal.at for text, removal in removals.items() if removal.deliberate}
    uncommitted = _bullets(_version(checkout.root, "HEAD", name)) - set(map(key, document.bullets))
    deleted |= dict.fromkeys(uncommitted & said.keys(), os.path.getmtime(path))
    return {text: at for text, at in deleted.items() if at > said[text]}


def _name(checkout: Checkout, path: str) -> str:
    return os.path.relpath(path, checkout.root).replace(os.sep, "/")


def _reflog(checkout: Checkout) -> str:
    return os.path.join(checkout.git_dir, "logs", "HEAD")


def _moves(checkout: Checkout, old: Baseline, now: Baseline) -> list[tuple[str, str]]:
    """Each commit that HEAD has left since the baseline, and the action by which it did."""
    if not 0 < old.reflog < now.reflog:
        return []
    with open(_reflog(checkout), "rb") as log:
        log.seek(old.reflog)
        return re.findall(r"^([0-9a-f]{40,64}) [^\t]*\t([^:\n]*)", os.fsdecode(log.read()), re.M)


def _version(root: str, commit: str, name: str) -> bytes:
    return (git_bytes(root, "cat-file", "blob", f"{commit}:{name}") if commit else None) or b""


def _bullets(data: bytes) -> set[str]:
    try:
        return {key(bullet) for bullet in parse(data).bullets}
    except LearnmdError:  # a version that we could not have written to says nothing about our bullets
        return set()


def _removals(
    checkout: Checkout, name: str, tip: str, old_head: str, lost: set[str], *limits: str
) -> dict[str, Removal]:
    """The last removal of each of the `lost` wordings that `tip` lacks."""
    root = checkout.root
    log = (
        "log",
        "--no-show-signature",
        "--first-parent",
        f"-n{DEPTH}",
        "--format=%H %ct %ae",
        *limits,
        tip,
        "--",
        name,
    )
    removals: dict[str, Removal] = {}
    after = None
    for line in filter(None, git(root, *log).split("\n") if lost else ()):
        commit, at, email = line.split(" ", 2)
        if after is None:
            after = _bullets(_version(root, commit, name))
            lost = lost - after
        before = _bullets(_version(root, f"{commit}^", name))
        if removed := lost & before:
            wipe, left_behind = not after and len(before) > 1, tip != "HEAD"
            is_old = bool(old_head) and git_bytes(root, "merge-base", "--is-ancestor", commit, old_head) is not None
            merged = not left_behind and checkout.branch() in _default_branches(root)
            deliberate = (email.lower() == _own_email(root) or merged) and not wipe
            for text in removed:
                # What may be a rewording is judged on its own branch, where the new bullet can be paired with it.
                reworded = any(likeness(text, new) >= REWORDED_IN_PLACE for new in after - before)
                if not left_behind or (deliberate and not reworded):
                    removals[text] = Removal(float(at), not is_old, deliberate, wipe, left_behind)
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
