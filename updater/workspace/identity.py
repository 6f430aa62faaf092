"""Working out which repository a checkout is. Runs only when the cache in locating.py misses."""

import os
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from updater.errors import LearnmdError
from updater.store.database import Store
from updater.workspace import jujutsu, marks
from updater.workspace.checkout import root_of
from updater.workspace.git import git
from updater.workspace.git_version import require_git
from updater.workspace.origin import alias_of
from updater.workspace.remotes import Remotes


class Identity(NamedTuple):
    name: str  # the one that people would know it by
    names: list[str]  # its origin as written, and what that stands for; without an origin, its path
    git_dir: str = ""
    common_dir: str = ""


def identify(root: str) -> Identity:
    if common_dir := jujutsu.git_store(root):
        if not os.path.isdir(common_dir):
            raise LearnmdError(f"The Jujutsu repository of {root} is not there; run `jj status` there to see why.")
        git_dir = ""
    else:
        folders = git(root, "rev-parse", "--git-dir", "--git-common-dir").split("\n")
        if len(folders) != 2:
            require_git()
            raise LearnmdError(f"git cannot open the repository at {root}; run `git status` there to see why.")
        git_dir, common_dir = (os.path.realpath(os.path.join(root, folder)) for folder in folders)
    names = origin_names(root, common_dir) or [common_dir]
    return Identity(_best_first(names)[0], names, git_dir, common_dir)


def origin_names(root: str, common_dir: str) -> list[str]:
    remotes = Remotes(root)
    return remotes.same_as(remotes.origin, os.path.dirname(common_dir)) if remotes.origin else []


def enrol(store: Store, root: str, identity: Identity) -> int:
    """Its workspace, which takes over what this checkout learned under an earlier identity."""
    names, common_dir = identity.names, identity.common_dir
    source = _best_first(names)[0]
    workspace = _workspace_at(store, root, names[0], common_dir) or next(iter(known_as(store, names[1:])), None)
    alias = _unused_alias(store, source)
    for earlier in _earlier_workspaces(store, root, names[0], common_dir):
        if workspace is None:
            workspace = earlier
            store.run("UPDATE workspaces SET alias = ?, source = ? WHERE id = ?", alias, source, workspace)
            store.run("INSERT INTO aliases VALUES (?, ?)", alias, workspace)
        elif earlier != workspace:
            _merge(store, earlier, workspace)
    workspace = workspace or workspace_named(store, alias, source)
    _add_names(store, workspace, names)
    if len(set(known_as(store, names))) > 1:  # not now, since a run under way has read its settings
        note_naming(store, "")
    return workspace


def join(store: Store, workspace: int, names: list[str]) -> None:
    """Make one workspace of this and all that go by one of its origin's names. No name is dropped, so none splits."""
    select = "SELECT coalesce(merged_into, id) FROM workspaces WHERE id = ?"
    kept, *others = dict.fromkeys([*known_as(store, _best_first(names)), int(store.value(select, workspace))])
    for other in others:
        _merge(store, other, kept)
    _add_names(store, kept, names)


def _add_names(store: Store, workspace: int, names: list[str]) -> None:
    if names[1:]:
        aliases = list(map(alias_of, names))
        store.run_many("INSERT OR IGNORE INTO aliases VALUES (?, ?)", [(alias, workspace) for alias in aliases])
        store.run_many("INSERT OR IGNORE INTO followed VALUES (?, ?)", list(pairwise(aliases)))


def led_to(store: Store, name: str) -> str | None:
    """The id of what an ssh alias or a rewrite first made of it."""
    found: str | None = store.value("SELECT led_to FROM followed WHERE alias = ?", alias_of(name))
    return found


def note_naming(store: Store, stamp: str) -> None:
    """Known workspaces are compared again once the stamp of the user's settings is another."""
    store.run("UPDATE naming SET stamp = ?", stamp)


def known_as(store: Store, names: list[str]) -> list[int]:
    select = "SELECT coalesce(merged_into, id) FROM aliases a JOIN workspaces ON id = workspace WHERE a.alias = ?"
    return [workspace for name in names for workspace in store.column(select, alias_of(name))]


def _best_first(names: list[str]) -> list[str]:
    """For the id that people see: the host behind `work` or `github.com-work`, but not a host's mirror or address."""
    written, real = (name.partition("/")[0] for name in (names[0], names[-1]))
    return names[::-1] if real and ("." not in written or real in written) else names


