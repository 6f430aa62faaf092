"""Looking across workspaces."""

import os
from collections.abc import Sequence
from pathlib import Path

from updater.errors import LearnmdError
from updater.workspace.context import Context


def used_workspaces(ctx: Context) -> list[Context]:
    """This workspace, then every other that has cards or runs, each seen from its latest checkout that still exists."""
    found = {ctx.workspace: ctx}
    for workspace, root in ctx.store.rows(
        """SELECT workspace, root FROM checkouts
           WHERE workspace IN (SELECT workspace FROM runs UNION SELECT workspace FROM cards)
           ORDER BY (SELECT max(id) FROM runs WHERE checkout = root) DESC"""
    ):
        if workspace not in found and os.path.isdir(root):
            try:
                other = Context(ctx.store, root)
            except LearnmdError:  # one broken repository must not hide the rest
                continue
            found.setdefault(other.workspace, other)
    return list(found.values())


def names_of(workspaces: Sequence[Context]) -> dict[int, str]:
    """Each one's folder, with as many of the folders above as it takes to tell it from the others."""
    paths = {each.workspace: Path(each.checkout.root).parts for each in workspaces}
    names = {}
    for workspace, parts in paths.items():
        others = [theirs for other, theirs in paths.items() if other != workspace]
        depths = (n for n in range(1, len(parts)) if all(theirs[-n:] != parts[-n:] for theirs in others))
        names[workspace] = str(Path(*parts[-next(depths, len(parts)) :]))
    return names


def lost_workspaces(ctx: Context) -> list[dict[str, str]]:
    """Those that have cards but no checkout left."""
    reachable = {other.workspace for other in used_workspaces(ctx)}
    rows = ctx.store.rows("SELECT * FROM workspaces WHERE id IN (SELECT workspace FROM cards)")
    return [{"workspace": row["alias"], "source": row["source"]} for row in rows if row["id"] not in reachable]
