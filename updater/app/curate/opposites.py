"""A rule that a person puts in force must not stand beside its opposite unasked."""

import dataclasses
from collections.abc import Collection, Iterator, Sequence

from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import Change, Operation
from updater.cards.wording import without_scope
from updater.language.similarity import Shortlist, relation_of_passages
from updater.units import quoted
from updater.workspace.context import Context


@dataclasses.dataclass(frozen=True)
class Admission(Change):
    """Makes a card live, unless a live one says the opposite."""


def asking_first(ctx: Context, operations: Sequence[Operation | str]) -> Iterator[Operation | str]:
    """The operations, with each opposed admission turned into a conflict for review, and a note on it."""
    admitted = {each.card for each in operations if isinstance(each, Admission)}
    if not admitted:
        yield from operations
        return
    cards = _as_they_will_be(ctx, operations)
    shortlist = Shortlist()
    for card in cards.values():
        if card.status == "live" and card.id not in admitted:
            shortlist.add(card.id, card.text)
    for each in operations:
        if isinstance(each, Admission):
            card = cards[each.card]
            if rival := next((cards[key] for key in shortlist.near(card.text) if _opposes(cards[key], card)), None):
                yield from as_conflict(each, card, rival)
                continue
            shortlist.add(card.id, card.text)
        yield each


def as_conflict(step: Change, card: Card, rival: Card) -> Iterator[Change | str]:
    """In place of a step that would make the card live."""
    waiting = {"status": "candidate", "reason": "conflict", "replaces": rival.id}
    yield Change(card.id, {**step.fields, **waiting}, "held", step.revision)
    yield (
        f"{quoted(card.text)} may contradict {quoted(rival.text)}, which is in force, "
        "so it waits for you to choose in `learnmd review`."
    )


def opposed(ctx: Context, changes: Sequence[Change], among: Collection[str]) -> list[Card]:
    """Those of some cards that would be live beside their opposite, which these changes bring back."""
    returning = {each.card for each in changes if each.fields.get("status") == "live"}
    cards = _as_they_will_be(ctx, changes) if returning else {}
    live = {key: card for key, card in cards.items() if card.status == "live"}
    back = [live[key] for key in returning & live.keys()]
    return [card for key, card in live.items() if key in among and any(_opposes(card, each) for each in back)]


def _as_they_will_be(ctx: Context, operations: Sequence[Operation | str]) -> dict[str, Card]:
    cards = {card.id: card for card in queries.known_cards(ctx, "status = 'live'")}
    for each in operations:
        if isinstance(each, Change):
            card = cards.get(each.card) or queries.get(ctx.store, each.card)
            cards[card.id] = dataclasses.replace(card, **each.fields)
    return cards


def _opposes(live: Card, card: Card) -> bool:
    """A narrower rule is an exception, and two rules of one file stood side by side there."""
    reach = [(each.scope, each.branch, each.language, each.paths) for each in (live, card)]
    if reach[0] != reach[1] or (card.source and card.source == live.source):
        return False
    old, new = without_scope(live.text, live.paths), without_scope(card.text, card.paths)
    return relation_of_passages(old, new) in ("replaces", "conflict")
