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
PAGE_SIZE, LONG_PAGE = 50, 500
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
    size: int = PAGE_SIZE

    @property
    def last(self) -> int:
        return last_page(self.total, self.size)


@dataclass(frozen=True)
class CardFilter:
    """An empty field lets every card through."""

    words: str = ""  # each must be part of the text, a cue, a quote or the id
    status: str = ""
    kind: str = ""
    flag: str = ""
    reach: str = ""  # one of REACHES
    verdict: str = ""


def last_page(total: int, size: int) -> int:
    return max(1, -(-total // size))


def offset_of(number: int, total: int, size: int = PAGE_SIZE) -> tuple[int, int]:
    """The nearest page that exists, and how many items come before it."""
    number = min(max(number, 1), last_page(total, size))
    return number, (number - 1) * size


def page_of(items: list[T], number: int, size: int = PAGE_SIZE) -> Page[T]:
    number, start = offset_of(number, len(items), size)
    return Page(items[start : start + size], number, len(items), size)


def find_cards(ctx: Context, wanted: CardFilter, number: int = 1) -> Page[Card]:
    """Live cards first, then the latest."""
    found = ctx.store.column(
        f"""SELECT id FROM cards WHERE {IN_VIEW} AND ?3 IN ('', status) AND ?4 IN ('', kind) AND ?5 IN ('', flag)
              AND {REACHES.get(wanted.reach, "1")}
            ORDER BY status != 'live', status != 'candidate', said_at DESC, rowid""",
        *(ctx.workspace, ctx.checkout.root, wanted.status, wanted.kind, wanted.flag),
    )
    found = with_words(ctx, found, wanted.words)
    if wanted.verdict:
        judged = {card for card, each in stats.verdicts(ctx).items() if each["verdict"] == wanted.verdict}
        found = [card for card in found if card in judged]
    page = page_of(found, number)
    return Page(cards_by_id(ctx, page.items), page.number, page.total)


def with_words(ctx: Context, ids: list[str], words: str) -> list[str]:
    """Those of these cards that have every word, in the same order."""
    if not (wanted := set(words.casefold().split())):
        return ids
    searched = """SELECT id, printf('%s %s %s %s %s', id, text, cues, heading,
                      (SELECT group_concat(quote, ' ') FROM evidence WHERE card = cards.id))
                  FROM cards WHERE id IN (SELECT value FROM json_each(?))"""
    # SQLite folds the case of ASCII letters only.
    texts = {card: text.casefold() for card, text in ctx.store.rows(searched, json.dumps(ids))}
    return [card for card in ids if all(word in texts[card] for word in wanted)]


def quotes_with(ctx: Context, cards: list[Card], words: str) -> dict[str, str]:
    """For each card that was found by a word that its own text lacks: a quote that has that word."""
    wanted, found = words.casefold().split(), {}
    for card in cards if wanted else ():
        lacking = [word for word in wanted if word not in card.text.casefold()]
        quotes = [each.quote for each in queries.evidence_of(ctx.store, card.id)] if lacking else []
        found[card.id] = next((quote for quote in quotes if any(word in quote.casefold() for word in lacking)), "")
    return found


def cards_by_id(ctx: Context, ids: list[str]) -> list[Card]:
    """Those that are in view, in the order given."""
    where = f"id IN (SELECT value FROM json_each(?3)) AND {IN_VIEW}"
    cards = queries.select(ctx.store, where, ctx.workspace, ctx.checkout.root, json.dumps(ids))
    places = {card: place for place, card in enumerate(ids)}
    return sorted(cards, key=lambda card: places[card.id])


def lately_learned(ctx: Context, limit: int) -> list[Card]:
    sql = f"""SELECT id FROM cards WHERE {IN_VIEW} AND status = 'live' AND origin NOT IN ('adopted', 'file')
              ORDER BY said_at DESC LIMIT ?3"""
    return cards_by_id(ctx, ctx.store.column(sql, ctx.workspace, ctx.checkout.root, limit))
