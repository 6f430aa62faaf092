"""From a folder to its checkout and workspace, as the store has them. A new or moved one is enrolled."""

import os

from updater.errors import LearnmdError
from updater.store.database import Store
from updater.store.home import is_utf8
from updater.workspace.checkout import Checkout, identity_stamp, is_top, main_checkout, root_of
from updater.workspace.submodules import emptied_in

_CHECKOUT = """SELECT c.*, w.alias FROM checkouts c JOIN workspaces w ON w.id = c.workspace WHERE {}"""
# In the order in which a checkout is looked for among them.
_KNOWN = """SELECT c.*, head, c.stamp = ? AS unseen FROM checkouts c LEFT JOIN baselines ON checkout = root
            ORDER BY unseen, root != ?"""
_ROW = "VALUES (?, ?, ?, ?, ?, ?, ?)"
# The stamp of a checkout that is known only as a place where sessions may have run.
_UNSEEN = "unseen"


def locate(store: Store, folder: str) -> Checkout:
    """The checkout that holds an existing folder, enrolled on first sight."""
    root = root_of(os.path.realpath(folder))
    if not is_utf8(root):
        raise LearnmdError(f"The name {root!a} is not UTF-8; rename the folder, or use a UTF-8 locale.")
    checkout = known_checkout(store, root)
    if checkout is None or not checkout.is_current() or not checkout.mark or checkout.was_made_again():
        _enrol(store, root)
        checkout = known_checkout(store, root)
    assert checkout
    return checkout


def _enrol(store: Store, root: str) -> None:
    from contextlib import suppress

    from updater.workspace import identity, joining, marks, moves, occupants

    found = identity.identify(root) if is_top(root) else identity.Identity(root, [root])
    found = found._replace(names=joining.names_to_enrol(store, found.names))
    source, git_dir, common_dir = found.names[0], found.git_dir, found.common_dir
    if git_dir != common_dir and (main := main_checkout(common_dir)) not in (common_dir, root):
        with suppress(LearnmdError):  # the main working tree shows whether the repository has moved
            locate(store, main)
    now, mark = identity_stamp(root, common_dir), marks.mark_of(root)
    with store.transaction():
        earlier = moves.last_seen_at(store.rows(_KNOWN, _UNSEEN, root), root, source, now, mark)
        other, moved = known_checkout(store, root), None
        if other and earlier != root:
            _make_way(store, other)
        if earlier and (moved := known_checkout(store, earlier)):
            if moved.root != root:
                occupants.leave(store, moved.root, root, was_copied=not marks.is_same(marks.load(moved.mark), mark))
            _move(store, moved, root, common_dir)
        workspace = identity.enrol(store, root, found)
        has_stayed = bool(other and marks.is_same(marks.load(other.mark), mark))
        occupants.arrive(store, root, workspace, has_stayed)
        former = moved or (other if other and marks.is_same_folder(marks.load(other.mark), mark) else None)
        if former and former.workspace != workspace:
            identity.note_split(store, workspace, former.workspace)
        values = root, workspace, source, git_dir, common_dir, now, marks.dump(mark)
        store.run(f"INSERT OR REPLACE INTO checkouts {_ROW}", *values)


def _make_way(store: Store, checkout: Checkout) -> None:
    """Another has taken its folder. It may turn up elsewhere, so what we know of it waits under an unused path."""
    if checkout.stamp != _UNSEEN:
        aside = f"{checkout.root} (replaced {os.urandom(4).hex()})"
        is_main = checkout.common_dir and (
            checkout.git_dir == checkout.common_dir or main_checkout(checkout.common_dir) == checkout.root
        )
        _move(store, checkout, aside, os.path.join(aside, ".git") if is_main else checkout.common_dir)
    store.run("DELETE FROM checkouts WHERE root = ?", checkout.root)


