"""What a workspace holds and has held, as digests: the files and commits that a lost folder is compared with."""

import hashlib
import os
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import msgspec

from updater import __version__
from updater.store.database import Store
from updater.store.home import stamp
from updater.workspace.checkout import Checkout
from updater.workspace.git import git

_COMMITS = 5000  # the latest; agents keep transcripts for months, not years
_PLAIN_FILES = 5000  # outside git, where nothing says which files are the project's
# A larger first commit is an existing project being imported. `rails new`, among the largest, makes about 100 files.
_TEMPLATE_FILES = 150
# Until this many were added to it, a first commit may as well be the whole project.
_ADDED_FILES = 3
# With this many files of its main language at the top, that is where a project keeps its code.
_FLAT_FILES = 8
_SHORT_COMMIT = 7  # the least that git prints


class Inventory(msgspec.Struct):
    files: set[int] = set()
    telling: set[int] = set()  # those that an unrelated project is unlikely to have
    commits: set[int] = set()
    began: float = 0  # when the first commit was made, if that is known


def digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest())


def commit_digest(commit: str) -> int:
    return digest(commit[:_SHORT_COMMIT])


def stamp_of(checkouts: Sequence[Checkout]) -> str:
    """Changes with a commit, a switch or a fetch, and takes no call to git."""
    marks = [__version__]
    for each in checkouts:
        names = "HEAD", "logs/HEAD", "FETCH_HEAD", "COMMIT_EDITMSG", "reftable/tables.list"
        watched = (os.path.join(each.git_dir, name) for name in names)
        marks += [each.root, *map(stamp, watched if each.git_dir else [each.root])]
    return str(digest("\n".join(marks)))


def of(store: Store, checkouts: Sequence[Checkout]) -> Inventory:
    """For the existing checkouts of one workspace."""
    workspace, now = checkouts[0].workspace, stamp_of(checkouts)
    if saved := store.value("SELECT inventory FROM inventories WHERE workspace = ? AND stamp = ?", workspace, now):
        return msgspec.msgpack.decode(saved, type=Inventory)
    # Worktrees share their history.
    parts = [_take(each) for each in {each.common_dir or each.root: each for each in reversed(checkouts)}.values()]
    whole = Inventory(began=min(part.began for part in parts))
    for part in parts:
        whole.files |= part.files
        whole.telling |= part.telling
        whole.commits |= part.commits
    store.run("INSERT OR REPLACE INTO inventories VALUES (?, ?, ?)", workspace, now, msgspec.msgpack.encode(whole))
    return whole


def _take(checkout: Checkout) -> Inventory:
    if not checkout.git_dir:
        files = set(islice(_plain_files(checkout.root), _PLAIN_FILES))
        return Inventory(set(map(digest, files)), set(map(digest, _telling(files))))

    def ask(*arguments: str) -> list[str]:
        answer = git(checkout.root, *arguments)
        return list(filter(None, answer.replace("\0", "\n").split("\n")))

    history = ("--all", f"--max-count={_COMMITS}")
    files = set(ask("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    files.update(ask("log", *history, "-z", "--format=", "--name-only", "--no-renames"))
    telling, began = _telling(files), 0
    commits = set(map(commit_digest, ask("rev-list", *history)))
    shallow = os.path.exists(os.path.join(checkout.common_dir, "shallow"))
    if not shallow and (roots := ask("log", "--max-parents=0", "--format=%at %H", "HEAD", "--")):
        began, first = min((int(at), commit) for at, commit in map(str.split, roots))
        template = set(ask("ls-tree", "-r", "-z", "--name-only", first))
        if len(template) <= _TEMPLATE_FILES and len(telling - template) >= _ADDED_FILES:
            telling -= template
            commits.discard(commit_digest(first))  # every clone of the template has it
    return Inventory(set(map(digest, files)), set(map(digest, telling)), commits, began)


def _telling(files: set[str]) -> set[str]:
    """The top of a project and its hidden folders hold what every project has: manifests, guides, tools' settings."""
    visible = {name for name in files if not name.startswith(".")}
    nested = {name for name in visible if "/" in name}
    suffixes = Counter(os.path.splitext(name)[1] for name in visible)
    main = max(sorted(suffixes), key=suffixes.__getitem__, default="")
    flat = {name for name in visible - nested if os.path.splitext(name)[1] == main}
    return nested | flat if len(flat) >= _FLAT_FILES else nested


def _plain_files(root: str) -> Iterator[str]:
    """The shallowest first."""
    folders = deque([""])
    for _ in range(_PLAIN_FILES):
        if not folders:
            return
        folder = folders.popleft()
        with suppress(OSError), os.scandir(os.path.join(root, folder)) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield folder + entry.name
                elif not entry.name.startswith("."):
                    folders.append(f"{folder}{entry.name}/")
