"""What the product is for: the rules that the user had to say more than once, and whether that has stopped."""

from bisect import bisect_right
from typing import Any

from updater.app.curate.lookup import iso
from updater.recall.scope import IN_VIEW
from updater.transcripts.queue import backlog
from updater.workspace.context import Context

# When each session first said each card. An imported file is no session, and a pattern's quote counts only for a draft.
# Of a bullet that was there before learnmd, nothing says which earlier sessions already had it.
_SAID = f"""SELECT card, min(at) AS at FROM evidence JOIN cards ON id = card
            WHERE {IN_VIEW} AND (status = 'live' OR status = 'candidate') AND session NOT GLOB 'imported:*'
                AND (doubt != 'draft' OR draft) AND (origin != 'adopted' OR at > created_at)
            GROUP BY card, session"""
_REPEATED = f"""
    SELECT id, text, status, count(*) AS sessions, count(*) FILTER (WHERE said.at > learned_at) AS since, learned_at
    FROM ({_SAID}) said JOIN (
        SELECT id, text, status, iif(status = 'live', coalesce((
            SELECT min(at) FROM events WHERE card = cards.id AND json_extract(after, '$.status') = 'live'
        ), created_at), NULL) AS learned_at FROM cards
    ) ON id = said.card
    GROUP BY id HAVING sessions > 1 OR since ORDER BY sessions DESC, since DESC, text"""
_SESSIONS = "SELECT min(at) FROM excerpts WHERE workspace = ? GROUP BY session HAVING max(state = 'done') ORDER BY 1"


def repeats(ctx: Context) -> dict[str, Any]:
    """Counted in sessions, and only in those that have been learned from."""
    rows = ctx.store.rows(_REPEATED, ctx.workspace, ctx.checkout.root)
    starts = ctx.store.column(_SESSIONS, ctx.workspace) if rows else []
    rules = [
        {
            "id": row["id"],
            "text": row["text"],
            "learned_at": iso(row["learned_at"]),
            "sessions_before": row["sessions"] - row["since"],
            "repeated_since": row["since"],
            "sessions_since": max(row["since"], len(starts) - bisect_right(starts, row["learned_at"])),
        }
        for row in rows
        if row["status"] == "live"
    ]
    return {
        "rules": rules,
        "not_yet_learned": len(rows) - len(rules),
        "turns_unread": backlog(ctx.store, ctx.workspace)["waiting"],
    }
