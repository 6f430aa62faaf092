"""What every front does first: find the workspace, and bring the store up to date with what was left for it."""

from collections.abc import Callable

from updater.safety import SCREENED_WITH, SCREENS_VERSION
from updater.store.database import Store
from updater.workspace import journal, notices
from updater.workspace.context import Context


def open_context(store: Store, cwd: str, tell: Callable[[str], None] = lambda _: None) -> Context:
    """`tell` is for a front that has a person before it. The next hook says the same."""
    ctx = Context(store, cwd)
    finish_merges(store)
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


def finish_merges(store: Store) -> None:
    """Where two workspaces have turned out to be one, hand over what the earlier one holds."""
    while merge := store.row("SELECT id, merged_into FROM workspaces WHERE merged_into IS NOT NULL"):
        from updater.app.curate import twins
        from updater.cards.operations import UPKEEP, Change, apply
        from updater.recall import snapshots
        from updater.workspace import identity

        old, new = merge
        with store.transaction():
            twins.fold(store, old, new)
            cards = store.column("SELECT id FROM cards WHERE workspace = ?", old)
            apply(store, [Change(card, {"workspace": new}, action="") for card in cards], UPKEEP)
            identity.dissolve(store, old, new)
            snapshots.refresh(store, None)
