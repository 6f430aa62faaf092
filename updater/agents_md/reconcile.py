"""What people meant by the way AGENTS.md changed: a pure function of the baseline, the file, git and the cards."""

import dataclasses
import math
from dataclasses import dataclass, field
from typing import Any, Literal

from updater.agents_md import rewording
from updater.agents_md.baseline import OUTDATED, Baseline, Placement
from updater.agents_md.document import Bullet, Document
from updater.agents_md.history import History, Removal
from updater.agents_md.matching import Catalog, key, match, place, prose_of
from updater.cards.model import Card, Kind
from updater.cards.operations import Add, Change, Operation
from updater.cards.reasons import in_favour_of
from updater.cards.wording import fingerprint
from updater.safety.redaction import redact

# deleted: a person took it out. held: git or a wipe did, so review asks. elsewhere: this branch never had it.
Fate = Literal["deleted", "held", "elsewhere"]


@dataclass
class Reconciliation:
    operations: list[Operation] = field(default_factory=list)
    placements: dict[str, Placement] = field(default_factory=dict)
    published: dict[str, tuple[Kind, str]] = field(default_factory=dict)


def reconcile(
    old: Baseline | None, now: Baseline, document: Document, history: History, catalog: Catalog
) -> Reconciliation:
    return _Reconciler(old, now, document, history, catalog).run()


