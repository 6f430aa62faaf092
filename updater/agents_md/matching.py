"""Which card each bullet stands for, and what the hand-written text already says."""

import dataclasses
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from updater.agents_md.baseline import OtherFile, Placement, Published
from updater.agents_md.document import Bullet
from updater.agents_md.layout import Guide, Layout, folders_over
from updater.cards.model import Card
from updater.cards.wording import fingerprint, without_scope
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
    placeless: frozenset[str] = frozenset()  # about a folder that this checkout lacks
    is_jujutsu: bool = False  # there, a move to another commit looks the same as an edit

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


def match(layout: Layout, catalog: Catalog, placements: Mapping[str, Placement]) -> dict[Bullet, str]:
    """The card of each known bullet. Copies in one folder share a card; two wordings of one card do not."""
    spots = {bullet: (layout.folder_of(bullet.file), key(bullet)) for bullet in layout.bullets}
    present = set(spots.values())
    owners: dict[tuple[str, str], str] = {}
    taken = set()
    for card, folder, wording in _claims(layout, catalog, placements, {wording for _, wording in present}):
        if len(owners) == len(present):
            break
        if (spot := (folder, wording)) in present and spot not in owners and card not in taken:
            owners[spot] = card
            taken.add(card)
    return {bullet: owners[spot] for bullet, spot in spots.items() if spot in owners}


def _claims(
    layout: Layout, catalog: Catalog, placements: Mapping[str, Placement], present: set[str]
) -> Iterator[tuple[str, str, str]]:
    """Each card with a folder and a wording that its bullet may have, the surest first."""
    placed = [(card, was) for card, was in placements.items() if was.is_bullet and card in catalog.cards]
    yield from ((card, was.folder, fingerprint(was.text)) for card, was in placed)
    # Somebody else's bullet that happens to equal a card we never wrote, and do not mean to, stays theirs.
    eligible = [card for card in catalog.cards.values() if card.id in catalog.published or catalog.is_wanted(card)]
    eligible.sort(key=lambda card: (card.status != "live", card.origin == "adopted"))
    latest = ((card, fingerprint(card.text)) for card in eligible)
    earlier = ((card, wording) for card in eligible for wording in sorted(catalog.wordings.get(card.id, ())))
    for card, wording in chain(latest, earlier):
        folders = folders_over(card.paths) if wording in present else []
        yield from ((card.id, folder, wording) for folder in (folders[:1] if card.origin == "adopted" else folders))
    yield from ((card, folder, fingerprint(was.text)) for card, was in placed for folder in layout.folders)  # moved


def missing(layout: Layout, matched: Mapping[Bullet, str], catalog: Catalog, was: Collection[str]) -> list[Card]:
    """The cards that these guides have had, or that we wrote elsewhere, and that they do not say now."""
    present = set(matched.values())
    written = (card for card in catalog.cards.values() if card.id in was or _is_ours_to_follow(card, catalog))
    absent = [card for card in written if card.id not in present and catalog.is_wanted(card)]
    prose = Prose(layout, marked_too=True)
    return [card for card in absent if not prose.guide_that_says(card)]


def _is_ours_to_follow(card: Card, catalog: Catalog) -> bool:
    return catalog.is_out(card) and card.origin != "adopted"


def place(
    layout: Layout, matched: Mapping[Bullet, str], cards: Mapping[str, Card], held: Iterable[str]
) -> dict[str, Placement]:
    """Where the guides hold each card."""
    placements: dict[str, Placement] = {}
    for position, bullet in enumerate(layout.bullets):
        if bullet in matched:
            placed = Placement(
                bullet.kind, position, redact(bullet.text), False, bullet.file, layout.folder_of(bullet.file)
            )
            placements.setdefault(matched[bullet], placed)
    prose = Prose(layout)
    for card in cards.values():
        if card.status == "live" and card.id not in placements and (guide := prose.guide_that_says(card)):
            placements[card.id] = Placement("prose", 0, card.text, False, guide.name, guide.folder)
    for card in (cards[each] for each in held if each in cards):
        home = layout.home_of(card)
        absent = Placement("absent", 0, "", True, home.name, home.folder)
        placements[card.id] = dataclasses.replace(placements.get(card.id, absent), held=True)
    return placements


class Prose:
    """What people wrote in the guides, and perhaps other programs."""

    def __init__(self, layout: Layout, marked_too: bool = False) -> None:
        self.layout, self.statements = layout, dict[str, Statements]()
        for name, guide in layout.guides.items():
            marked = () if marked_too else guide.document.marked
            texts = (text for line, text in guide.document.statements if line - 1 not in marked)
            self.statements[name] = _recent_statements(tuple(texts))

    def guide_that_says(self, card: Card) -> Guide | None:
        """Among those that speak for the card's scope."""
        for guide in self.layout.over(card):
            if self.statements[guide.name].say(as_said_in(guide.folder, card)):
                return guide
        return None


def as_said_in(folder: str, card: Card) -> str:
    """A package's guide need not name the package."""
    return without_scope(card.text, card.paths) if folder else card.text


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


# One run asks about every card several times, so the answers are kept.
_recent_statements = lru_cache(maxsize=32)(Statements)
