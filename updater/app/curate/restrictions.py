"""A checkout that becomes another workspace, by a new origin or a join, keeps what the user forbade in it."""

from updater.app.setup.config import save
from updater.store.database import Store
from updater.workspace import autolearn, identity
from updater.workspace.config_file import load_settings
from updater.workspace.context import Context
from updater.workspace.locating import checkout_named

# The strictest first.
_STRICT = {"write": ("never", "review"), "preferences": ("private",), "backend": ("none", "local")}
_ROUTE = ("backend", "base_url", "key_file")


def ids_of(store: Store, workspace: int) -> list[str]:
    select = """SELECT a.alias FROM aliases a JOIN workspaces w ON id = workspace
                WHERE id = ? ORDER BY a.alias != w.alias"""
    return store.column(select, workspace)


def carry_over(ctx: Context, former: int) -> None:
    """A choice that was made for this workspace stays."""
    if ctx.settings.file_problem:  # nothing is learned until it is mended
        return
    aliases = ids_of(ctx.store, former)
    theirs = load_settings(aliases)
    chosen = {name: theirs.saved[name].strip().lower() for name in theirs.own - ctx.settings.own}
    if values := {name: text for name, text in chosen.items() if text in _STRICT.get(name, ())}:
        save(ctx, values, workspace_only=True)
    if autolearn.was_switched_off(aliases) and not autolearn.read(ctx).path:
        autolearn.set_enabled(ctx, False)
    identity.note_split(ctx.store, ctx.workspace, None)


def keep_stricter(store: Store, *sides: list[str]) -> None:
    """For workspaces that have just become one, each by the ids that it had."""
    if store.is_scratch or not (checkout := checkout_named(store, sides[0][0])):
        return
    ctx, before = Context(store, checkout.root, checkout), [load_settings(ids) for ids in sides]
    had = {name: {each.saved.get(name, "").strip().lower() for each in before} for name in _STRICT}
    routes = {tuple(map(each.saved.get, _ROUTE)) for each in before if each.own.intersection(_ROUTE)}
    if len(routes) > 1:  # neither's text may go to the other's server
        had["backend"].add("local")
    strictest = {name: text for name, texts in _STRICT.items() for text in reversed(texts) if text in had[name]}
    if values := {name: text for name, text in strictest.items() if ctx.settings.saved.get(name) != text}:
        save(ctx, values, workspace_only=True)
    if any(map(autolearn.was_switched_off, sides)) and autolearn.read(ctx).enabled:
        autolearn.set_enabled(ctx, False)