class _Reconciler:
    def __init__(
        self, old: Baseline | None, now: Baseline, document: Document, history: History, catalog: Catalog
    ) -> None:
        self.document, self.history, self.catalog = document, history, catalog
        self.was = {card: placed for card, placed in (old.placements if old else {}).items() if card in catalog.cards}
        self.same_head = old is not None and old.head == now.head
        self.same_branch = self.same_head or (old is not None and bool(now.branch) and old.branch == now.branch)
        self.same_stash = old is not None and old.stash == now.stash
        self.outdated = old is not None and old.stamp == OUTDATED
        self.cards = dict(catalog.cards)
        self.matched = match(document, catalog, self.was)
        self._keys = {key(bullet) for bullet in document.bullets}
        self.present = set(self.matched.values())
        self.held: set[str] = set()
        self.outcome = Reconciliation()

    def run(self) -> Reconciliation:
        for card_id, bullet in {card: bullet for bullet, card in reversed(self.matched.items())}.items():
            self._take_known(self.cards[card_id], bullet)
        prose = prose_of(self.document)
        gone = [card for card in self.catalog.cards.values() if self._has_left(card) and not prose.say(card.text)]
        fates = {card.id: self._fate(card) for card in gone}
        if self.outdated:
            fates = {card: "held" if fate == "deleted" else fate for card, fate in fates.items()}
        else:
            self._pair([card for card in gone if fates[card.id] != "elsewhere"], fates)
        for card in gone:
            if card.id not in self.present:
                self._take_loss(card, fates[card.id])
        self._adopt()
        self.outcome.placements = place(self.document, self.matched, self.cards.values(), self.held)
        return self.outcome

    def _take_known(self, card: Card, bullet: Bullet) -> None:
        was, text = self.was.get(card.id), redact(bullet.text)
        if was and was.is_bullet:
            if was.held and card.status != "live":
                self.held.add(card.id)
            edited = text != was.text and (self.same_branch or key(bullet) == fingerprint(was.text))
            if edited and card.status == "live" and text != card.text:
                self._reword(card, bullet)
            elif bullet.kind != was.place and self.same_branch:
                self._change(card, "moved", bullet, kind=bullet.kind)
        elif card.status == "live" and card.id not in self.catalog.published:
            self._change(card, "found in AGENTS.md", bullet, text=text, kind=bullet.kind, confirmed=True)
        elif not self.catalog.is_wanted(card):
            self._take_return(card, bullet)

    def _take_return(self, card: Card, bullet: Bullet) -> None:
        """A bullet that we would take out has turned up. Only one that an old branch still had is ours to remove."""
        typed = self.same_head and self.same_stash and key(bullet) not in self.history.committed
        if not (self.same_branch or self._date(bullet) > self.catalog.taken_out.get(card.id, math.inf)):
            return
        if card.status == "live" or not self.catalog.is_shareable(card):  # the card stays out, and the bullet is theirs
            self.matched = {other: owner for other, owner in self.matched.items() if owner != card.id}
        elif typed:
            again = {"status": "live", "reason": "", "confirmed": True, "said_at": self._edited_at(card)}
            self._change(card, "restored", bullet, text=redact(bullet.text), kind=bullet.kind, **again)
        else:
            self.held.add(card.id)

    def _has_left(self, card: Card) -> bool:
        if card.id in self.present or not self.catalog.is_wanted(card):
            return False
        return card.id in self.was or (not self.same_head and self.catalog.is_out(card))

    def _wordings(self, card: Card) -> set[str]:
        return {fingerprint(card.text), *self.catalog.wordings.get(card.id, ())}

    def _removal(self, card: Card) -> Removal | None:
        """The commit that removed its bullet, unless we took it out ourselves or the user has asked for it since."""
        removals = [self.history.removals[text] for text in self._wordings(card) if text in self.history.removals]
        last = max(removals, key=lambda removal: removal.at, default=None)
        if last is None or not self.catalog.is_out(card):
            return None
        arrived = last.is_new and card.id in self.was and (self.same_branch or last.left_behind)
        return last if arrived or last.follows(card.said_at) else None

    def _fate(self, card: Card) -> Fate:
        was, wordings, history = self.was.get(card.id), self._wordings(card), self.history
        if was and was.place == "absent":
            return "held"
        if wordings.intersection(history.committed):
            return "held" if self._wiped() else "deleted"
        if removal := self._removal(card):
            return "deleted" if removal.deliberate or (self.same_branch and not removal.wipe) else "held"
        if was is None or (not self.catalog.is_out(card) and not self.same_head):
            return "elsewhere"
        if was.place == "prose" or wordings.intersection(history.committed_before):
            if was.is_bullet and history.only_commits and self.same_branch and not self._wiped():
                return "deleted"  # and the commit was amended
            return "held" if self.same_branch and self.catalog.is_out(card) else "elsewhere"
        if wordings.intersection(history.left_behind):
            return "elsewhere"
        if self._wiped() or wordings.intersection(history.stashed):
            return "held"
        # Git discards every uncommitted bullet together; a person picks.
        uncommitted = {
            other
            for other, placed in self.was.items()
            if placed.is_bullet and fingerprint(placed.text) not in history.committed_before
        }
        by_hand = len(uncommitted) == 1 or not self._keys.issuperset(history.committed)
        return "deleted" if (by_hand and not history.as_committed) or uncommitted & self.present else "held"

    def _wiped(self) -> bool:
        had = max(sum(placed.is_bullet for placed in self.was.values()), len(self.history.committed))
        return not self.document.bullets and (had > 1 or not self.document.sections)

    def _pair(self, gone: list[Card], fates: dict[str, Fate]) -> None:
        for card, bullet, in_place in rewording.pairs(gone, self.document, self.matched, self.was):
            if bullet in self.matched or card.id in self.present or not self._may_pair(card, in_place):
                continue
            if card.confirmed and card.id in self.was and fingerprint(self.was[card.id].text) != fingerprint(card.text):
                fates[card.id] = "held"  # it was reworded in another checkout too, and neither wording may be lost
                continue
            self.matched |= {copy: card.id for copy in self.document.bullets if key(copy) == key(bullet)}
            self.present.add(card.id)
            self._reword(card, bullet)

    def _may_pair(self, card: Card, in_place: bool) -> bool:
        """Another branch's bullet is no rewording of ours, unless the change was the user's or has been merged."""
        if removal := self._removal(card):
            return removal.deliberate or self.same_branch
        was = self.was.get(card.id)
        return was is not None and was.is_bullet and (self.same_branch or in_place)

    def _reword(self, card: Card, bullet: Bullet) -> None:
        theirs = {"text": redact(bullet.text), "kind": bullet.kind, "confirmed": True, "flag": "", "flag_note": ""}
        self._change(card, "reworded", bullet, **theirs, said_at=max(card.said_at, self._date(bullet)))

    def _take_loss(self, card: Card, fate: Fate) -> None:
        if fate == "deleted":
            removal = self._removal(card)
            at = max(card.said_at, removal.at) if removal else self._edited_at(card)
            self._change(card, "rejected", None, status="rejected", reason="deleted", said_at=at)
        elif fate == "held" and card.origin != "adopted":
            self.held.add(card.id)

    def _adopt(self) -> None:
        adopted: dict[str, str] = {}
        unknown = [bullet for bullet in self.document.bullets if bullet not in self.matched]
        if not unknown:
            return
        waiting = {fingerprint(card.text): card for card in self.cards.values() if card.status == "candidate"}
        for bullet in unknown:
            if key(bullet) not in adopted:
                text, at = redact(bullet.text), self._date(bullet)
                card = Card(workspace=self.catalog.workspace, text=text, kind=bullet.kind, origin="adopted", said_at=at)
                adopted[key(bullet)] = card.id
                self.outcome.operations.append(Add(card))
                self.outcome.published[card.id] = card.kind, card.text
                if twin := waiting.get(key(bullet)):
                    duplicate = in_favour_of(card.id, "duplicate")
                    self.outcome.operations.append(Change(twin.id, duplicate, "retired"))
            self.matched[bullet] = adopted[key(bullet)]

    def _date(self, bullet: Bullet) -> float:
        return self.history.line_dates.get(bullet.line, self.history.modified_at)

    def _edited_at(self, card: Card) -> float:
        return max(card.said_at, self.history.modified_at)

    def _change(self, card: Card, action: str, bullet: Bullet | None, **fields: Any) -> None:
        """A hand edit is already in a checkout, so no automatic run has to carry it to the others."""
        self.cards[card.id] = card = dataclasses.replace(card, **fields)
        self.outcome.operations.append(Change(card.id, fields, action))
        self.outcome.published[card.id] = card.kind, (card.text if bullet else "")
