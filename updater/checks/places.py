"""What the matcher may ask about the workspace."""

from __future__ import annotations

import os

from updater.checks.calls import UNKNOWN
from updater.store.home import is_within
from updater.workspace.checkout import Checkout, is_top

_LARGEST_FILE = 2 << 20


class Place:
    """One folder, of which nothing is known but what these fields say."""

    counts_kept = False  # findings are wanted also for calls that only came near a check
    current_branch = ""
    creates: bool | None = None  # whether the file that is being written is new

    def __init__(self, root: str) -> None:
        self.root = root

    def top(self, path: str) -> str:
        """Of the workspace's checkout that holds it; UNKNOWN if none does."""
        return self.root if UNKNOWN not in path and is_within(self.resolved(path), self.root) else UNKNOWN

    def relative(self, path: str) -> str | None:
        """None outside the workspace, and empty for the top."""
        if (top := self.top(path)) == UNKNOWN:
            return None
        return self.resolved(path)[len(top) :].replace(os.sep, "/").lstrip("/")

    def resolved(self, path: str) -> str:
        return os.path.normpath(path)

    def branch(self, folder: str) -> str:
        return self.current_branch

    def is_new(self, path: str) -> bool | None:
        return self.creates

    def text(self, path: str) -> str:
        """Before the call."""
        return ""


class OnDisk(Place):
    """A checkout as it is now, and the other worktrees of its repository."""

    def __init__(self, checkout: Checkout) -> None:
        super().__init__(checkout.root)
        self._checkout = checkout
        self._real: dict[str, str] = {}
        self._texts: dict[str, str] = {}

    def top(self, path: str) -> str:
        if UNKNOWN in path:
            return UNKNOWN
        top = self.resolved(path)
        while top != self.root and not is_top(top):
            if top == (top := os.path.dirname(top)):
                return UNKNOWN
        return top if top == self.root or self._git_dir(top) else UNKNOWN

    def resolved(self, path: str) -> str:
        if path not in self._real:
            self._real[path] = os.path.realpath(path)
        return self._real[path]

    def branch(self, folder: str) -> str:
        """One that the line has yet to make may become another repository or worktree."""
        if not os.path.isdir(folder):
            return UNKNOWN
        if (top := self.top(folder)) == self.root:
            return self._checkout.branch()
        return Checkout(vars(self._checkout) | {"root": top, "git_dir": self._git_dir(top)}).branch()

    def is_new(self, path: str) -> bool:
        return not os.path.lexists(path)

    def text(self, path: str) -> str:
        if path not in self._texts and os.path.isfile(path):
            with open(path, "rb") as file:
                self._texts[path] = file.read(_LARGEST_FILE).decode(errors="replace")
        return self._texts.get(path, "")

    def _git_dir(self, top: str) -> str:
        """Empty unless it is a checkout of the same repository."""
        common, marker = self._checkout.common_dir, os.path.join(top, ".git")
        if not common or top == UNKNOWN:
            return ""
        named = os.path.realpath(os.path.join(top, self.text(marker).removeprefix("gitdir:").strip() or ".git"))
        return named if named == common or os.path.dirname(named) == os.path.join(common, "worktrees") else ""
