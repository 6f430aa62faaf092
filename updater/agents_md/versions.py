"""A guide as git keeps it: the branches and stashes that can hold a bullet, and the file in each commit."""

import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import PurePosixPath

from updater.agents_md.baseline import Baseline
from updater.agents_md.document import Bullet, parse
from updater.agents_md.matching import key
from updater.cards.wording import fingerprint
from updater.errors import LearnmdError
from updater.store.home import is_within
from updater.workspace.checkout import Checkout
from updater.workspace.git import git, git_bytes

BRANCH, REMOTE, STASH = "refs/heads/", "refs/remotes/", "refs/stash"
# The name under which a position records the default branch as the remote has it, or else as it is here.
TRUNK = "trunk"
_TRUNK_NAMES = ("HEAD", "main", "master")
_LOG = ("-c", "core.quotePath=false", "log", "--no-follow", "--no-renames", "--no-color", "--ignore-missing")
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


@dataclass(frozen=True)
class Commit:
    id: str
    at: float
    email: str
    before: Version  # both are empty if it left the file alone
    after: Version
    paths: Sequence[str] = ()  # of the other files that it changed

    @property
    def added(self) -> dict[str, Bullet]:
        return {text: self.after.bullets[text] for text in self.after.bullets.keys() - self.before.says}


class Versions:
    """Of one folder's guides, taken as one file, so that bullets may move between them."""

    def __init__(self, checkout: Checkout, guides: Iterable[str]) -> None:
        self.root, self.git_dir = checkout.root, checkout.git_dir
        real = {guide: os.path.realpath(os.path.join(self.root, guide)) for guide in guides}
        inside = {guide: path for guide, path in real.items() if is_within(path, self.root)}
        # What git calls each guide.
        self.name_of = {guide: os.path.relpath(path, self.root).replace(os.sep, "/") for guide, path in inside.items()}
        self.names = list(dict.fromkeys(self.name_of.values()))

    def at(self, commit: str) -> Version:
        return self.at_each([commit])[commit]

    def at_each(self, commits: Iterable[str]) -> dict[str, Version]:
        """Empty for a commit that lacks the file, or is gone."""
        commits = list(set(commits))
        asked = os.fsencode("".join(f"{commit or 0}:{name}\n" for commit in commits for name in self.names))
        found = git_bytes(self.root, "cat-file", "--batch-check=%(objectname)", stdin=asked) or b""
        blobs = (line.decode() if line.isalnum() else "" for line in found.splitlines())
        return {commit: self.of_blobs(list(islice(blobs, len(self.names)))) for commit in commits}

    def of_blobs(self, blobs: Iterable[str]) -> Version:
        try:
            return _version(self.root, *(blob for blob in blobs if blob.strip("0")))
        except LearnmdError:
            return Version(is_known=False)

    def log(self, *limits: str) -> Iterator[Commit]:
        """Newest first."""
        log = git(self.root, *_LOG, "--raw", "--no-abbrev", "--format=%x00%H %ct <%ae>", *limits)
        for entry in log.split("\0")[1:]:
            commit, at, email = entry.partition("\n")[0].lower().split(" ", 2)
            changes = {path: blobs for *blobs, path in re.findall(r"^:\d+ \d+ (\w+) (\w+) \w+\t(.*)", entry, re.M)}
            ours = [changes.pop(name) for name in self.names if name in changes]
            before, after = (self.of_blobs(blobs[side] for blobs in ours) for side in (0, 1))
            yield Commit(commit, float(at), email.strip("<>"), before, after, list(changes))

    def added_lines(self, *limits: str) -> dict[tuple[str, str], float]:
        """When each line of each file was first added. A new file counts as a line, since it may have none."""
        options = "--patch", "--unified=0", "--no-ext-diff", "--no-textconv", "--format=@at %ct"
        found, at, file = {}, 0.0, ""
        for line in git(self.root, *_LOG, *options, *limits).split("\n"):
            if line.startswith("@at "):
                at = float(line[4:])
            elif line.startswith("diff "):
                file = line
            elif line.startswith(("+", "new file")) and not line.startswith("+++ ") and line[1:].strip():
                found[file, line[1:].strip()] = at
        return found

    def is_readable(self, commit: str) -> bool:
        """Or is known not to exist."""
        blobs = [git(self.root, "rev-parse", "-q", "--verify", f"{commit}:{name}") for name in self.names]
        return self.of_blobs(blobs).is_known

    def is_modified(self) -> bool:
        return bool(git(self.root, "status", "--porcelain", "--", *self.names))

    def is_marked_generated(self) -> bool:
        folders = (folder for name in self.names for folder in PurePosixPath(name).parents)
        has_attributes = any(os.path.exists(os.path.join(self.root, folder, ".gitattributes")) for folder in folders)
        attribute = git(self.root, "check-attr", "linguist-generated", "--", *self.names) if has_attributes else ""
        return attribute.endswith((": set", ": true"))

    def is_left_out(self) -> bool:
        """For a missing file: whether git has it and does not miss it, as after a sparse checkout or none."""
        has_index = os.path.exists(os.path.join(self.git_dir, "index"))
        return bool(git(self.root, "ls-tree", "HEAD", "--", *self.names)) and not (has_index and self.is_modified())


