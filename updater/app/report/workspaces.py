"""Looking across workspaces."""

import os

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


def lost_workspaces(ctx: Context) -> list[dict[str, str]]:
    """Those that have cards but no checkout left."""
    reachable = {other.workspace for other in used_workspaces(ctx)}
    rows = ctx.store.rows("SELECT * FROM workspaces WHERE id IN (SELECT workspace FROM cards)")
    return [{"workspace": row["alias"], "source": row["source"]} for row in rows if row["id"] not in reachable]
