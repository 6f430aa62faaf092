"""Links: the folders whose sessions the user has given to a workspace, or taken from it."""

import os
from typing import NamedTuple

from updater.store.database import Store
from updater.store.home import is_within


class Link(NamedTuple):
    path: str  # real and absolute; it need not exist
    belongs: bool


def is_too_wide(link: Link) -> bool:
    """Every project's sessions lie under the home folder."""
    home = os.path.realpath(os.path.expanduser("~"))
    return link.path == os.path.dirname(link.path) or (link.belongs and is_within(home, link.path))


def of(store: Store, workspace: int) -> list[Link]:
    rows = store.rows("SELECT path, belongs FROM links WHERE workspace = ? ORDER BY path", workspace)
    return [Link(path, bool(belongs)) for path, belongs in rows]


def owners(store: Store, workspace: int) -> dict[str, int | None]:
    """The links that bear on a workspace: each path with its owner, which is None if it was only unlinked."""
    unlinked = dict.fromkeys(link.path for link in of(store, workspace))
    return unlinked | dict(map(tuple, store.rows("SELECT path, workspace FROM links WHERE belongs")))


def put(store: Store, workspace: int, link: Link) -> None:
    """A folder is linked to one workspace at most."""
    if link.belongs:
        store.run("DELETE FROM links WHERE path = ? AND belongs", link.path)
    store.run("INSERT OR REPLACE INTO links VALUES (?, ?, ?)", workspace, *link)


def remove(store: Store, workspace: int, path: str) -> None:
    store.run("DELETE FROM links WHERE workspace = ? AND path = ?", workspace, path)


def restore(store: Store, workspace: int, link: Link) -> None:
    """What has been said of the folder on this machine stays."""
    if os.path.isabs(link.path) and not is_too_wide(link) and link.path not in owners(store, workspace):
        put(store, workspace, link)


def forget(store: Store, workspace: int) -> None:
    """Unlinked folders stay so, or forgetting would let their sessions in."""
    store.run("DELETE FROM links WHERE workspace = ? AND belongs", workspace)
