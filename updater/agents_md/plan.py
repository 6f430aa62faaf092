"""Which bullets to add, change and remove so that a guide shows the best cards. Pure."""

import zlib
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from updater.agents_md.document import CAP, Bullet
from updater.agents_md.layout import Guide, Layout, fits
from updater.agents_md.matching import Catalog, Statements, as_said_in
from updater.agents_md.splice import Edit, Insert, Remove, Replace
from updater.cards.model import Card, Kind
from updater.safety.hygiene import defect
from updater.safety.personal import is_personal
from updater.safety.redaction import PLACEHOLDER, redact


@dataclass(frozen=True)
class Policy:
    fill: bool  # also bring in changes that have already reached another checkout
    approved_only: bool = False
    drafts: bool = False  # the user asked for a run without a model
    only: Collection[str] | None = None  # if given, these cards and no others


@dataclass
class Plan:
    edits: list[Edit] = field(default_factory=list)
    published: dict[str, tuple[Kind, str]] = field(default_factory=dict)
    displaced: list[str] = field(default_factory=list)  # the rules that leave only to make room


class Planner:
    def __init__(
        self,
        layout: Layout,
        guide: Guide,
        matched: Mapping[Bullet, str],
        held: Collection[str],
        catalog: Catalog,
        sessions: Mapping[str, int],
        policy: Policy,
    ) -> None:
        self.layout, self.guide = layout, guide
        self.catalog, self.sessions, self.policy, self.held = catalog, sessions, policy, held
        self.shown = {bullet: catalog.cards[card] for bullet, card in matched.items() if bullet.file == guide.name}
        self.here = set(matched.values())
        self.successors = {c.replaces: c for c in catalog.cards.values() if c.replaces and catalog.is_wanted(c)}
        self.count = Counter(bullet.kind for bullet in guide.document.bullets)
        self.changes: dict[Bullet, Replace | Remove] = {}
        self.added: list[Card] = []
        self.displaced: list[str] = []
        self.published: dict[str, tuple[Kind, str]] = {}

    def plan(self) -> Plan:
        for bullet, card in self.shown.items():
            if self._is_due(card):
                self._update(bullet, card)
        documents = [each.document for each in self.layout.folders[self.guide.folder]]
        staying = (bullet.text for each in documents for bullet in each.bullets if bullet not in self.changes)
        said = Statements([*(text for each in documents for text in each.prose), *staying])
        waiting = [card for card in self.catalog.cards.values() if self._is_due(card) and self._may_enter(card)]
        closed: set[Kind] = set()  # where one card finds no room, no weaker one will
        # An import takes only the room that is left.
        waiting.sort(key=lambda card: (card.origin != "imported", self._rank(card), card.said_at), reverse=True)
        for card in waiting:
            weaker = None if card.kind in closed or card.origin == "imported" else self._weaker_than(card)
            if self.count[card.kind] >= CAP and not weaker:
                closed.add(card.kind)
            elif not (said.say(as_said_in(self.guide.folder, card)) or self._is_too_personal(card)):
                self._enter(card, weaker)
        order = {card: index for index, card in enumerate(self.catalog.cards)}
        self.added.sort(key=lambda card: order[card.id])
        inserts = [Insert(card.kind, card.text, zlib.crc32(card.text.encode())) for card in self.added]
        return Plan([*self.changes.values(), *inserts], self.published, self.displaced)

    def _is_due(self, card: Card) -> bool:
        if card.id in self.held or card.is_withheld:
            return False
        if self.policy.only is not None:
            return card.id in self.policy.only
        if self.policy.fill:
            return True
        if self.catalog.is_wanted(card):
            return self.catalog.published.get(card.id) != (card.kind, card.text)
        return self.catalog.is_out(card)

    def _may_write(self, card: Card) -> bool:
        waits = self.policy.approved_only or (card.draft and not self.policy.drafts)
        approved = card.confirmed or card.id in self.catalog.published or not waits
        # A person's own wording may be longer than ours; imported text has to meet our limits.
        fit = not defect(card.text) if card.origin == "imported" else PLACEHOLDER not in card.text
        return approved and card.origin != "adopted" and fit

    def _has_own_wording(self, bullet: Bullet, card: Card) -> bool:
        """Only a command about the card writes over what a person typed, however it was reworded elsewhere."""
        text = redact(bullet.text)
        return self.policy.only is None and text != card.text and (card.id, text) in self.catalog.hand_worded

    def _is_too_personal(self, card: Card) -> bool:
        """What someone typed about themselves into one checkout is not ours to copy into another."""
        return card.confirmed and self.policy.only is None and is_personal(card.text)

    def _may_enter(self, card: Card) -> bool:
        is_sound = not card.flag and card.id not in self.catalog.overridden
        is_ready = self.catalog.is_wanted(card) and self._may_write(card) and card.id not in self.here and is_sound
        return is_ready and self._belongs(card)

    def _belongs(self, card: Card) -> bool:
        """What was imported from this guide is in it already, perhaps in other words."""
        guide = self.guide
        if card.id in self.catalog.placeless and self.catalog.is_out(card):  # its bullet will come with its folder
            return False
        return self.layout.home_of(card) is guide and fits(card, guide.folder) and card.source != str(guide.path)

    def _update(self, bullet: Bullet, card: Card) -> None:
        if not self.catalog.is_wanted(card):
            self._take_out(bullet, card)
        elif not self._may_write(card) or self._has_own_wording(bullet, card):
            return
        elif bullet.kind != card.kind and not bullet.nested and self.count[card.kind] < CAP:
            self._remove(bullet)
            if card not in self.added:
                self._enter(card, None)
        else:
            if redact(bullet.text) != card.text and not self._is_too_personal(card):
                self.changes[bullet] = Replace(bullet, card.text)
            self.published[card.id] = card.kind, card.text

    def _take_out(self, bullet: Bullet, card: Card) -> None:
        successor = self._successor(card)
        if successor and successor.id in self.held:
            return
        if successor and self._may_enter(successor) and successor.kind == bullet.kind:
            self._put_in_place(bullet, successor)
        else:
            self._remove(bullet)
        self.published[card.id] = card.kind, ""

    def _successor(self, card: Card) -> Card | None:
        return self.successors.get(card.id) if card.status == "retired" else None

    def _rank(self, card: Card) -> tuple[int, bool]:
        """Ties never displace a bullet, so the file stays put unless something was learned."""
        return self.sessions.get(card.id, 0) + card.confirmed, card.always

    def _weaker_than(self, card: Card) -> Bullet | None:
        """In a section that is exactly full: an imported bullet, or else our weakest, if this card beats it."""
        if self.count[card.kind] != CAP:
            return None
        ours = {
            bullet: (other.origin != "imported", self._rank(other), other.said_at)
            for bullet, other in self.shown.items()
            if bullet.kind == card.kind and bullet not in self.changes and not bullet.nested
            if self._is_as_imported(other) or (other.is_ours and self._rank(other) < self._rank(card))
        }
        return min(ours, key=ours.__getitem__, default=None)

    def _is_as_imported(self, card: Card) -> bool:
        return card.origin == "imported" and (card.id, card.text) not in self.catalog.hand_worded

    def _enter(self, card: Card, instead_of: Bullet | None) -> None:
        if instead_of:
            self._put_in_place(instead_of, card)
            self.published[self.shown[instead_of].id] = instead_of.kind, ""
            self.displaced.append(self.shown[instead_of].text)
        else:
            self.added.append(card)
            self.count[card.kind] += 1
            self._mark_written(card)

    def _put_in_place(self, bullet: Bullet, card: Card) -> None:
        self.changes[bullet] = Replace(bullet, card.text)
        self._mark_written(card)

    def _mark_written(self, card: Card) -> None:
        self.here.add(card.id)
        self.published[card.id] = card.kind, card.text

    def _remove(self, bullet: Bullet) -> None:
        self.changes[bullet] = Remove(bullet)
        self.count[bullet.kind] -= 1
