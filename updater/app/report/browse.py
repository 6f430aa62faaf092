"""Paging through the cards."""

import json
from dataclasses import dataclass
from typing import Generic, TypeVar

from updater.app.report import stats
from updater.cards import queries
from updater.cards.model import Card
from updater.recall.scope import IN_VIEW
from updater.workspace.context import Context

T = TypeVar("T")
PAGE_SIZE = 50
REACHES = {
    "written": queries.IN_FILE,
    "shared": "scope = 'workspace' AND NOT private",
    "private": "private",
    "global": "scope = 'global'",
}


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    number: int  # from 1
    total: int  # items on all pages

    @property
    def last(self) -> int:
        return last_page(self.total)


@dataclass(frozen=True)
class CardFilter:
    """An empty field lets every card through."""

    words: str = ""  # each must be part of the text, a cue or the id
    status: str = ""
    kind: str = ""
    origin: str = ""
    flag: str = ""
    reach: str = ""  # one of REACHES
    verdict: str = ""


def last_page(total: int) -> int:
    return max(1, -(-total // PAGE_SIZE))


def offset_of(number: int, total: int) -> tuple[int, int]:
    """The nearest page that exists, and how many items come before it."""
    number = min(max(number, 1), last_page(total))
    return number, (number - 1) * PAGE_SIZE


def find_cards(ctx: Context, wanted: CardFilter, number: int = 1) -> Page[Card]:
    """Live cards first, then the latest."""
    rows = ctx.store.rows(
        f"""SELECT id, id || ' ' || text || ' ' || cues FROM cards
            WHERE {IN_VIEW} AND ?3 IN ('', status) AND ?4 IN ('', kind) AND ?5 IN ('', origin)
              AND ?6 IN ('', flag) AND {REACHES.get(wanted.reach, "1")}
            ORDER BY status != 'live', status != 'candidate', said_at DESC, rowid""",
        *(ctx.workspace, ctx.checkout.root, wanted.status, wanted.kind, wanted.origin, wanted.flag),
    )
    # SQLite folds the case of ASCII letters only.
    for word in set(wanted.words.casefold().split()):
        rows = [row for row in rows if word in row[1].casefold()]
    found = [row[0] for row in rows]
    if wanted.verdict:
        judged = {card for card, each in stats.verdicts(ctx).items() if each["verdict"] == wanted.verdict}
        found = [card for card in found if card in judged]
    number, start = offset_of(number, len(found))
    return Page(cards_by_id(ctx, found[start : start + PAGE_SIZE]), number, len(found))


def cards_by_id(ctx: Context, ids: list[str]) -> list[Card]:
    """Those that are in view, in the order given."""
    where = f"id IN (SELECT value FROM json_each(?3)) AND {IN_VIEW}"
    cards = queries.select(ctx.store, where, ctx.workspace, ctx.checkout.root, json.dumps(ids))
    return sorted(cards, key=lambda card: ids.index(card.id))


def lately_learned(ctx: Context, limit: int) -> list[Card]:
    sql = f"""SELECT id FROM cards WHERE {IN_VIEW} AND status = 'live' AND origin NOT IN ('adopted', 'file')
              ORDER BY said_at DESC LIMIT ?3"""
    return cards_by_id(ctx, ctx.store.column(sql, ctx.workspace, ctx.checkout.root, limit))
