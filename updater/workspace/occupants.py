"""Noticing that another repository has taken a folder over."""

import os
import time
from typing import NamedTuple

from updater.store.database import Store
from updater.workspace.marks import birth


class Takeover(NamedTuple):
    former: int  # the workspace that had the folder
    at: float


def record(store: Store, root: str, workspace: int) -> None:
    """Call it whenever a checkout is enrolled."""
    born, last = birth(root), store.row("SELECT * FROM occupants WHERE root = ?", root)
    former, taken_at = (last["former"], last["taken_at"]) if last else (None, 0)
    # The same files under a new origin are the same repository.
    if last and last["workspace"] != workspace and not (born and born == last["born"]):
        # One that was made while the last was still here has been moved in, at the latest when its folder last changed.
        former, taken_at = last["workspace"], born if born > last["seen_at"] else os.path.getctime(root)
    values = root, workspace, born, time.time(), former, taken_at
    store.run("INSERT OR REPLACE INTO occupants VALUES (?, ?, ?, ?, ?, ?)", *values)


def takeover(store: Store, root: str) -> Takeover | None:
    """None if learnmd saw no other workspace in that folder before."""
    select = """SELECT former, taken_at FROM occupants JOIN workspaces ON id = former
                WHERE root = ? AND coalesce(merged_into, former) != workspace"""
    row = store.row(select, root)
    return Takeover(*row) if row else None
