"""Finding cards, and telling their story."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from updater.cards import queries
from updater.cards.feedback import SAME_PROMPT_SECONDS
from updater.cards.model import Card, Evidence
from updater.cards.reasons import sentence
from updater.errors import LearnmdError
from updater.recall.scope import IN_VIEW, WITH_CARRIERS, Search, placeholders
from updater.store.database import Store
from updater.units import quoted
from updater.workspace.context import Context

SHORTEST_ID = 3
# The share of content words that makes a card worth showing for a text that it does not contain.
LOOSE_MATCH = 0.3

# Said in a later session than the one that taught it, after its bullet was in AGENTS.md; or said in a session that
# had been given the card, by a later prompt than the one that drew it.
_REPEATS = """
    SELECT card, count(*) FROM (
        SELECT card, session FROM evidence e JOIN published p USING (card) JOIN cards c ON c.id = card
        WHERE c.workspace = ?1 AND c.status = 'live' AND p.text != '' AND e.agent != '' AND e.at > p.since
          AND session NOT IN (SELECT session FROM evidence WHERE card = c.id AND at <= p.since)
        UNION
        SELECT e.card, e.session FROM evidence e CROSS JOIN session_transcripts t ON t.transcript = e.transcript
        CROSS JOIN exposures x ON x.session = t.session AND x.card = e.card JOIN cards c ON c.id = e.card
        WHERE x.workspace = ?1 AND c.status = 'live' AND e.at > x.at + ?2
    ) GROUP BY card"""


def search(ctx: Context, name: str, loosely: bool = False) -> list[Card]:
    """The cards with this id or start of one, else those whose text is or holds this text."""
    name, view = name.strip(), (ctx.workspace, ctx.checkout.root)
    by_id = f"id >= ?3 AND id < ?3 || 'g' AND {WITH_CARRIERS}"
    if len(name) >= SHORTEST_ID and name.isalnum() and (cards := queries.select(ctx.store, by_id, *view, name.lower())):
        return cards
    from updater.language.similarity import likeness
    from updater.language.words import normal

    wanted = normal(name.removeprefix("- "))
    texts = dict(map(tuple, ctx.store.rows(f"SELECT id, text FROM cards WHERE {IN_VIEW}", *view)))
    # A cheap first cut, so that thousands of cards need not be normalised.
    longest = max(wanted.split(), key=len, default="")
    near = {card: normal(text) for card, text in texts.items() if not longest.isalnum() or longest in text.casefold()}
    found = [card for card, text in near.items() if text == wanted]
    found = found or [card for card, text in near.items() if wanted and wanted in text]
    if loosely and not found:
        scores = {card: score for card, text in texts.items() if (score := likeness(text, name)) >= LOOSE_MATCH}
        found = sorted(scores, key=scores.__getitem__, reverse=True)[:1]
    return [queries.get(ctx.store, card) for card in found]


def find_card(ctx: Context, name: str) -> Card:
    cards = search(ctx, name)
    if len(cards) > 1:
        cards = [card for card in cards if card.status in ("live", "candidate")] or cards
    if not cards:
        raise LearnmdError(f"No card here matches {name!r}; see `learnmd cards list`.")
    if len(cards) > 1:
        raise LearnmdError(f"{len(cards)} cards match {name!r}; use an id, such as {cards[0].id} or {cards[1].id}.")
    return cards[0]


def deliverable(ctx: Context, ids: Sequence[str]) -> list[Card]:
    """Of these cards, the live ones that apply here, or that did when some task here was given them."""
    from updater.recall.query import Query

    applying = {card["id"] for card in Search(ctx, Query("")).cards(list(ids))}
    given = "SELECT 1 FROM exposures WHERE card = ? AND workspace = ?"
    where = f"{IN_VIEW} AND status = 'live' AND id IN ({placeholders(ids)})"
    cards = queries.select(ctx.store, where, ctx.workspace, ctx.checkout.root, *ids)
    return [card for card in cards if card.id in applying or ctx.store.value(given, card.id, ctx.workspace)]


def list_cards(ctx: Context, status: str | None = None, kind: str | None = None) -> list[dict[str, Any]]:
    where = f"{IN_VIEW} AND status = coalesce(?3, status) AND kind = coalesce(?4, kind)"
    values = ctx.workspace, ctx.checkout.root, status, kind
    evidence, written = queries.evidence_by_card(ctx.store, where, *values), queries.in_guides(ctx)
    return [describe(card, evidence.get(card.id, []), written) for card in queries.select(ctx.store, where, *values)]


def explain(ctx: Context, card: Card) -> dict[str, Any]:
    """A card with its quotes and history, which outlive the transcripts."""
    return describe(card, queries.evidence_of(ctx.store, card.id), queries.in_guides(ctx)) | {
        "why": naming_rules(ctx.store, card.why),
        "repeated": repeats(ctx).get(card.id, 0),
        "history": [describe_event(event) for event in queries.events(ctx.store, "card = ?", card.id)],
    }


def log(ctx: Context, limit: int) -> list[dict[str, Any]]:
    """The latest changes, oldest first, with the run that each belongs to."""
    latest = f"""id IN (SELECT events.id FROM events JOIN cards ON cards.id = card WHERE {WITH_CARRIERS}
                        ORDER BY events.id DESC LIMIT ?3)"""
    return [
        describe_event(event)
        | {
            "text": event.after.get("text") or queries.get(ctx.store, event.card).text,
            "trigger": ctx.store.value("SELECT trigger FROM runs WHERE id = ?", event.run),
        }
        for event in queries.events(ctx.store, latest, ctx.workspace, ctx.checkout.root, limit)
    ]


def repeats(ctx: Context) -> dict[str, int]:
    """The rules that are not working: in how many sessions the user had to say each again although it was delivered."""
    return dict(map(tuple, ctx.store.rows(_REPEATS, ctx.workspace, SAME_PROMPT_SECONDS)))


def describe(card: Card, evidence: list[Evidence], written: dict[str, str]) -> dict[str, Any]:
    shown = ("quote", "transcript", "agent", "session")
    inner = ("workspace", "reason_detail", "checks_wording", "accepted", "kept_here")
    return {name: getattr(card, name) for name in queries.FIELDS if name not in inner} | {
        "checks": json.loads(card.checks) if card.has_checks else [],
        "enforced": card.is_enforced,
        "reason": card.why,
        "reason_code": card.reason,
        "said_at": iso(card.said_at),
        "created_at": iso(card.created_at),
        "in_agents_md": card.id in written,
        "guide": written.get(card.id, card.guide),
        "evidence": [{name: getattr(each, name) for name in shown} | {"at": iso(each.at)} for each in evidence],
    }


def describe_event(event: queries.Event) -> dict[str, Any]:
    return vars(event) | {
        "revertible": event.is_revertible,
        "at": iso(event.at),
        "before": _worded(event.before),
        "after": _worded(event.after),
    }


def _worded(fields: dict[str, Any]) -> dict[str, Any]:
    shown = {name: value for name, value in fields.items() if name != "reason_detail"}
    return shown | {"reason": sentence(fields["reason"], fields["reason_detail"])} if "reason" in fields else shown


def naming_rules(store: Store, sentence: str) -> str:
    """With each card's id replaced by its wording, except in a command. What is stored has only the id, so that
    forgetting a card leaves nothing of it behind."""

    def named(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        if text := store.value("SELECT text FROM cards WHERE id = ?", found[1]):
            return quoted(text)
        return "(since forgotten)" if store.value("SELECT 1 FROM forgotten WHERE id = ?", found[1]) else found[0]

    return re.sub(r"`[^`]*`|“[^”]*”|(?<![\w./-])([0-9a-f]{8})(?![\w/-]|\.\w)", named, sentence)


def iso(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat()