def _move(store: Store, old: Checkout, root: str, common_dir: str) -> None:
    """A trigger moves the rows of other tables. The old root stays known, for the sessions recorded under it."""
    from updater.workspace.identity import follow_path

    if root != old.root:
        store.run("UPDATE checkouts SET root = ? WHERE root = ?", root, old.root)
        mark = old.mark if old.common_dir else ""  # if a copy was taken for it, the repository may yet come back
        values = old.root, old.workspace, old.source, old.git_dir, old.common_dir, _UNSEEN, mark
        store.run(f"INSERT INTO checkouts {_ROW}", *values)
    before, after = (old.common_dir, common_dir) if old.common_dir else (old.root, root)
    if after and before != after:
        follow_path(store, old.workspace, before, after)
        store.run(
            """UPDATE checkouts SET source = iif(source = ?2, ?3, source), stamp = iif(stamp = ?4, stamp, ''),
                   git_dir = replace(git_dir, ?2, ?3), common_dir = replace(common_dir, ?2, ?3)
               WHERE workspace = ?1 AND iif(common_dir = '', source, common_dir) = ?2""",
            *(old.workspace, before, after, _UNSEEN),
        )


def known_checkout(store: Store, root: str) -> Checkout | None:
    """As it was last seen. It may be gone."""
    row = store.row(_CHECKOUT.format("c.root = ?"), root)
    return None if row is None else Checkout(dict(row))


def former_roots(store: Store) -> list[tuple[str, str]]:
    """Each moved checkout's root with one that it had. A sibling worktree leaves such a row too, but without a mark."""
    select = """SELECT now.root, old.root FROM checkouts old JOIN checkouts now USING (workspace, git_dir)
                WHERE old.stamp = ?1 AND now.stamp != ?1 AND (old.mark != '' OR git_dir = '')"""
    return [(root, former) for root, former in store.rows(select, _UNSEEN)]


def checkout_named(store: Store, alias: str) -> Checkout | None:
    """Any checkout of the workspace that has or had this id."""
    row = store.row(_CHECKOUT.format("w.id = (SELECT workspace FROM aliases WHERE alias = ?)"), alias)
    return None if row is None else Checkout(dict(row))


def workspace_of(store: Store, cwd: str, origin: str = "") -> int | None:
    """The workspace of a folder that an agent recorded, which may be gone by now.

    `origin` is the remote that the agent recorded beside it, if any.
    """
    if origin:
        from updater.workspace.identity import known_as
        from updater.workspace.origin import canonical_origin
        from updater.workspace.remotes import recorded_names

        written = canonical_origin(origin, cwd)
        if known := known_as(store, [written]) or known_as(store, recorded_names(written)):
            return known[0]
    if not os.path.isabs(cwd):
        return None
    cwd = folder = os.path.realpath(cwd)
    while not os.path.isdir(folder) or emptied_in(folder):
        if (gone := known_checkout(store, folder)) and (gone.common_dir or folder == cwd):
            return gone.workspace
        if folder == (folder := os.path.dirname(folder)):
            return None
    try:
        root = root_of(folder)
        if not is_top(root):  # a plain folder is a workspace only once learnmd has run in it
            return plain.workspace if (plain := known_checkout(store, cwd)) else None
        return locate(store, root).workspace
    except LearnmdError:  # somebody else's broken repository is not this run's problem
        return None


def remember_worktrees(store: Store, checkout: Checkout) -> None:
    """Record the checkout's sibling worktrees, so that their transcripts still count after they are deleted."""
    if not checkout.git_dir or not os.path.isdir(os.path.join(checkout.common_dir, "worktrees")):
        return
    from updater.workspace.git import git

    for line in git(checkout.root, "worktree", "list", "--porcelain").split("\n"):
        if line.startswith("worktree ") and is_utf8(line):
            root = os.path.realpath(line.removeprefix("worktree "))
            values = root, checkout.workspace, checkout.source, checkout.common_dir, checkout.common_dir, _UNSEEN, ""
            store.run(f"INSERT OR IGNORE INTO checkouts {_ROW}", *values)
