"""Which recorded folders belong to a workspace: by the user's links, else by git, else by a proven claim."""

import math
import os
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from updater.store.home import folders_up, is_within
from updater.transcripts import claims, earlier, links
from updater.workspace import occupants
from updater.workspace.checkout import main_checkout
from updater.workspace.context import Context
from updater.workspace.exclusion import Exclusion
from updater.workspace.locating import known_checkout, workspace_of
from updater.workspace.presence import is_lost, is_stranded


class Place(NamedTuple):
    root: str  # the top of the checkout, spelled as the agent spelled it
    cwd: str  # relative to it; empty at the top


def folder_line(cwd: str, origin: str) -> str:
    """A folder as the index keeps it."""
    return f"{cwd}\t{origin}"


def split_line(line: str) -> tuple[str, str]:
    """The folder and the origin of a `folder_line`."""
    cwd, _, origin = line.rpartition("\t")
    return cwd, origin


class Membership:
    """Answers are kept for one scan only, since a folder's identity may be learned later.

    `name` is that of a transcript. Claims are on sessions, since a lost folder may have held several projects.
    """

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self._exclusion = Exclusion.of(ctx)
        self._links = links.owners(ctx.store, ctx.workspace)
        self._owners: dict[str, int | None] = {}
        self._lost: dict[str, bool] = {}
        self._stays: dict[str, list[occupants.Stay]] = {}
        self._linked: dict[str, str] = {}
        self._owned: dict[str, bool] = {}
        self._simply_ours: set[str] = set()  # whichever session it is, since the folder has never changed hands
        self._places: dict[tuple[str, str, str], Place] = {}
        self._around: dict[str, list[str]] = {}
        self.load_verdicts()

    def load_verdicts(self) -> None:
        self._left_out = defaultdict(list)
        for name, root in earlier.left_out(self.ctx.store, self.ctx.workspace):
            self._left_out[name].append(os.path.realpath(root))
        self._claims = defaultdict(list)
        for claim in claims.of(self.ctx.store, self.ctx.workspace):
            if claim.strength == claims.Strength.PROVEN:
                self._claims[claim.name].append(claim)

    def holds_any(self, name: str, folders: str) -> bool:
        """Whether any of these folder lines is the workspace's and may be read."""
        if folders in self._simply_ours and name not in self._left_out:
            return True
        lines = folders.split("\n")
        held = any(self._holds_line(name, line) for line in lines)
        if any(self._owned.get(line) and not self._stays_at(split_line(line)[0]) for line in lines):
            self._simply_ours.add(folders)
        return held

    def holds(self, name: str, cwd: str, origin: str, home: str) -> bool:
        """Whether a session that began in `home` is still in the workspace when it works in `cwd`."""
        line = folder_line(cwd, origin)
        if self.holds_any(name, line):
            return True
        # Outside git, only the session says that a subfolder is part of the project.
        inside = self._owner(line) is None and is_within(cwd, home) and self._link(cwd) == self._link(home)
        return inside and self._holds_line(name, folder_line(home, "")) and not self.excludes(line)

    def excludes(self, line: str) -> bool:
        return self._exclusion.covers(*split_line(line))

    def had_excluded_occupant(self, name: str, cwd: str) -> bool:
        """Whether the session ran while its folder held another repository, which `exclude` covers."""
        others = (stay.source for stay in self.stays_during(name, cwd) if stay.workspace != self.ctx.workspace)
        covers = self._exclusion.covers
        return any(covers(source) if os.path.isabs(source) else covers("", f"ssh://{source}") for source in others)

    def stays_during(self, name: str, cwd: str) -> list[occupants.Stay]:
        """Who had the folder while the session ran. Empty also if it has never changed hands."""
        return occupants.during(self.ctx.store, stays, name) if (stays := self._stays_at(cwd)) else []

    def around(self, cwd: str) -> list[str]:
        """The real folders that a recorded one is, or was, in."""
        if cwd not in self._around:
            self._around[cwd] = folders_up(cwd) and folders_up(os.path.realpath(cwd))
        return self._around[cwd]

    def is_lost(self, folder: str) -> bool:
        """Whether a folder is gone, and git does not say whose it was."""
        if folder not in self._lost:
            self._lost[folder] = self._owner(folder_line(folder, "")) is None and is_lost(folder)
        return self._lost[folder]

    def is_open(self, folder: str) -> bool:
        """Whether it is for evidence to say whose a folder was."""
        return self.is_lost(folder) and not self._link(folder) and not self.excludes(folder_line(folder, ""))

    def is_placed(self, line: str) -> bool:
        """Whether git says whose a folder line is."""
        return self._owner(line) is not None

    def place(self, name: str, cwd: str, home: str) -> Place:
        """The folder's checkout; for one that was never seen, the folder in which the session began."""
        key = self._claimed_top(name, cwd), cwd, home
        if key not in self._places:
            self._places[key] = _place(key[0] or self._top(cwd, home if is_within(cwd, home) else cwd), cwd)
        return self._places[key]

    def _top(self, cwd: str, start: str) -> str:
        for folder in folders_up(cwd):
            if known_checkout(self.ctx.store, os.path.realpath(folder)):
                return folder
        # A link may name a checkout or a folder full of them, so the checkout's own folders say where the top was.
        link = self._link(cwd)
        under = [folder for folder in folders_up(cwd) if link and is_within(os.path.realpath(folder), link)]
        fitting = [top for top in under if is_within(start, top) and os.path.isdir(self._here(_place(top, start)))]
        return fitting[-1] if fitting else start

    def _here(self, place: Place) -> str:
        return os.path.join(self.ctx.checkout.root, place.cwd)

    def _holds_line(self, name: str, line: str) -> bool:
        cwd = split_line(line)[0]
        if any(root in self.around(cwd) for root in self._left_out.get(name, ())):
            return False
        if line not in self._owned:
            self._owned[line] = self._owns(line)
        held = (
            self._owned[line] or self._was_ours(name, line) or (name in self._claims and self._has_claimed(name, line))
        )
        return held and not self.had_excluded_occupant(name, cwd)

    def _owns(self, line: str) -> bool:
        """Whether it is ours now. Which of its sessions are from before that is for `earlier` to say."""
        cwd, origin = split_line(line)
        owner = self._owner(line)
        if link := self._link(cwd):
            return self._links[link] == self.ctx.workspace and self._may_read(line, self._top(cwd, cwd))
        if owner != self.ctx.workspace:
            return False
        stays = [] if self._is_our_origin(origin) else self._stays_at(cwd)
        has_left = bool(stays) and all(stay.until < math.inf for stay in stays)
        return not has_left and self._may_read(line, self._top(cwd, cwd))

    def _was_ours(self, name: str, line: str) -> bool:
        """Whether the session ran while this workspace, and no other, had a folder that it has left since."""
        cwd, origin = split_line(line)
        if (origin and self._owner(line) != self.ctx.workspace) or self._link(cwd):
            return False
        had_it = {stay.workspace for stay in self.stays_during(name, cwd)}
        return had_it == {self.ctx.workspace} and self._may_read(line, self._top(cwd, cwd))

    def _is_our_origin(self, origin: str) -> bool:
        return bool(origin) and self._owner(folder_line("", origin)) == self.ctx.workspace

    def _stays_at(self, cwd: str) -> list[occupants.Stay]:
        """Of the checkout around a folder; none if it has never changed hands."""
        if cwd not in self._stays:
            self._owner(folder_line(cwd, ""))  # which enrols its repository
            stays = occupants.stays(self.ctx.store, os.path.realpath(self._top(cwd, cwd))) if self.around(cwd) else []
            self._stays[cwd] = stays if any(stay.until < math.inf for stay in stays) else []
        return self._stays[cwd]

    def _has_claimed(self, name: str, line: str) -> bool:
        cwd = split_line(line)[0]
        top = self._claimed_top(name, cwd)
        if not (top and self.is_open(cwd)) or self.is_placed(line):
            return False
        # It may have been a worktree of any of the workspace's clones.
        places = (os.path.join(clone, _place(top, cwd).cwd) for clone in self._clones)
        return self._may_read(line, top) and not any(map(self._exclusion.covers, places))

    @cached_property
    def _clones(self) -> list[str]:
        select = "SELECT DISTINCT common_dir FROM checkouts WHERE workspace = ? AND common_dir != ''"
        return list(map(main_checkout, self.ctx.store.column(select, self.ctx.workspace)))

    def _may_read(self, line: str, top: str) -> bool:
        """What is excluded in this checkout is so in the others too."""
        here = self._here(_place(top, split_line(line)[0]))
        return not (self.excludes(line) or self._exclusion.covers(here))

    def _claimed_top(self, name: str, cwd: str) -> str:
        return next((claim.top for claim in self._claims.get(name, ()) if is_within(cwd, claim.folder)), "")

    def _link(self, cwd: str) -> str:
        """The link that decides about a folder, if any. The longest wins, and a repository counts as one."""
        if not self._links:
            return ""
        if cwd not in self._linked:
            self._owner(folder_line(cwd, ""))  # which enrols its repository
            self._linked[cwd] = next((self._nearest_link(os.path.realpath(each)) for each in folders_up(cwd)), "")
        return self._linked[cwd]

    def _nearest_link(self, cwd: str) -> str:
        path = next((folder for folder in folders_up(cwd) if folder in self._links), "")
        for folder in folders_up(cwd) if path else ():
            checkout = known_checkout(self.ctx.store, folder)
            # A repository that has since been put at a linked path is its own.
            if checkout and checkout.common_dir and (folder != path or (self._links[path] and os.path.isdir(path))):
                return ""
            if folder == path:
                break
        return path

    def _owner(self, line: str) -> int | None:
        if line not in self._owners:
            cwd, origin = split_line(line)
            try:
                owner = workspace_of(self.ctx.store, cwd, origin)
            except (OSError, ValueError):  # not a path on this system
                owner = None
            if owner and owner != self.ctx.workspace and not origin and is_stranded(self.ctx.store, owner):
                owner = None
            self._owners[line] = owner
        return self._owners[line]


def _place(root: str, cwd: str) -> Place:
    return Place(root, cwd[len(root) :].replace(os.sep, "/").strip("/"))
