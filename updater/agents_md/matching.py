"""Which card each bullet stands for, and what the hand-written text already says."""

import dataclasses
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from updater.agents_md.baseline import OtherFile, Placement, Published
from updater.agents_md.document import Bullet, Document
from updater.cards.model import Card
from updater.cards.wording import fingerprint
from updater.language.sentences import sentences
from updater.language.similarity import Shortlist, contradicts, mostly_within, says
from updater.language.words import terms
from updater.safety.redaction import redact


@dataclass(frozen=True)
class Catalog:
    """A workspace's cards, and what is known of their life in files."""

    workspace: int
    cards: Mapping[str, Card]
    published: Published
    wordings: Mapping[str, set[str]]
    written_at: Mapping[str, float]
    taken_out: Mapping[str, float]
    last_removed: Mapping[str, float]  # by a person or by git
    others: Sequence[OtherFile]
    missed_elsewhere: set[str]
    hand_worded: set[tuple[str, str]]
    share_preferences: bool = True
    overridden: frozenset[str] = frozenset()  # by a card file in this checkout

    def is_shareable(self, card: Card) -> bool:
        """Whether the card, when live, belongs in a file that the team shares."""
        if card.origin == "adopted":
            return True
        kept_out = (
            card.private or card.branch or card.scope == "global" or card.origin == "file" or _is_on_request(card)
        )
        return not kept_out and (self.share_preferences or card.kind == "fact")

    def is_wanted(self, card: Card) -> bool:
        return card.status == "live" and self.is_shareable(card)

    def is_out(self, card: Card) -> bool:
        """Whether its bullet is in some checkout, as far as we know."""
        return bool(self.published.get(card.id, (card.kind, ""))[1])

    def wordings_of(self, card: str) -> set[str]:
        return {fingerprint(self.cards[card].text), *self.wordings.get(card, ())}


def _is_on_request(card: Card) -> bool:
    """Whether it is from a file that agents load only at times, such as a skill. A bullet is loaded always."""
    return card.origin == "imported" and not card.always and os.path.isabs(card.source)


def key(bullet: Bullet) -> str:
    """Cards hold redacted text, so bullets are compared in that form."""
    return fingerprint(redact(bullet.text))


def match(document: Document, catalog: Catalog, placements: Mapping[str, Placement]) -> dict[Bullet, str]:
    """The card of each known bullet. Copies of one bullet share a card; two wordings of one card do not."""
    present = {key(bullet) for bullet in document.bullets}
    # Somebody else's bullet that happens to equal a card we never wrote, and do not mean to, stays theirs.
    eligible = [card for card in catalog.cards.values() if card.id in catalog.published or catalog.is_wanted(card)]
    eligible.sort(key=lambda card: (card.status != "live", card.origin == "adopted"))
    options = chain(
        ((fingerprint(placement.text), card) for card, placement in placements.items() if placement.is_bullet),
        ((fingerprint(card.text), card.id) for card in eligible),
        ((wording, card.id) for card in eligible for wording in sorted(catalog.wordings.get(card.id, ()))),
    )
    owners: dict[str, str] = {}
    taken = set()
    for wording, card in options:
        if len(owners) == len(present):
            break
        if wording in present and wording not in owners and card not in taken and card in catalog.cards:
            owners[wording] = card
            taken.add(card)
    return {bullet: owners[key(bullet)] for bullet in document.bullets if key(bullet) in owners}


def missing(document: Document, matched: Mapping[Bullet, str], catalog: Catalog, was: Collection[str]) -> list[Card]:
    """The cards that this file has had, or that we wrote into another, and that it does not say now."""
    present = set(matched.values())
    written = (card for card in catalog.cards.values() if card.id in was or _is_ours_to_follow(card, catalog))
    absent = [card for card in written if card.id not in present and catalog.is_wanted(card)]
    said = Statements(document.prose) if absent and document.marked else prose_of(document)
    return [card for card in absent if not said.say(card.text)]


def _is_ours_to_follow(card: Card, catalog: Catalog) -> bool:
    return catalog.is_out(card) and card.origin != "adopted"


def place(
    document: Document, matched: Mapping[Bullet, str], cards: Iterable[Card], held: Iterable[str]
) -> dict[str, Placement]:
    """Where the document holds each card."""
    placements: dict[str, Placement] = {}
    for position, bullet in enumerate(document.bullets):
        if bullet in matched:
            placements.setdefault(matched[bullet], Placement(bullet.kind, position, redact(bullet.text)))
    prose = prose_of(document)
    for card in cards:
        if card.status == "live" and card.id not in placements and prose.say(card.text):
            placements[card.id] = Placement("prose", 0, card.text)
    for card_id in held:
        placements[card_id] = dataclasses.replace(placements.get(card_id, Placement("absent", 0, "")), held=True)
    return placements


class Statements:
    """Texts, asked whether they already say something."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = list(dict.fromkeys(piece for text in texts for piece in (text, *sentences(text))))
        self._answers: dict[str, bool] = {}

    @cached_property
    def _terms(self) -> frozenset[str]:
        return frozenset(chain.from_iterable(map(terms, self.texts)))

    @cached_property
    def _shortlist(self) -> Shortlist:
        shortlist = Shortlist()
        for text in self.texts:
            shortlist.add(text, text)
        return shortlist

    def say(self, text: str) -> bool:
        if text not in self._answers:
            possible = bool(self.texts) and mostly_within(text, self._terms)
            self._answers[text] = possible and any(says(other, text) for other in self._shortlist.near(text, 4))
        return self._answers[text]

    def against(self, text: str) -> str:
        """The first of the texts that the words alone show to contradict this one; empty if none does."""
        near = self._shortlist.near(text, 4) if self.texts else []
        return next((other for other in near if not other.startswith("#") and contradicts(other, text)), "")


def prose_of(document: Document) -> Statements:
    """What people wrote. One run asks about every card several times, so the answers for the latest prose are kept."""
    return _latest_statements(tuple(text for line, text in document.statements if line - 1 not in document.marked))


_latest_statements = lru_cache(maxsize=1)(Statements)
