"""AGENTS.md as git keeps it: the branches and stashes that can hold a bullet, and the file in each commit."""

import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from updater.agents_md.baseline import Baseline
from updater.agents_md.document import Bullet, parse
from updater.agents_md.matching import key
from updater.cards.wording import fingerprint
from updater.errors import LearnmdError
from updater.workspace.checkout import Checkout
from updater.workspace.git import git, git_bytes

BRANCH, REMOTE, STASH = "refs/heads/", "refs/remotes/", "refs/stash"
# The name under which a position records the default branch as the remote has it, or else as it is here.
TRUNK = "trunk"
_UNDERWAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


@dataclass(frozen=True)
class Version:
    """One state of the file, by fingerprints."""

    bullets: Mapping[str, Bullet] = field(default_factory=dict)
    says: frozenset[str] = frozenset()  # the bullets, and the hand-written statements
    is_known: bool = True  # a partial clone may lack it, and it may not parse


class Versions:
    def __init__(self, checkout: Checkout, path: str) -> None:
        self.root, self.name = checkout.root, os.path.relpath(path, checkout.root).replace(os.sep, "/")

    def at(self, commit: str) -> Version:
        return self.at_each([commit])[commit]

    def at_each(self, commits: Iterable[str]) -> dict[str, Version]:
        """Empty for a commit that lacks the file, or is gone."""
        commits = list(set(commits))
        asked = os.fsencode("".join(f"{commit or 0}:{self.name}\n" for commit in commits))
        found = git_bytes(self.root, "cat-file", "--batch-check=%(objectname)", stdin=asked) or b""
        blobs = (line.decode() if line.isalnum() else "" for line in found.splitlines())
        return dict.fromkeys(commits, Version()) | dict(zip(commits, map(self.of_blob, blobs), strict=False))

    def of_blob(self, blob: str) -> Version:
        try:
            return _version(self.root, blob) if blob.strip("0") else Version()
        except LearnmdError:
            return Version(is_known=False)

    def log(self, *limits: str) -> Iterator[tuple[float, str, dict[str, tuple[str, str]]]]:
        """Newest first, each commit's time and author, and the blobs before and after of each path that it changed."""
        options = "--no-follow", "--raw", "--no-abbrev", "--no-renames", "--ignore-missing", "--format=%x00%ct %ae"
        for entry in git(self.root, "-c", "core.quotePath=false", "log", *options, *limits).split("\0")[1:]:
            at, _, email = entry.partition("\n")[0].partition(" ")
            changes = re.findall(r"^:\d+ \d+ (\w+) (\w+) \w+\t(.*)", entry, re.M)
            yield float(at), email.lower(), {path: (before, after) for before, after, path in changes}

    def is_readable(self, commit: str) -> bool:
        """Or is known not to exist."""
        return self.of_blob(git(self.root, "rev-parse", "-q", "--verify", f"{commit}:{self.name}")).is_known

    def is_modified(self) -> bool:
        return bool(git(self.root, "status", "--porcelain", "--", self.name))

    def is_marked_generated(self) -> bool:
        has_attributes = os.path.exists(os.path.join(self.root, ".gitattributes"))
        attribute = git(self.root, "check-attr", "linguist-generated", "--", self.name) if has_attributes else ""
        return attribute.endswith((": set", ": true"))

    def is_left_out(self) -> bool:
        """For a missing file: whether git has it and does not miss it, as in a sparse checkout."""
        return bool(git(self.root, "ls-tree", "HEAD", "--", self.name)) and not self.is_modified()


def position(checkout: Checkout) -> Baseline:
    """Where git stands now."""
    if not checkout.git_dir:
        return Baseline(at=time.time())
    head, log = git(checkout.root, "rev-parse", "-q", "--verify", "HEAD"), reflog(checkout)
    logged = os.path.getsize(log) if os.path.exists(log) else 0
    return Baseline(head, checkout.branch(), _tips(checkout.root), logged, at=time.time())


def stashes(baseline: Baseline) -> dict[str, str]:
    return {name: commit for name, commit in baseline.tips.items() if name.startswith(STASH)}


def reflog(checkout: Checkout) -> str:
    return os.path.join(checkout.git_dir, "logs", "HEAD")


def underway(checkout: Checkout) -> str:
    """The name of the git operation that has stopped half-way, if any."""
    markers = (name for name in _UNDERWAY if checkout.git_dir and os.path.exists(os.path.join(checkout.git_dir, name)))
    return _UNDERWAY.get(next(markers, ""), "")


def own_email(root: str) -> str:
    return git(root, "config", "user.email").lower()


def has_other_committers(checkout: Checkout) -> bool:
    authors = git(checkout.root, "log", "-n", "500", "--format=%ae").lower().split() if checkout.git_dir else []
    return bool(authors) and bool(set(authors) - {own_email(checkout.root) or authors[0]})


def _tips(root: str) -> dict[str, str]:
    """The commit of each local branch, of its namesakes on remotes, of each stash and of the trunk."""
    listed = git(root, "for-each-ref", "--format=%(refname) %(objectname)", BRANCH, REMOTE, STASH).split("\n")
    refs = {name: commit for name, _, commit in (line.partition(" ") for line in listed if line)}
    tips = {name: commit for name, commit in refs.items() if BRANCH + name.split("/", 3)[-1] in refs}
    tips |= {name: commit for name, commit in refs.items() if name.startswith(BRANCH)}
    if STASH in refs:
        tips |= {f"{STASH} {commit}": commit for commit in git(root, "rev-list", "--walk-reflogs", STASH).split()}
    # In a fork, pull requests are merged upstream.
    owners = f"{REMOTE}upstream/", f"{REMOTE}origin/", BRANCH
    trunks = (owner + name for owner in owners for name in ("HEAD", "main", "master"))
    return tips | ({TRUNK: trunk} if (trunk := next(filter(None, map(refs.get, trunks)), "")) else {})


@lru_cache(maxsize=256)
def _version(root: str, blob: str) -> Version:
    if (data := git_bytes(root, "cat-file", "blob", blob)) is None:
        raise LearnmdError(f"git lacks {blob}; fetch it.")
    document = parse(data)
    bullets = {key(bullet): bullet for bullet in document.bullets}
    return Version(bullets, frozenset([*bullets, *map(fingerprint, document.prose)]))
