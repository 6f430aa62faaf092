"""Drafts: the cards that patterns made of turns which a model has yet to see."""

from collections.abc import Collection

from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import Actor, Change, apply
from updater.store.database import Store
from updater.workspace.context import Context

_OPEN = "workspace = ? AND draft AND NOT confirmed AND status IN ('live', 'candidate')"


def evidence_in(ctx: Context, turns: Collection[str]) -> list[tuple[str, str, str]]:
    """The card, turn and quote of each draft of these turns."""
    select = f"SELECT card, turn, quote FROM evidence JOIN cards ON id = card WHERE {_OPEN}"
    rows = ctx.store.rows(select, ctx.workspace)
    return [(card, turn, quote) for card, turn, quote in rows if turn in turns]


def drop_passed_over(ctx: Context, actor: Actor) -> None:
    """Retire the drafts whose turns have all been mined."""
    unmined = """SELECT 1 FROM evidence JOIN excerpts ON excerpts.id = turn AND excerpts.workspace = cards.workspace
                 WHERE card = cards.id AND state != 'done'"""
    for card in queries.select(ctx.store, f"{_OPEN} AND NOT EXISTS ({unmined})", ctx.workspace):
        dropped = Change(card.id, {"status": "retired", "reason": "passed_over", "replaces": ""}, "dropped")
        apply(ctx.store, [dropped, *reinstatement(ctx.store, card)], actor)


def reinstatement(store: Store, draft: Card) -> list[Change]:
    """Brings back what a draft replaced in a run without a model."""
    replaced = queries.select(store, "status = 'retired' AND reason = 'replaced' AND reason_detail = ?", draft.id)
    return [
        # We never write an adopted bullet, so it comes back as the user's.
        Change(card.id, {"status": "live", "reason": "", "origin": origin}, "restored")
        for card in replaced
        if (origin := "user" if card.origin == "adopted" else card.origin)
    ]
