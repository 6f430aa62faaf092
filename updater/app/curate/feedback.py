"""Votes from people and ratings from agents."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from updater.app.curate.lookup import find_card
from updater.app.report.stats import verdicts
from updater.cards import feedback
from updater.cards.feedback import Rating, Vote
from updater.cards.operations import refresh_snapshots
from updater.errors import LearnmdError
from updater.recall import snapshots
from updater.workspace.context import Context

# A delivery older than this belongs to some other session than the one that is rating it.
_SESSION_SECONDS = 12 * 3600

# The session that the caller names; else the caller's own, or the latest that a hook gave the card to.
_RATED_SESSION = """
    SELECT session FROM exposures WHERE card = ?1 AND workspace = ?2
      AND (session IN (?3, ?4) OR (source IN ('start', 'prompt') AND at > ?5))
    ORDER BY session = ?3 DESC, at DESC LIMIT 1"""


def vote(ctx: Context, names: Sequence[str], direction: Vote | None) -> list[dict[str, Any]]:
    """Vote on every card or none, and return their verdicts."""
    cards = [find_card(ctx, name) for name in names]
    with ctx.store.transaction():
        for card in cards:
            if card.status != "live":
                raise LearnmdError(f"Card {card.id} is not live but {card.status}; vote on a live card.")
            feedback.vote(ctx, card.id, direction)
        refresh_snapshots(ctx.store, *cards)
    return list(verdicts(ctx, [card.id for card in cards]).values())


def rate(ctx: Context, ratings: Mapping[str, Rating], named_session: str, own_session: str) -> None:
    """Record an agent's ratings of cards by id. `own_session` stands in where no hook's session fits."""
    with ctx.store.transaction():
        for card, rating in ratings.items():
            values = card, ctx.workspace, named_session, own_session, time.time() - _SESSION_SECONDS
            feedback.rate(ctx, card, ctx.store.value(_RATED_SESSION, *values) or own_session, rating)
        snapshots.refresh(ctx.store, ctx.workspace)
