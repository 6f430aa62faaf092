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


class Checkout:
    """One working tree, or one plain folder, of a workspace."""

    def __init__(self, row: dict[str, Any]) -> None:
        self.root: str = row["root"]
        self.workspace: int = row["workspace"]
        self.alias: str = row["alias"]
        self.source: str = row["source"]
        self.git_dir: str = row["git_dir"]  # empty outside git
        self.common_dir: str = row["common_dir"]
        self.stamp: str = row["stamp"]
        self.mark: str = row["mark"]  # by which it is known after a move

    def is_current(self) -> bool:
        """Whether the folder is still the repository that it was."""
        return self.stamp == identity_stamp(self.root, self.common_dir)

    def was_made_again(self) -> bool:
        """A plain folder may get the inode of the one that it replaces. This is too slow for a usual hook event."""
        if self.git_dir:
            return False
        from updater.workspace import marks

        return marks.load(self.mark) != marks.mark_of(self.root)

    @property
    def is_worktree(self) -> bool:
        return self.git_dir != self.common_dir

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
    return os.path.dirname(common_dir) if os.path.basename(common_dir) == ".git" else common_dir


def is_top(folder: str) -> bool:
    marker = os.path.join(folder, ".git")
    return os.path.isfile(marker) or os.path.exists(os.path.join(marker, "HEAD"))


def root_of(folder: str) -> str:
    """The top of the checkout that holds a folder; outside git, the folder itself."""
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
