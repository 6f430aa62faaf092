"""What the product is for: the rules that the user had to say more than once, and whether that has stopped."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import date, timedelta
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
_LEARNED = """SELECT id, text, status, iif(status = 'live', coalesce((
                  SELECT min(at) FROM events WHERE card = cards.id AND json_extract(after, '$.status') = 'live'
              ), created_at), NULL) AS learned_at FROM cards"""
_REPEATED = f"""
    SELECT id, text, status, count(*) AS sessions, count(*) FILTER (WHERE said.at > learned_at) AS since, learned_at
    FROM ({_SAID}) said JOIN ({_LEARNED}) ON id = said.card
    GROUP BY id HAVING sessions > 1 OR since ORDER BY sessions DESC, since DESC, text"""
_SESSIONS = "SELECT min(at) FROM excerpts WHERE workspace = ? GROUP BY session HAVING max(state = 'done') ORDER BY 1"
# Each session in which a rule was said again, and whether learnmd had it by then.
_AGAIN = f"""
    SELECT id, text, status, at, coalesce(at > learned_at, 0) AS was_known
    FROM (SELECT card, at, row_number() OVER (PARTITION BY card ORDER BY at) AS nth FROM ({_SAID}))
    JOIN ({_LEARNED}) ON id = card WHERE nth > 1 OR at > learned_at ORDER BY at DESC"""
_PERIODS, _MOST_DAYS = 12, 3


@dataclass(frozen=True)
class Period:
    since: date  # both days included
    until: date
    sessions: int  # that have been learned from
    not_yet_known: int  # times that a rule was said again before it had been learned
    known: int


def said_again(ctx: Context, since: date | None = None, until: date | None = None) -> list[dict[str, Any]]:
    """The latest first."""
    rows = ctx.store.rows(_AGAIN, ctx.workspace, ctx.checkout.root)
    return [dict(row) for row in rows if (since or date.min) <= date.fromtimestamp(row["at"]) <= (until or date.max)]


def by_rule(again: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each rule with its `times`. First come those said most often after they were learned."""
    rules: dict[str, dict[str, Any]] = {}
    for each in again:
        rules.setdefault(each["id"], each | {"times": []})["times"].append(each)
    return sorted(rules.values(), key=lambda rule: (-sum(t["was_known"] for t in rule["times"]), -len(rule["times"])))


def over_time(ctx: Context) -> list[Period]:
    """Up to today, in periods of as many days, or whole weeks, as it takes to reach back to the first repeat."""
    again, today = [(date.fromtimestamp(each["at"]), each["was_known"]) for each in said_again(ctx)], date.today()
    starts = list(map(date.fromtimestamp, ctx.store.column(_SESSIONS, ctx.workspace)))
    first = min((day for day, _ in again), default=today)
    days, periods = max(0, (today - first).days) // _PERIODS + 1, []
    days += -days % 7 if days > _MOST_DAYS else 0
    for until in (today - timedelta(days * ago) for ago in reversed(range(_PERIODS))):
        since = until - timedelta(days - 1)
        known = [was_known for day, was_known in again if since <= day <= until]
        sessions = sum(since <= day <= until for day in starts)
        periods.append(Period(since, until, sessions, len(known) - sum(known), sum(known)))
    return periods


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
