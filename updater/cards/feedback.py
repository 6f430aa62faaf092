"""Recording what became of a card, and judging it by that. The weights are in recall/usefulness.py."""

import time
from typing import Literal

from updater.recall.exposures import AS_FILLER
from updater.recall.usefulness import Usefulness
from updater.workspace.context import Context

Rating = Literal["cited", "shaped", "ignored", "misled", "overlooked"]
Vote = Literal["up", "down"]
Verdict = Literal["helpful", "noisy", "expensive", "uncertain"]

VERDICTS: tuple[Verdict, ...] = ("helpful", "noisy", "expensive", "uncertain")
COST_DAYS = 7
# Some sixty deliveries of a typical bullet.
EXPENSIVE_TOKENS = 2000
# A verdict takes more than one reused phrase, which may be chance.
_CONVINCING = 0.5
# The prompt hook and the transcript stamp one prompt a moment apart, and some transcripts only to the minute.
SAME_PROMPT_SECONDS = 60

_INSERT = "INSERT OR {} INTO feedback SELECT id, ?, ?, ?, ?, ? FROM cards WHERE id = ? AND status = 'live'"


def credit(ctx: Context, card: str, session: str, at: float) -> None:
    """Once a session, however often its transcript is read."""
    ctx.store.run(_INSERT.format("IGNORE"), session, "reuse", "reused", ctx.workspace, at, card)


def rate(ctx: Context, card: str, session: str, rating: Rating) -> None:
    """A session's last word on a card stands. That a filler had no bearing on the work says nothing against it."""
    as_filler = f"SELECT 1 FROM exposures x JOIN cards ON id = card WHERE session = ? AND card = ? AND {AS_FILLER}"
    if rating == "ignored" and ctx.store.value(as_filler, session, card):
        ctx.store.run("DELETE FROM feedback WHERE card = ? AND session = ? AND channel = 'rating'", card, session)
        return
    ctx.store.run(_INSERT.format("REPLACE"), session, "rating", rating, ctx.workspace, time.time(), card)


def vote_on(ctx: Context, card: str) -> Vote | None:
    direction: Vote | None = ctx.store.value("SELECT signal FROM feedback WHERE card = ? AND channel = 'vote'", card)
    return direction


def vote(ctx: Context, card: str, direction: Vote | None) -> None:
    """A person has one vote on a card, so that `up` takes back `down`. None takes back either."""
    if direction is None:
        ctx.store.run("DELETE FROM feedback WHERE card = ? AND channel = 'vote'", card)
        return
    ctx.store.run(_INSERT.format("REPLACE"), "", "vote", direction, ctx.workspace, time.time(), card)


def verdict(usefulness: Usefulness, recent_tokens: int) -> Verdict:
    if abs(score := usefulness.score) > _CONVINCING:
        return "helpful" if score > 0 else "noisy"
    # Most cards go to every session, so tokens alone would only show that the workspace is busy.
    return "expensive" if recent_tokens >= EXPENSIVE_TOKENS and "ignored" in usefulness.counts else "uncertain"
