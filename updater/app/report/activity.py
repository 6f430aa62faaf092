"""What has changed the cards: runs, and what happened outside any run, such as hand edits."""

import time
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any

from updater.agents_md.patch import as_diff, load_patches
from updater.app.report.browse import Page, page_of
from updater.app.report.wording_then import text_at
from updater.cards import queries, runs
from updater.cards.operations import CARD_FILE, HAND_EDIT, UPKEEP
from updater.cards.queries import Event
from updater.workspace.context import Context

# A condition on rows with a workspace and a time, which takes the values of an ActivityFilter.
WITHIN = "coalesce(?1, workspace) = workspace AND {0} >= ?2 AND {0} <= ?3"
# A run belongs to the agents whose sessions it took evidence from.
_TEACHERS = """SELECT DISTINCT agent FROM events JOIN evidence USING (card)
               WHERE run = runs.id AND agent != '' AND seen_at BETWEEN started_at AND coalesce(finished_at, seen_at)"""
_RUN = f"""SELECT id, workspace, trigger, started_at AS at, finished_at, error, undone, patch,
                  {runs.REVERSIBLE} AS undoable, (SELECT group_concat(agent) FROM ({_TEACHERS})) AS agents FROM runs"""
_OUTSIDE = f"run IS NULL AND actor IN {HAND_EDIT.name, CARD_FILE.name, UPKEEP.name}"
# One look at a file logs its events one after the other, within this many seconds of each other.
_SAME_LOOK = 2
_FIRST_OF_A_LOOK = f"""
    SELECT events.id, at, workspace, actor FROM events JOIN cards ON cards.id = card WHERE {_OUTSIDE} AND NOT EXISTS (
        SELECT 1 FROM events previous JOIN cards theirs ON theirs.id = previous.card
        WHERE previous.id = events.id - 1 AND previous.run IS NULL AND previous.actor = events.actor
            AND theirs.workspace IS cards.workspace AND abs(events.at - previous.at) < {_SAME_LOOK})"""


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


def changes(ctx: Context, wanted: ActivityFilter, number: int, most: int) -> Page[dict[str, Any]]:
    """The latest first, each with up to `most` of the cards that it changed."""
    found = ctx.store.rows(
        f"""SELECT 1 AS is_run, id, started_at AS at FROM runs
            WHERE {WITHIN.format("started_at")} AND (?4 = '' OR ?4 IN ({_TEACHERS}))
            UNION ALL SELECT 0, id, at FROM ({_FIRST_OF_A_LOOK}) WHERE {WITHIN.format("at")} AND ?4 = ''
            ORDER BY at DESC, id DESC""",
        *wanted.values(),
    )
    page = page_of(found, number)
    opened = ((run if is_run else edit)(ctx, key, slice(most)) for is_run, key, _ in page.items)
    return Page(list(filter(None, opened)), page.number, page.total)


def run(ctx: Context, number: int, shown: slice) -> dict[str, Any] | None:
    if not (row := ctx.store.row(f"{_RUN} WHERE id = ?", number)):
        return None
    patches, events = load_patches(row["patch"]), queries.events(ctx.store, "run = ?", number)
    quotes = "SELECT quote FROM evidence WHERE card = ? AND agent != '' AND seen_at BETWEEN ? AND coalesce(?, seen_at)"
    entry: dict[str, Any] = dict(row, agents=row["agents"].split(",") if row["agents"] else []) | _cards(
        ctx, events, shown
    )
    for card in entry["cards"]:
        card["quotes"] = ctx.store.column(quotes, card["id"], row["at"], row["finished_at"])
    bullets = [bullet for patch in patches for bullet in patch.bullets]
    added, removed = sum(bool(new) for _, _, new in bullets), sum(bool(old) for _, old, _ in bullets)
    return entry | {"is_run": True, "diff": "".join(map(as_diff, patches)), "added": added, "removed": removed}


def edit(ctx: Context, first: int, shown: slice) -> dict[str, Any] | None:
    """What one look found outside any run, by the id of its first event. It has the fields of a run."""
    if not (row := ctx.store.row(f"SELECT * FROM ({_FIRST_OF_A_LOOK}) WHERE id = ?", first)):
        return None
    following = ctx.store.value(f"SELECT id FROM ({_FIRST_OF_A_LOOK}) WHERE id > ? ORDER BY id LIMIT 1", first)
    events = queries.events(ctx.store, f"{_OUTSIDE} AND id >= ? AND id < coalesce(?, 1e18)", first, following)
    nothing = dict.fromkeys(("is_run", "error", "undone", "undoable", "agents", "diff", "added", "removed"))
    return dict(row, trigger=row["actor"], finished_at=row["at"], **nothing) | _cards(ctx, events, shown)


def _cards(ctx: Context, events: list[Event], shown: slice) -> dict[str, Any]:
    def place(own: list[Event]) -> tuple[bool, bool, int]:
        """A rule that went out of force must not be missed, so it comes first. One only seen again comes last."""
        statuses = [each for each in own if "status" in each.after]
        has_left = bool(statuses) and statuses[0].before.get("status") == "live" != statuses[-1].after["status"]
        return not has_left, not any(each.after for each in own), own[0].id

    by_card = [list(own) for _, own in groupby(sorted(events, key=lambda each: each.card), lambda each: each.card)]
    return {"count": len(by_card), "cards": [_card(ctx, own) for own in sorted(by_card, key=place)[shown]]}


def _card(ctx: Context, events: list[Event]) -> dict[str, Any]:
    """As one run left it."""
    telling = [each for each in events if "status" in each.after] or [each for each in events if each.after] or events
    text = text_at(ctx.store, events[0].card, "id", events[-1].id)
    was = next((each.before["text"] for each in events if "text" in each.before), text)
    return {"id": events[0].card, "action": telling[-1].action, "text": text, "was": was if was != text else ""}