def _merge(store: Store, old: int, new: int) -> None:
    """Its cards follow before any use case runs."""
    store.run(
        "UPDATE workspaces SET merged_into = iif(id = ?2, NULL, ?2) WHERE id IN (?1, ?2) OR merged_into = ?1", old, new
    )


def follow_path(store: Store, workspace: int, old: str, new: str) -> None:
    """If it is known by that path. It keeps its id, under which its settings are saved."""
    store.run("UPDATE workspaces SET source = ? WHERE id = ? AND source = ?", new, workspace, old)


def note_split(store: Store, workspace: int, former: int | None) -> None:
    """Its restrictions follow before any use case runs. None once they have."""
    store.run("UPDATE workspaces SET split_from = ? WHERE id = ?", former, workspace)


def workspace_named(store: Store, alias: str, source: str, earlier: Sequence[str] = ()) -> int:
    """Made if need be, so that any clone of its remote will find it."""
    found = store.value("SELECT workspace FROM aliases WHERE alias = ?", alias)
    if found is None:
        found = store.value("INSERT INTO workspaces (alias, source) VALUES (?, ?) RETURNING id", alias, source)
        store.run_many("INSERT OR IGNORE INTO aliases VALUES (?, ?)", [(each, found) for each in (alias, *earlier)])
    return int(found)


def dissolve(store: Store, old: int, new: int) -> None:
    """Once its cards have moved."""
    store.redirect("workspaces", old, new)
    store.run("DELETE FROM workspaces WHERE id = ?", old)


def _workspace_at(store: Store, root: str, source: str, common_dir: str) -> int | None:
    """An id made from the checkout's own path may be that of a repository that has left it, so it is not enough."""
    found: int | None = store.value(
        """SELECT coalesce(
               (SELECT workspace FROM checkouts WHERE source = ?1 AND common_dir = ?2),
               (SELECT id FROM workspaces WHERE source = ?1 AND merged_into IS NULL),
               (SELECT workspace FROM aliases WHERE alias = ?3
                    AND (?1 NOT IN (?2, ?4) OR workspace IN (SELECT workspace FROM checkouts WHERE root = ?4))))""",
        *(source, common_dir, alias_of(source), root),
    )
    return found


def _unused_alias(store: Store, source: str) -> str:
    while store.value("SELECT 1 FROM aliases WHERE alias = ?", alias_of(source)):
        source = f"/{source}"  # another hash, and the same name
    return alias_of(source)


def _earlier_workspaces(store: Store, root: str, source: str, common_dir: str) -> set[int]:
    earlier = set()
    for seen in store.rows(
        """SELECT checkouts.*, head FROM checkouts LEFT JOIN baselines ON checkout = root
           WHERE (root = ?1 OR (common_dir = ?2 AND ?2 != '')) AND source != ?3""",
        *(root, common_dir, source),
    ):
        # Another repository may have been cloned to the same path, so the history must still be there.
        same_history = bool(seen["head"]) and git(root, "cat-file", "-t", seen["head"]) == "commit"
        recognised = seen["root"] == root and bool(marks.load(seen["mark"]))  # or it would have made way
        if seen["source"] in (seen["root"], seen["common_dir"]):
            continues = recognised or (bool(common_dir) and (same_history or not seen["head"]))
        else:
            # A changed origin is a rename, unless other clones still answer to the old one.
            sql = "SELECT root FROM checkouts WHERE workspace = ? AND common_dir != ?"
            others = [
                each for each in store.column(sql, seen["workspace"], common_dir) if os.path.realpath(each) != root
            ]
            continues = (recognised or same_history) and not any(map(os.path.isdir, others))
        if continues:
            earlier.add(seen["workspace"])
    return earlier | (_plain_folders_in(store, root) if jujutsu.git_store(root) else set())


def _plain_folders_in(store: Store, root: str) -> set[int]:
    """Their workspaces. Release 0.1 took each folder of a Jujutsu checkout for one."""
    select = """SELECT root, workspace, mark FROM checkouts JOIN workspaces w ON id = workspace
                WHERE common_dir = '' AND w.source = root AND root != ?"""
    return {
        workspace
        for folder, workspace, mark in store.rows(select, root)
        if os.path.isdir(folder) and root_of(folder) == root and marks.load(mark) in ({}, marks.mark_of(folder))
    }
