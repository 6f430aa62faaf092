"""Reading cards."""

import dataclasses
import json
import sqlite3
from dataclasses import dataclass
from typing import Any

from updater.cards.model import Card, Evidence
from updater.errors import LearnmdError
from updater.recall.scope import IN_VIEW
from updater.store.database import Store
from updater.workspace.checkout import AGENTS_MD
from updater.workspace.context import Context

FIELDS = tuple(field.name for field in dataclasses.fields(Card))
LISTS = ("paths", "cues", "triggers")
# A condition on cards. Like IN_VIEW, it takes the checkout's root as its second value.
IN_FILE = "id IN (SELECT card FROM placements WHERE checkout = ?2 AND place != 'absent')"
_SWITCHES = ("confirmed", "draft", "always", "private", "kept_here")
_EVIDENCE = tuple(field.name for field in dataclasses.fields(Evidence))


@dataclass(frozen=True)
class Event:
    id: int
    card: str
    run: int | None
    at: float
    actor: str
    action: str
    before: dict[str, Any]
    after: dict[str, Any]

    @property
    def is_revertible(self) -> bool:
        """Taking over from another card only records what a change of status did."""
        return bool(self.before.keys() - {"replaces"})


def select(store: Store, where: str, *values: object) -> list[Card]:
    """The cards that meet an SQL condition, oldest first."""
    rows = store.rows(f"SELECT {', '.join(FIELDS)} FROM cards WHERE {where} ORDER BY rowid", *values)
    return [_card(row) for row in rows]


def get(store: Store, card_id: str) -> Card:
    for card in select(store, "id = ?", card_id):
        return card
    raise LearnmdError(f"There is no card {card_id}; see `learnmd cards list`.")


def all_cards(ctx: Context) -> list[Card]:
    """The workspace's cards and the global ones, of every status."""
    return select(ctx.store, IN_VIEW, ctx.workspace, ctx.checkout.root)


def known_cards(ctx: Context, condition: str = "1", *values: object) -> list[Card]:
    """The cards that mining may affect here. An adopted bullet counts only where the file holds it."""
    where = f"{IN_VIEW} AND (origin != 'adopted' OR status != 'live' OR {IN_FILE}) AND ({condition})"
    return select(ctx.store, where, ctx.workspace, ctx.checkout.root, *values)


def in_guides(ctx: Context) -> dict[str, str]:
    """By card: the guide of this checkout that holds it, as a bullet or in its hand-written text."""
    sql = "SELECT card, file FROM placements WHERE checkout = ? AND place != 'absent'"
    return dict(map(tuple, ctx.store.rows(sql, ctx.checkout.root)))


def guide_files(ctx: Context) -> list[str]:
    """The guides that were last read here, the top one first."""
    saved = ctx.store.value("SELECT files FROM baselines WHERE checkout = ?", ctx.checkout.root)
    return json.loads(saved) if saved else [AGENTS_MD]


def former_wordings(ctx: Context) -> list[tuple[str, str]]:
    """(text, card) for each wording that one of this workspace's cards has given up."""
    sql = """SELECT json_extract(before, '$.text'), card FROM events JOIN cards ON cards.id = card
             WHERE workspace = ? AND origin != 'file' AND json_extract(before, '$.text') IS NOT NULL"""
    return list(map(tuple, ctx.store.rows(sql, ctx.workspace)))


def evidence_of(store: Store, card_id: str) -> list[Evidence]:
    return evidence_by_card(store, "id = ?", card_id).get(card_id, [])


def evidence_by_card(store: Store, where: str, *values: object) -> dict[str, list[Evidence]]:
    found: dict[str, list[Evidence]] = {}
    for row in store.rows(
        f"SELECT * FROM evidence WHERE card IN (SELECT id FROM cards WHERE {where}) ORDER BY at", *values
    ):
        found.setdefault(row["card"], []).append(Evidence(**{name: row[name] for name in _EVIDENCE}))
    return found


def session_counts(store: Store, workspace: int) -> dict[str, int]:
    """In how many sessions each card was seen."""
    sql = """SELECT card, count(DISTINCT session) FROM evidence JOIN cards ON id = card
             WHERE workspace = ? AND (doubt != 'draft' OR draft) GROUP BY card"""
    return {row[0]: row[1] for row in store.rows(sql, workspace)}


def events(store: Store, where: str, *values: object) -> list[Event]:
    return [_event(row) for row in store.rows(f"SELECT * FROM events WHERE {where} ORDER BY id", *values)]


def _event(row: sqlite3.Row) -> Event:
    values: dict[str, Any] = dict(row, before=_fields(row["before"]), after=_fields(row["after"]))
    return Event(**values)


def _fields(text: str) -> dict[str, Any]:
    return {name: tuple(value) if name in LISTS else value for name, value in json.loads(text).items()}


def _card(row: sqlite3.Row) -> Card:
    values = dict(zip(FIELDS, row, strict=True))
    for name in LISTS:
        values[name] = tuple(values[name].split("\n")) if values[name] else ()
    for name in _SWITCHES:
        values[name] = bool(values[name])
    return Card(**values)
