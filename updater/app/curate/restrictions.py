"""A checkout that becomes another workspace, as when its origin changes, keeps what the user forbade in it."""

from updater.app.setup.config import save
from updater.workspace import autolearn, identity
from updater.workspace.config_file import load_settings
from updater.workspace.context import Context

_STRICT = {"write": ("never", "review"), "preferences": ("private",)}


def carry_over(ctx: Context, former: int) -> None:
    """A choice that was made for this workspace stays."""
    if ctx.settings.file_problem:  # nothing is learned until it is mended
        return
    select = """SELECT a.alias FROM aliases a JOIN workspaces w ON id = workspace
                WHERE id = ? ORDER BY a.alias != w.alias"""
    aliases = ctx.store.column(select, former)
    theirs = load_settings(aliases)
    chosen = {name: theirs.saved[name].strip().lower() for name in theirs.own - ctx.settings.own}
    if values := {name: text for name, text in chosen.items() if text in _STRICT.get(name, ())}:
        save(ctx, values, workspace_only=True)
    if autolearn.was_switched_off(aliases) and not autolearn.read(ctx).path:
        autolearn.set_enabled(ctx, False)
    identity.note_split(ctx.store, ctx.workspace, None)
