"""Which recorded folders belong to a workspace."""

import os
from typing import NamedTuple

from updater.store.home import is_within
from updater.workspace.checkout import workspace_of
from updater.workspace.context import Context


class Place(NamedTuple):
    root: str  # the top of the checkout, spelled as the agent spelled it
    cwd: str  # relative to it; empty at the top


def folder_line(cwd: str, origin: str) -> str:
    """A folder as the index keeps it."""
    return f"{cwd}\t{origin}"


class Membership:
    """Answers are kept for one scan only, since a folder's identity may be learned later."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self._owners: dict[str, int | None] = {}
        self._verdicts: dict[str, bool] = {}
        self._places: dict[tuple[str, str], Place] = {}

    def holds_any(self, folders: str) -> bool:
        """Whether any of these folder lines is the workspace's and may be read."""
        if folders not in self._verdicts:
            self._verdicts[folders] = any(
                self._owner(line) == self.ctx.workspace and not self.excludes(line) for line in folders.split("\n")
            )
        return self._verdicts[folders]

    def holds(self, cwd: str, origin: str, home: str) -> bool:
        """Whether a session that began in `home` is still in the workspace when it works in `cwd`."""
        line = folder_line(cwd, origin)
        if self.holds_any(line):
            return True
        # Outside git, only the session says that a subfolder is part of the project.
        inside = self._owner(line) is None and is_within(cwd, home)
        return inside and self.holds_any(folder_line(home, "")) and not self.excludes(line)

    def excludes(self, line: str) -> bool:
        cwd, _, origin = line.rpartition("\t")
        if not cwd or "\0" in cwd or not self.ctx.settings.exclude:
            return False
        source = self.ctx.store.value("SELECT source FROM workspaces WHERE id = ?", self._owner(line))
        return self.ctx.settings.excludes(cwd, source or origin.partition("://")[2])

    def place(self, cwd: str, home: str) -> Place:
        """The folder's checkout; for one that was never seen, the folder in which the session began."""
        if (cwd, home) not in self._places:
            root = home if is_within(cwd, home) else cwd
            folder = cwd
            while os.path.isabs(folder) and "\0" not in folder:
                if self.ctx.store.value("SELECT 1 FROM checkouts WHERE root = ?", os.path.realpath(folder)):
                    root = folder
                    break
                if folder == (folder := os.path.dirname(folder)):
                    break
            self._places[cwd, home] = Place(root, cwd[len(root) :].replace(os.sep, "/").strip("/"))
        return self._places[cwd, home]

    def _owner(self, line: str) -> int | None:
        if line not in self._owners:
            cwd, _, origin = line.rpartition("\t")
            try:
                self._owners[line] = workspace_of(self.ctx.store, cwd, origin)
            except (OSError, ValueError):  # not a path on this system
                self._owners[line] = None
        return self._owners[line]
