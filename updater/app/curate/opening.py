"""What every front does first: find the workspace, and bring the store up to date with what was left for it."""

from collections.abc import Callable
from contextlib import suppress

from updater.safety import SCREENED_WITH, SCREENS_VERSION
from updater.store.database import Store
from updater.workspace import journal, notices
from updater.workspace.context import Context
from updater.workspace.naming import naming_stamp

_TOLD = "told of joined origins"


def open_context(store: Store, cwd: str, tell: Callable[[str], None] = lambda _: None) -> Context:
    """`tell` is for a front that has a person before it. The next hook says the same."""
    ctx = Context(store, cwd)
    if finish_merges(store) | _join_clones(ctx):
        ctx = Context(store, cwd)  # its workspace and settings may be others now
    if store.value("SELECT 1 FROM followed"):
        store.if_idle(lambda: _tell_of_join(ctx, tell))
    if former := store.value("SELECT nullif(split_from, id) FROM workspaces WHERE id = ?", ctx.workspace):
        from updater.app.curate.restrictions import carry_over

        carry_over(ctx, former)
    if ctx.state(SCREENED_WITH) != SCREENS_VERSION:
        from updater.app.curate.rescreen import rescreen

        if news := rescreen(ctx):
            notices.post(ctx.checkout, news)
            tell(news)
    if journal.files():
        from updater.app.learn import hook_journal

        store.if_idle(lambda: hook_journal.take_in(store))
    return ctx


def finish_merges(store: Store) -> bool:
    """Where two workspaces have turned out to be one, hand over what the earlier one holds. False if none have."""
    old = None
    while merge := store.row("SELECT id, merged_into FROM workspaces WHERE merged_into IS NOT NULL"):
        from updater.app.curate import restrictions, twins
        from updater.cards.operations import UPKEEP, Change, apply
        from updater.recall import snapshots
        from updater.workspace import identity

        old, new = merge
        with store.transaction():
            sides = restrictions.ids_of(store, new), restrictions.ids_of(store, old)
            twins.fold(store, old, new)
            cards = store.column("SELECT id FROM cards WHERE workspace = ?", old)
            apply(store, [Change(card, {"workspace": new}, action="") for card in cards], UPKEEP)
            identity.dissolve(store, old, new)
            restrictions.keep_stricter(store, *sides)
            snapshots.refresh(store, None)
    return old is not None


def _join_clones(ctx: Context) -> bool:
    """After an upgrade, or a change of the user's settings, known workspaces may be one. False if it did not look."""
    store, stamp = ctx.store, f"{naming_stamp()} {ctx.settings.saved.get('exclude')!r}"
    if ctx.settings.problem or store.value("SELECT stamp FROM naming") == stamp:
        return False
    from updater.workspace import identity, joining
    from updater.workspace.exclusion import Exclusion

    clones, exclusion = joining.present_clones(store), Exclusion.of(ctx)

    def join() -> None:
        with suppress(OSError), store.transaction():  # they stay apart if a restriction cannot be saved
            for root, names in clones.items():
                workspace = store.value("SELECT workspace FROM checkouts WHERE root = ?", root)
                names = joining.steady_names(store, names)
                if workspace and names[1:] and not any(map(exclusion.covers, joining.clones_called(store, names))):
                    identity.join(store, workspace, names)
            identity.note_naming(store, stamp)
            finish_merges(store)

    store.if_idle(join)
    return True


def _tell_of_join(ctx: Context, tell: Callable[[str], None]) -> None:
    from updater.workspace import joining

    if (origins := " and ".join(joining.joined_origins(ctx.store, ctx.workspace))) and ctx.state(_TOLD) != origins:
        news = (
            f"By your ssh and git settings, {origins} are one repository, so they share their cards and the stricter "
            'of their settings. If they are not, see "After a wrong join" in the docs.'
        )
        notices.post_once(ctx, _TOLD, news, origins)
        tell(news)
