"""Agents' sessions: the cards that each was given, what it taught, and what checks stopped in it."""

from typing import Any

from updater.app.report.activity import WITHIN, ActivityFilter
from updater.app.report.browse import PAGE_SIZE, Page, offset_of
from updater.app.report.wording_then import text_at
from updater.workspace.context import Context

_TOTALS = "SELECT session, workspace, agent, max(at) AS at, count(*) AS count, sum(tokens) AS tokens FROM exposures"


def listed(ctx: Context, wanted: ActivityFilter, number: int, most: int) -> Page[dict[str, Any]]:
    """The latest first, each with up to `most` of its cards."""
    where, values = f"{WITHIN.format('at')} AND ?4 IN ('', agent)", wanted.values()
    total = ctx.store.value(f"SELECT count(DISTINCT session) FROM exposures WHERE {where}", *values)
    number, start = offset_of(number, total)
    rows = ctx.store.rows(
        f"{_TOTALS} WHERE {where} GROUP BY session ORDER BY at DESC LIMIT ?5 OFFSET ?6", *values, PAGE_SIZE, start
    )
    return Page([dict(row, cards=_given(ctx, row["session"], most)) for row in rows], number, total)


def opened(ctx: Context, session: str) -> dict[str, Any] | None:
    if not (row := ctx.store.row(f"{_TOTALS} WHERE session = ? GROUP BY session", session)):
        return None
    taught = """SELECT card AS id, text, quote, at FROM session_transcripts t
                JOIN evidence USING (transcript) JOIN cards ON id = card WHERE t.session = ? ORDER BY at"""
    stopped = "SELECT card AS id, text, at, verdict, what FROM denials JOIN cards ON id = card WHERE session = ?"
    return dict(row) | {
        "cards": _given(ctx, session, row["count"]),
        "taught": ctx.store.rows(taught, session),
        "stopped": ctx.store.rows(f"{stopped} ORDER BY at", session),
    }


def _given(ctx: Context, session: str, most: int) -> list[dict[str, Any]]:
    select = "SELECT card AS id, source, at, tokens FROM exposures WHERE session = ? ORDER BY at LIMIT ?"
    return [
        dict(row, text=text_at(ctx.store, row["id"], "at", row["at"])) for row in ctx.store.rows(select, session, most)
    ]
