"""A checkout, as a hook can know it without the store."""

from __future__ import annotations

import os

from updater.store.home import inode, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CARD_FOLDER = os.path.join(".agents", "cards")  # in a checkout
AGENTS_MD = "AGENTS.md"
# What a folder's guide may be called, in the order in which they are taken.
GUIDE_NAMES = (AGENTS_MD, "CLAUDE.md", ".claude/CLAUDE.md")
_JUJUTSU_STORE = os.sep.join(("", ".jj", "repo", "store", "git"))


class Checkout:
    """One working tree, or one plain folder, of a workspace."""

    def __init__(self, row: dict[str, Any]) -> None:
        self.root: str = row["root"]
        self.workspace: int = row["workspace"]
        self.alias: str = row["alias"]
        self.source: str = row["source"]
        self.git_dir: str = row["git_dir"]  # empty outside git, and where only Jujutsu knows the working tree
        self.common_dir: str = row["common_dir"]  # empty for a plain folder
        self.stamp: str = row["stamp"]
        self.mark: str = row["mark"]  # by which it is known after a move

    def is_current(self) -> bool:
        """Whether the folder is still the repository that it was."""
        return self.stamp == identity_stamp(self.root, self.common_dir)

    def was_made_again(self) -> bool:
        """A plain folder may get the inode of the one that it replaces. This is too slow for a usual hook event."""
        if self.common_dir:
            return False
        from updater.workspace import marks

        return marks.load(self.mark) != marks.mark_of(self.root)

    @property
    def is_worktree(self) -> bool:
        return bool(self.git_dir) and self.git_dir != self.common_dir

    @property
    def is_jujutsu(self) -> bool:
        return os.path.isdir(os.path.join(self.root, ".jj"))

    def branch(self) -> str:
        """Empty when HEAD is detached, and outside git."""
        if not self.git_dir:
            return ""
        with open(os.path.join(self.git_dir, "HEAD"), "rb") as head:
            name = head.read().decode(errors="replace").strip().partition("ref: refs/heads/")[2]
        if name == ".invalid":  # a reftable repository keeps the real HEAD elsewhere
            from updater.workspace.git import git

            return git(self.root, "branch", "--show-current")
        return name


def main_checkout(common_dir: str) -> str:
    """For a bare repository or a submodule, git's own folder."""
    is_usual = os.path.basename(common_dir) == ".git"
    return os.path.dirname(common_dir) if is_usual else common_dir.removesuffix(_JUJUTSU_STORE)


def is_top(folder: str) -> bool:
    at = os.path.join(folder, "")
    return os.path.exists(f"{at}.git/HEAD") or os.path.isfile(f"{at}.git") or os.path.exists(f"{at}.jj/repo")


def root_of(folder: str) -> str:
    """The top of the checkout that holds a folder; outside any, the folder itself."""
    top = folder
    while not is_top(top):
        if top == (top := os.path.dirname(top)):
            return folder
    return top


def identity_stamp(root: str, common_dir: str) -> str:
    marker = os.path.join(root, ".git")
    if not common_dir:
        return f"{inode(marker)} {inode(root)}"
    link = stamp(marker) if os.path.isfile(marker) else str(os.path.isdir(marker))
    # A copy of a template keeps the rest of the stamp, if it is given the inode of the one that it replaces.
    return f"{link} {stamp(os.path.join(common_dir, 'config'), even_if_copied=True)}"
