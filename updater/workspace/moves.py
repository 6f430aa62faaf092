"""Recognising a checkout that was renamed or moved. A name, a path or a first commit in common is never enough."""

import contextlib
import os
from sqlite3 import Row

from updater.workspace import marks
from updater.workspace.git import git
from updater.workspace.marks import Mark


def last_seen_at(known: list[Row], root: str, source: str, stamp: str, mark: Mark) -> str | None:
    """The root under which the checkout at `root` is recorded. None if it is new, even where another used to be."""
    rows = [(row, marks.load(row["mark"])) for row in known]
    for seen, old in rows:
        # Release 0.1 kept no marks, but its stamp is of a file in the repository.
        same = marks.is_same(old, mark) if old else seen["git_dir"] and stamp.startswith(f"{seen['stamp']} ")
        # One repository may be in two places at once: by a bind mount, or a copy of a linked worktree.
        if same and (seen["root"] == root or not marks.is_same(_mark_at(seen["root"]), mark)):
            return str(seen["root"])
    for seen, old in rows:
        fits = _is_put_back(seen, old, source, mark) if seen["root"] == root else _is_carried(seen, old, root, mark)
        if fits and not seen["unseen"] and not _lies_beside(old, seen["root"], root):
            return str(seen["root"])
    return None


def _mark_at(root: str) -> Mark:
    """Empty if the path only leads there through a link, as one that is left behind after a move does."""
    return marks.mark_of(root) if os.path.realpath(root) == root else {}


def _is_put_back(seen: Row, old: Mark, source: str, mark: Mark) -> bool:
    """Whether other files in a checkout's place stand for it, as after a fresh clone or a restored backup."""
    own_paths = seen["root"], seen["common_dir"], os.path.join(seen["root"], ".git")
    had_remote, has_remote = seen["source"] not in own_paths, source not in own_paths
    if not old or (has_remote and source == seen["source"]):
        return True
    if not (had_remote or has_remote) and marks.is_same_folder(old, mark):  # its history was started afresh
        return True
    copies = marks.copied(old, mark)
    return _made_in_place(copies) or ((bool(copies) or not had_remote) and _has_history(seen["root"], seen["head"]))


def _is_carried(seen: Row, old: Mark, root: str, mark: Mark) -> bool:
    """Whether it was copied here and deleted there, as in a move to another disk."""
    if not (copies := marks.copied(old, mark)) or marks.copied(old, _mark_at(seen["root"])):
        return False
    if _made_in_place(copies):
        return not seen["head"] or git(root, "cat-file", "-t", seen["head"]) == "commit"
    return _has_history(root, seen["head"])


def _made_in_place(files: list[marks.Times]) -> bool:
    """Whether git wrote one of them in that checkout, so that no template has it."""
    return any(times.changed == times.modified for times in files)


def _has_history(root: str, head: str | None) -> bool:
    """Whether it holds the commit last seen, and that is more than a first commit."""
    return bool(head and git(root, "rev-parse", "-q", "--verify", f"{head}^"))


def _lies_beside(old: Mark, *roots: str) -> bool:
    """Whether the checkout itself is next to one of these under another name."""
    for parent in set(map(os.path.dirname, roots)) if old else ():
        with contextlib.suppress(OSError):
            if any(marks.is_same(old, _mark_at(os.path.join(parent, name))) for name in os.listdir(parent)):
                return True
    return False
