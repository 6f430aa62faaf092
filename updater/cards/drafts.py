"""Drafts: the cards that patterns made of turns which a model has yet to see."""

from collections.abc import Collection

from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import Actor, Change, apply, taken_over
from updater.store.database import Store
from updater.workspace.context import Context

_OPEN = "workspace = ? AND draft AND NOT confirmed AND status IN ('live', 'candidate')"


def turns_of(ctx: Context, turns: Collection[str]) -> list[tuple[str, str]]:
    """Each draft of one of these turns, with that turn."""
    rows = ctx.store.rows(f"SELECT card, turn FROM evidence JOIN cards ON id = card WHERE {_OPEN}", ctx.workspace)
    return [(card, turn) for card, turn in rows if turn in turns]


def drop_passed_over(ctx: Context, actor: Actor) -> None:
    """Retire the drafts whose turns have all left the queue. What one of them had replaced may be another."""
    unmined = """SELECT 1 FROM evidence JOIN excerpts ON excerpts.id = turn AND excerpts.workspace = cards.workspace
                 WHERE card = cards.id AND state != 'done'"""
    while cards := queries.select(ctx.store, f"{_OPEN} AND NOT EXISTS ({unmined})", ctx.workspace):
        for card in cards:
            dropped = Change(card.id, {"status": "retired", "reason": "passed_over", "replaces": ""}, "dropped")
            apply(ctx.store, [dropped, *reinstatement(ctx.store, card)], actor)


def reinstatement(store: Store, draft: Card) -> list[Change]:
    """Brings back what a draft replaced in a run without a model."""
    replaced = queries.select(store, "status = 'retired' AND reason = 'replaced' AND reason_detail = ?", draft.id)
    return [Change(card.id, {"status": "live", "reason": "", **taken_over(card)}, "restored") for card in replaced]
