"""The extra turn in which an agent rates the cards that it was given."""

from __future__ import annotations

import time

from updater.recall.exposures import AS_FILLER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.workspace.context import Context

RATINGS = {
    "cited": "you quoted or named it",
    "shaped": "it changed what you did",
    "ignored": "it had no bearing on the work",
    "misled": "it was wrong, or led you astray",
    "overlooked": "it applied, but you missed it",
}
MOST_CARDS = 20
_REMINDER_LENGTH = 100

# Cards that a prompt drew come first: theirs is the rank that a rating moves.
_UNASKED = f"""
    SELECT id, text, {AS_FILLER} AS filler FROM exposures x JOIN cards ON id = card
    WHERE session = ?1 AND x.workspace = ?2 AND status = 'live'
      AND NOT EXISTS (SELECT 1 FROM rating_requests WHERE card = id AND session = ?1)
      AND NOT EXISTS (SELECT 1 FROM feedback WHERE card = id AND session = ?1 AND channel = 'rating')
    ORDER BY filler, x.source = 'start', at DESC, id"""


def rating_request(ctx: Context, session_id: str) -> str:
    """What to ask of the session, or nothing. No card is asked about twice, so a Stop hook cannot loop."""
    store = ctx.store
    # Most stops have nothing to ask, and should not wait for the write lock. Fillers alone are not worth a turn.
    if not (ctx.settings.ratings and (first := store.row(_UNASKED, session_id, ctx.workspace))) or first["filler"]:
        return ""
    with store.transaction():
        cards = store.rows(_UNASKED, session_id, ctx.workspace)
        asked = [(card["id"], session_id, time.time()) for card in cards]
        store.run_many("INSERT INTO rating_requests VALUES (?, ?, ?)", asked)
    if not cards:
        return ""
    lines = (
        "<learnmd>",
        f'Call the learnmd tool rate_cards once, with session "{_inert(session_id)}" and a rating for each card below.',
        *(f"{name}: {meaning}" for name, meaning in RATINGS.items()),
        "",
        *(f"- {card['id']}: {_inert(card['text'])}" for card in cards[:MOST_CARDS]),
        "",
        "Do nothing else, and do not repeat the cards. If you lack that tool, just stop.",
        "</learnmd>",
    )
    return "\n".join(lines)


def _inert(text: str) -> str:
    """One short line that cannot close the block around it."""
    line = " ".join(text.split()).replace("<", "‹")
    return line if len(line) <= _REMINDER_LENGTH else f"{line[:_REMINDER_LENGTH]}…"
