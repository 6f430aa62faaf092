"""What has happened: runs, and the cards that sessions were given."""

import time
from dataclasses import dataclass
from datetime import date
from typing import Any

from updater.app.curate.undo import last_run
from updater.app.report.browse import PAGE_SIZE, Page, offset_of
from updater.workspace.context import Context

_CARDS_SHOWN = 4
_ANSWERS = ("review", "approve", "reject", "retire", "edit", "global")
_WITHIN = "coalesce(?1, workspace) = workspace AND {0} >= ?2 AND {0} <= ?3"
# A run belongs to the agents whose sessions it took evidence from.
_TEACHERS = """SELECT DISTINCT agent FROM events JOIN evidence USING (card)
               WHERE run = runs.id AND agent != '' AND seen_at BETWEEN started_at AND coalesce(finished_at, seen_at)"""
_RUN = f"""SELECT id, workspace, trigger, started_at, finished_at, error, undone, patch IS NOT NULL AS wrote,
                  (SELECT group_concat(agent) FROM ({_TEACHERS})) AS agents FROM runs"""


@dataclass(frozen=True)
class ActivityFilter:
    workspace: int | None = None  # None: all of them
    agent: str = ""
    since: date | None = None  # local days, both included
    until: date | None = None

    def values(self) -> tuple[int | None, float, float, str]:
        start = time.mktime((*self.since.timetuple()[:3], 0, 0, 0, 0, 0, -1)) if self.since else 0
        end = time.mktime((*self.until.timetuple()[:3], 24, 0, 0, 0, 0, -1)) if self.until else float("inf")
        return self.workspace, start, end, self.agent


def runs(ctx: Context, wanted: ActivityFilter, number: int = 1) -> Page[dict[str, Any]]:
    """The latest first, each with the first few cards that it changed."""
    where = f"{_WITHIN.format('started_at')} AND (?4 = '' OR ?4 IN ({_TEACHERS}))"
    ids = ctx.store.column(f"SELECT id FROM runs WHERE {where} ORDER BY id DESC", *wanted.values())
    number, start = offset_of(number, len(ids))
    return Page([_run(ctx, each) for each in ids[start : start + PAGE_SIZE]], number, len(ids))


def undoable(ctx: Context) -> dict[str, Any] | None:
    """The run that `undo` would take back, as `runs` gives it."""
    run = last_run(ctx)
    return None if run is None else _run(ctx, run["id"])


def last_answer(ctx: Context) -> dict[str, Any] | None:
    """The same, but only if it is an answer such as review takes: one key must not take back a whole learning run."""
    run = undoable(ctx)
    return run if run and run["trigger"] in _ANSWERS else None


def injections(ctx: Context, wanted: ActivityFilter, number: int = 1) -> Page[dict[str, Any]]:
    """One item for each session, the latest first."""
    where, values = f"{_WITHIN.format('at')} AND ?4 IN ('', agent)", wanted.values()
    total = ctx.store.value(f"SELECT count(DISTINCT session) FROM exposures WHERE {where}", *values)
    number, start = offset_of(number, total)
    sessions = ctx.store.rows(
        f"""SELECT session, workspace, agent, max(at) AS at, count(*) AS count, sum(tokens) AS tokens
            FROM exposures WHERE {where} GROUP BY session ORDER BY 4 DESC LIMIT ?5 OFFSET ?6""",
        *(*values, PAGE_SIZE, start),
    )
    given = f"""SELECT card AS id, (SELECT text FROM cards WHERE id = card) AS text, source AS action FROM exposures
                WHERE {where} AND session = ?5 ORDER BY at DESC LIMIT ?6"""
    items = [dict(row, cards=ctx.store.rows(given, *values, row["session"], _CARDS_SHOWN)) for row in sessions]
    return Page(items, number, total)


def _run(ctx: Context, run: int) -> dict[str, Any]:
    row = ctx.store.rows(f"{_RUN} WHERE id = ?", run)[0]
    cards = ctx.store.rows(
        """SELECT card AS id, text, action, min(events.id) AS first FROM events JOIN cards ON cards.id = card
           WHERE run = ? GROUP BY card ORDER BY first""",
        run,
    )
    agents = row["agents"].split(",") if row["agents"] else []
    return dict(row, agents=agents, count=len(cards), cards=cards[:_CARDS_SHOWN])
