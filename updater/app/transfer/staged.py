"""The cards that imports have staged, until someone decides on them."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from updater.app.curate import changes
from updater.app.curate.decisions import rival_of
from updater.app.curate.lookup import naming_rules
from updater.app.curate.outcome import Outcome
from updater.cards import queries
from updater.cards.model import Card, Evidence
from updater.errors import LearnmdError
from updater.safety.hygiene import defect
from updater.workspace.context import Context

STAGED = "status = 'candidate' AND origin = 'imported' AND reason != 'taken_out'"


@dataclass(frozen=True)
class Staged:
    card: Card
    rival: Card | None
    sources: list[Evidence]
    note: str
    why_no_bullet: str


def staged_cards(ctx: Context) -> list[Card]:
    """In the order of their files."""
    return queries.known_cards(ctx, STAGED)


def unopposed(ctx: Context, ids: Collection[str]) -> list[Card]:
    """Those of these staged cards that can be applied in bulk. An import replaces no rule without a question."""
    free = "id IN (SELECT value FROM json_each(?3)) AND replaces NOT IN (SELECT id FROM cards WHERE status = 'live')"
    return queries.known_cards(ctx, f"{STAGED} AND {free}", json.dumps(list(ids))) if ids else []


def by_heading(ctx: Context, cards: Sequence[Card]) -> dict[tuple[str, str], list[Staged]]:
    """Under each file and heading."""
    ids = json.dumps([card.id for card in cards])
    evidence = queries.evidence_by_card(ctx.store, "id IN (SELECT value FROM json_each(?))", ids)
    groups: dict[tuple[str, str], list[Staged]] = {}
    for card in cards:
        # An import's note starts with its file.
        note = naming_rules(ctx.store, card.why.partition("; ")[2] if card.reason == "noted" else card.why)
        staged = Staged(card, rival_of(ctx, card), evidence.get(card.id, []), note, why_no_bullet(card))
        groups.setdefault((card.source, card.heading), []).append(staged)
    return groups


def why_no_bullet(card: Card) -> str:
    problem = defect(card.text) if card.origin == "imported" else ""
    return f"cannot be a bullet, as it {problem}" if problem else ""


def discard(ctx: Context) -> Outcome:
    """As if they had never been imported. A rejected card would keep its rule out of every later import."""

    def steps() -> list[changes.Step]:
        if not (cards := staged_cards(ctx)):
            raise LearnmdError("Nothing is staged here, so there is nothing to discard.")
        return [changes.ended(card, "retired", "undone", None) for card in cards]

    return changes.change(ctx, "discard", steps)
