"""A rule that a person puts in force must not stand beside its opposite unasked."""

import dataclasses
from collections.abc import Callable, Collection, Iterator, Sequence

from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import Add, Change, Operation
from updater.cards.wording import fingerprint, without_scope
from updater.language.similarity import Shortlist, relation_of_passages
from updater.units import quoted
from updater.workspace.context import Context


@dataclasses.dataclass(frozen=True)
class Admission(Change):
    """A change that waits for review if it would leave its card live beside an opposite that it did not have before."""


def admitting(step: Change) -> Admission:
    return Admission(step.card, step.fields, step.action, step.revision)


def asking_first(ctx: Context, steps: Sequence[Operation | str]) -> Iterator[Operation | str]:
    """The steps, with each opposed admission turned into a conflict, and a note on it."""
    admitted = {each.card for each in steps if isinstance(each, Admission)}
    if not admitted:
        yield from steps
        return
    outlook = _Outlook(ctx, steps, lambda card: card not in admitted)
    for each in steps:
        if isinstance(each, Admission) and (card := outlook.after[each.card]).status == "live":
            if rival := outlook.new_opposite(card):
                yield from as_conflict(each, card, rival)
                continue
            outlook.shortlist.add(card.id, card.text)
        yield each


def as_conflict(step: Change, card: Card, rival: Card) -> Iterator[Change | str]:
    """In place of a step that would make the card live."""
    waiting = {"status": "candidate", "reason": "conflict", "replaces": rival.id}
    yield Change(card.id, {**step.fields, **waiting}, "held", step.revision)
    yield (
        f"{quoted(card.text)} may contradict {quoted(rival.text)}, which is in force, "
        "so it waits for you to choose in `learnmd review`."
    )


def in_the_way(ctx: Context, changes: Sequence[Change], among: Collection[str]) -> list[Card]:
    """Those of some cards that say the same as, or the opposite of, what these changes would bring back."""
    changed = {each.card for each in changes if each.fields.keys() & {"status", "text", "scope"}}
    if not (changed and among):
        return []
    outlook = _Outlook(ctx, changes, lambda card: card in among)
    others = queries.known_cards(ctx, "status IN ('live', 'candidate')")
    twins = {_as_said(card): card for card in others if card.id in among and card.id not in changed}
    back = [outlook.after[card] for card in changed]
    found = (twins.get(_as_said(card)) or outlook.new_opposite(card) for card in back)
    return list(filter(None, found))


class _Outlook:
    """The live cards before some steps, and those and the steps' own after them."""

    def __init__(self, ctx: Context, steps: Sequence[Operation | str], is_rival: Callable[[str], bool]) -> None:
        self.store = ctx.store
        self.before = {card.id: card for card in queries.known_cards(ctx, "status = 'live'")}
        self.after = dict(self.before)
        for each in steps:
            if isinstance(each, Add):
                self.after[each.card.id] = each.card
            elif isinstance(each, Change):
                card = self.after.get(each.card) or queries.get(ctx.store, each.card)
                self.after[card.id] = dataclasses.replace(card, **each.fields)
        self.shortlist = Shortlist()
        for card in self.after.values():
            if card.status == "live" and is_rival(card.id):
                self.shortlist.add(card.id, card.text)

    def new_opposite(self, card: Card) -> Card | None:
        near = self.shortlist.near(card.text) if card.status == "live" else []
        rivals = (self.after[key] for key in near if key != card.id and _opposes(self.after[key], card))
        return next((rival for rival in rivals if not self._stood_together(rival, card)), None)

    def _stood_together(self, *cards: Card) -> bool:
        """As opposites that the user kept, or in the file that they were imported from."""
        if all(card.id in self.before for card in cards):
            return _opposes(*(self.before[card.id] for card in cards))
        added_by = "SELECT run FROM events WHERE card = ? ORDER BY id LIMIT 1"
        imports = {(card.source, self.store.value(added_by, card.id)) for card in cards}
        return len(imports) == 1 and cards[0].origin == "imported"


def _place(card: Card) -> tuple[object, ...]:
    return card.scope == "global" or (card.workspace,), card.branch, card.language, card.paths


def _as_said(card: Card) -> tuple[object, ...]:
    return fingerprint(card.text), card.status, _place(card)


def _opposes(live: Card, card: Card) -> bool:
    """A narrower rule is an exception, and no opposite."""
    old, new = without_scope(live.text, live.paths), without_scope(card.text, card.paths)
    return _place(live) == _place(card) and relation_of_passages(old, new) in ("replaces", "conflict")
