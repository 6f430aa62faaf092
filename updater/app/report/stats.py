"""What the cards cost and what they are worth. Everything is computed on reading."""

import time
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from updater.app.curate.lookup import iso
from updater.app.curate.sync import catch_up
from updater.app.enforce import standing
from updater.app.report.repeats import repeats
from updater.cards.feedback import COST_DAYS, VERDICTS, verdict
from updater.cards.occasions import EXAMPLES
from updater.recall.scope import IN_VIEW
from updater.recall.usefulness import Usefulness, usefulness
from updater.units import DAY
from updater.workspace.autolearn import is_excluded
from updater.workspace.context import Context

_LISTED = 10


def stats(ctx: Context, days: int = COST_DAYS) -> dict[str, Any]:
    from updater.app.learn.mine import spend

    cards, sessions = verdicts(ctx), tokens_per_session(ctx, days)
    tally = Counter(card["verdict"] for card in cards.values())
    select = "SELECT signal, count(*) FROM feedback WHERE workspace = ? AND at > ? GROUP BY 1"
    rated = "SELECT 1 FROM feedback WHERE workspace = ? AND at > ? AND channel != 'reuse' LIMIT 1"
    window = ctx.workspace, _start_of(days)
    return {
        "repeats": repeats(ctx),
        "checks": checks(ctx),
        "days": days,
        "tokens": sum(session["tokens"] for session in sessions),
        "sessions": sessions,
        "tokens_per_day": tokens_per_day(ctx, days),
        "signals": dict(map(tuple, ctx.store.rows(select, *window))),
        "ratings_arriving": bool(ctx.store.value(rated, *window)),
        "ratings_asked": ctx.settings.ratings,
        "verdicts": {name: tally[name] for name in VERDICTS},
        **{name: _most(cards, name)[:_LISTED] for name in VERDICTS if name != "uncertain"},
        "spend": spend(ctx),
    }


def checks(ctx: Context, most_examples: int = EXAMPLES) -> list[dict[str, Any]]:
    """Every rule that has a check, once history has been replayed."""
    if is_excluded(ctx):
        return []
    catch_up(ctx)
    if not standing.checked_cards(ctx):
        return []
    from updater.app.enforce.replay import replay

    replay(ctx)
    return standing.listed(ctx, most_examples)


def verdicts(ctx: Context, only: Sequence[str] | None = None) -> dict[str, dict[str, Any]]:
    """Every live card in view, or `only` a few, by id. `tokens` and `sessions` are this workspace's, for a week."""
    where, values = f"{IN_VIEW} AND status = 'live'", [ctx.workspace, ctx.checkout.root, *(only or ())]
    if only is not None:
        where += f" AND id IN ({', '.join(f'?{number}' for number in range(3, len(values) + 1))})"
    signals, silence = usefulness(ctx.store, f"SELECT id FROM cards WHERE {where}", *values), Usefulness()
    rows = ctx.store.rows(
        f"""SELECT id, text, coalesce(tokens, 0), coalesce(sessions, 0) FROM cards LEFT JOIN (
                SELECT card, sum(tokens) AS tokens, count(*) AS sessions FROM exposures
                WHERE workspace = ?1 AND at > ?{len(values) + 1} GROUP BY +card
            ) ON card = id WHERE {where}""",
        *(*values, time.time() - COST_DAYS * DAY),
    )
    found = {}
    for card, text, tokens, sessions in rows:
        known = signals.get(card, silence)
        found[card] = {
            "id": card,
            "text": text,
            "verdict": verdict(known, tokens),
            "prior": round(known.prior, 3),
            "signals": dict(known.counts),
            "tokens": tokens,
            "sessions": sessions,
        }
    return found


def noisy_cards(ctx: Context) -> list[dict[str, Any]]:
    """As `verdicts` gives them, the worst first."""
    return _most(verdicts(ctx), "noisy")


def tokens_per_day(ctx: Context, days: int = COST_DAYS) -> dict[str, int]:
    """By local date, oldest first and ending today, with the empty days."""
    select = """SELECT date(at, 'unixepoch', 'localtime'), sum(tokens) FROM exposures
                WHERE workspace = ? AND at >= ? GROUP BY 1"""
    found = dict(map(tuple, ctx.store.rows(select, ctx.workspace, _start_of(days))))
    dates = (str(date.today() - timedelta(ago)) for ago in reversed(range(days)))
    return {day: found.get(day, 0) for day in dates}


def tokens_per_session(ctx: Context, days: int = COST_DAYS) -> list[dict[str, Any]]:
    """The sessions that were given cards in those days, the latest first."""
    select = """SELECT session, agent, max(at) AS at, count(*) AS cards, sum(tokens) AS tokens FROM exposures
                WHERE workspace = ? AND at >= ? GROUP BY session ORDER BY 3 DESC"""
    return [dict(row, at=iso(row["at"])) for row in ctx.store.rows(select, ctx.workspace, _start_of(days))]


def glance(ctx: Context, session: str) -> dict[str, int]:
    """The `live` cards and the `candidates`, and the cards `given` to one session with their `tokens`."""
    cards = f"""SELECT count(*) FILTER (WHERE status = 'live') AS live,
                       count(*) FILTER (WHERE status = 'candidate') AS candidates FROM cards WHERE {IN_VIEW}"""
    given = "SELECT count(*) AS given, coalesce(sum(tokens), 0) AS tokens FROM exposures WHERE session = ?3"
    return dict(ctx.store.rows(f"SELECT * FROM ({cards}), ({given})", ctx.workspace, ctx.checkout.root, session)[0])


def _most(cards: dict[str, dict[str, Any]], name: str) -> list[dict[str, Any]]:
    """The cards with one verdict, the plainest cases first."""
    chosen = [card for card in cards.values() if card["verdict"] == name]
    return sorted(chosen, key=lambda card: (name != "expensive" and -abs(card["prior"] - 1), -card["tokens"]))


def _start_of(days: int) -> float:
    """The local midnight that begins a span of days ending today."""
    return time.mktime((date.today() - timedelta(days - 1)).timetuple())