def position(checkout: Checkout) -> Baseline:
    """Where git stands now."""
    if not checkout.git_dir:
        return Baseline(at=time.time())
    head, log = git(checkout.root, "rev-parse", "-q", "--verify", "HEAD"), reflog(checkout.git_dir)
    logged = os.path.getsize(log) if os.path.exists(log) else 0
    if is_reftable(checkout.git_dir):  # its log is no file, so entries are counted in place of bytes
        logged = int(git(checkout.root, "rev-list", "--walk-reflogs", "--count", "HEAD", "--") or 0)
    return Baseline(head, checkout.branch(), _tips(checkout.root), logged, at=time.time())


def as_pushed(branch: str) -> str:
    """The name under which a position records what a remote has of a local branch: "" once it is deleted there."""
    return REMOTE + branch.removeprefix(BRANCH)


def stashes(baseline: Baseline) -> dict[str, str]:
    return {name: commit for name, commit in baseline.tips.items() if name.startswith(STASH)}


def reflog(git_dir: str) -> str:
    return os.path.join(git_dir, "logs", "HEAD")


def is_reftable(git_dir: str) -> bool:
    return os.path.isdir(os.path.join(git_dir, "reftable"))


def underway(checkout: Checkout) -> str:
    """The name of the git operation that has stopped half-way, if any."""
    markers = (name for name in _UNDERWAY if checkout.git_dir and os.path.exists(os.path.join(checkout.git_dir, name)))
    # These two are references, which a reftable repository does not keep as files.
    refs = ("CHERRY_PICK_HEAD", "REVERT_HEAD") if checkout.git_dir and is_reftable(checkout.git_dir) else ()
    set_refs = (name for name in refs if git(checkout.root, "rev-parse", "-q", "--verify", name))
    return _UNDERWAY.get(next(markers, "") or next(set_refs, ""), "")


def own_email(root: str) -> str:
    return git(root, "config", "user.email").lower()


def has_other_committers(checkout: Checkout) -> bool:
    # Jujutsu leaves no HEAD to start from, unless it is colocated.
    log = ["log"] if checkout.git_dir else [f"--git-dir={checkout.common_dir}", "log", "--branches", "--remotes"]
    authors = git(checkout.root, *log, "-n", "500", "--format=%ae").lower().split() if checkout.common_dir else []
    return bool(authors) and bool(set(authors) - {own_email(checkout.root) or authors[0]})


def _tips(root: str) -> dict[str, str]:
    """The commit of the trunk, of each stash, and of each local branch here and as pushed, the latest first."""
    listed = git(root, "for-each-ref", "--format=%(refname) %(objectname)", REMOTE, STASH).split()
    refs = dict(zip(listed[::2], listed[1::2], strict=True))
    namesakes = {name.split("/", 3)[-1]: commit for name, commit in refs.items()}
    tips, form = {}, "--format=%(refname) %(objectname) %(upstream)"
    for line in git(root, "for-each-ref", "--sort=-committerdate", form, BRANCH).splitlines():
        name, commit, upstream = [*line.split(), ""][:3]
        tips[name] = refs[name] = commit
        if pushed := namesakes.get(name.removeprefix(BRANCH)):
            tips[as_pushed(name)] = pushed
        elif upstream.startswith(REMOTE) and upstream.rpartition("/")[2] not in _TRUNK_NAMES:
            tips[as_pushed(name)] = refs.get(upstream, "")
    if STASH in refs:
        tips |= {f"{STASH} {commit}": commit for commit in git(root, "rev-list", "--walk-reflogs", STASH).split()}
    # In a fork, pull requests are merged upstream.
    owners = f"{REMOTE}upstream/", f"{REMOTE}origin/", BRANCH
    trunk = next(filter(None, (refs.get(owner + name) for owner in owners for name in _TRUNK_NAMES)), "")
    return tips | ({TRUNK: trunk} if trunk else {})


@lru_cache(maxsize=256)
def _version(root: str, *blobs: str) -> Version:
    bullets, prose = dict[str, Bullet](), list[str]()
    for blob in blobs:
        if (data := git_bytes(root, "cat-file", "blob", blob)) is None:
            raise LearnmdError(f"git lacks {blob}; fetch it.")
        document = parse(data)
        bullets |= {key(bullet): bullet for bullet in document.bullets}
        prose += document.prose
    return Version(bullets, frozenset([*bullets, *map(fingerprint, prose)]))
