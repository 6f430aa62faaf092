"""What people meant by the way the guides changed: a pure function of the baseline, the files, git and the cards."""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from updater.agents_md import rewording
from updater.agents_md.baseline import OUTDATED, Baseline, Placement
from updater.agents_md.document import Bullet
from updater.agents_md.fates import Fate, Fates
from updater.agents_md.history import History
from updater.agents_md.layout import Layout, fits, folders_over, scope_of
from updater.agents_md.matching import Catalog, key, place
from updater.agents_md.versions import stashes
from updater.cards.model import Card, Kind
from updater.cards.operations import Add, Change, Operation, taken_over
from updater.cards.reasons import in_favour_of
from updater.cards.wording import fingerprint, naming_scope, without_scope
from updater.safety.redaction import redact

_LIVE = {"status": "live", "reason": ""}


@dataclass
class Reconciliation:
    operations: list[Operation] = field(default_factory=list)
    placements: dict[str, Placement] = field(default_factory=dict)
    published: dict[str, tuple[Kind, str]] = field(default_factory=dict)


class Reconciler:
    def __init__(
        self, old: Baseline, now: Baseline, layout: Layout, history_of: Callable[[str], History], catalog: Catalog
    ) -> None:
        """Each folder has a history of its own, since two packages may have the same bullet."""
        self.old, self.now, self.layout, self.history_of, self.catalog = old, now, layout, history_of, catalog
        self.was = old.placements
        self.same_branch = bool(old.at) and old.is_on_branch_of(now)
        self.git_stood_still = (old.head, stashes(old)) == (now.head, stashes(now))
        self.cards = dict(catalog.cards)
        self.matched: dict[Bullet, str] = {}
        self.held: set[str] = set()
        self.outcome = Reconciliation()

    def run(self, matched: dict[Bullet, str], missing: Mapping[str, Sequence[Card]]) -> Reconciliation:
        """`missing` has the cards that each folder lacks."""
        self.matched = dict(matched)
        for folder, cards in missing.items():
            self._take_missing(folder, cards, set(matched.values()))
        present = {card: bullet for bullet, card in reversed(matched.items())}
        for card_id, bullet in present.items():
            self._take_known(self.cards[card_id], bullet)
        if self.same_branch:  # where a withheld bullet left, its return is noticed
            self.held |= {card for card in self.was.keys() - present if self.was[card].held and self._is_withheld(card)}
        self._adopt()
        self.outcome.placements = place(self.layout, self.matched, self.cards, self.held)
        return self.outcome

    def _take_missing(self, folder: str, missing: Sequence[Card], present: set[str]) -> None:
        judge = Fates(self.old, self.now, self.layout, folder, self.history_of(folder), self.catalog, present)
        fates = {card.id: judge.of(card) for card in missing}
        gone = [card for card in missing if fates[card.id] in ("deleted", "withheld")]
        reworded = self._take_rewordings(folder, gone)
        for card in missing:
            if card.id not in reworded:
                self._take_loss(card, fates[card.id], judge.removed_at(card))

    def _take_rewordings(self, folder: str, gone: list[Card]) -> set[str]:
        """The new bullet is in the file, or was committed on a branch that has been left since."""
        if not gone or self.old.stamp == OUTDATED:
            return set()
        known = set(map(key, self.matched)).union(*self.catalog.wordings.values())
        here = {key(bullet): bullet for bullet in self.layout.bullets_in(folder)}
        new = [bullet for text, bullet in {**self.history_of(folder).gained, **here}.items() if text not in known]
        shown = {card: placed.text for card, placed in self.was.items()}
        pairs = rewording.pairs({card.id: shown.get(card.id) or card.text for card in gone}, new)
        for card, bullet in pairs.items():
            self._reword(self.cards[card], bullet, folder)
        owners = {key(bullet): card for card, bullet in pairs.items()}
        self.matched |= {each: owners[key(each)] for each in self.layout.bullets_in(folder) if key(each) in owners}
        return set(pairs)

    def _take_loss(self, card: Card, fate: Fate, at: float) -> None:
        guide = self.was[card.id].file if card.id in self.was else self.layout.home_of(card).name
        if fate == "deleted":
            self._change(card, "rejected", None, status="rejected", reason="deleted", reason_detail=guide, said_at=at)
        elif fate != "elsewhere" and card.origin != "adopted":
            self.held.add(card.id)
            if fate == "withheld":
                waiting = {"status": "candidate", "reason": "taken_out", "draft": False, "flag": "", "flag_note": ""}
                self._change(card, "withheld", None, **waiting, reason_detail=guide, said_at=at)

    def _take_known(self, card: Card, bullet: Bullet) -> None:
        was, text = self.was.get(card.id), redact(bullet.text)
        folder = self.layout.folder_of(bullet.file)
        if card.is_withheld:
            if self._is_back(card, bullet):
                self._take_back(card, bullet)
        elif was and was.is_bullet:
            if was.held and card.status != "live":
                self.held.add(card.id)
            edited = text != was.text and (self.same_branch or key(bullet) == fingerprint(was.text))
            if edited and card.status == "live" and text != card.text:
                self._reword(card, bullet, folder)
            elif bullet.kind != was.place and self.same_branch:
                self._change(card, "moved", bullet, kind=bullet.kind)
            if bullet.file != was.file and (self.same_branch or card.origin == "adopted") and not fits(card, folder):
                self._follow(self.cards[card.id], was.folder, folder)
        elif card.status == "live" and card.id not in self.catalog.published:
            self._change(card, f"found in {bullet.file}", bullet, text=text, kind=bullet.kind, confirmed=True)
        elif not self.catalog.is_wanted(card):
            self._take_return(card, bullet)

    def _follow(self, card: Card, old: str, new: str) -> None:
        """Its bullet is in another folder's guide now. If we named its scope there, the next write names the new."""
        is_renamed = old and new and old in folders_over(card.paths)
        paths = tuple(glob.replace(old, new, 1) for glob in card.paths) if is_renamed else scope_of(new)
        rule = card.text if card.origin == "adopted" else without_scope(card.text, card.paths)
        text = rule if rule == card.text else naming_scope(rule, paths)
        self.cards[card.id] = dataclasses.replace(card, paths=paths, text=text)
        self.outcome.operations.append(Change(card.id, {"paths": paths, "text": text}, "moved"))

    def _take_return(self, card: Card, bullet: Bullet) -> None:
        """A bullet that we would not write has turned up. One that an old branch still had is nobody's doing."""
        if not (self.same_branch or self._is_recent(card, bullet)):
            return
        history = self._history(bullet)
        if card.status == "live" or not self.catalog.is_shareable(card):  # the card stays out; the bullet is theirs
            self.matched = {other: owner for other, owner in self.matched.items() if owner != card.id}
        elif card.reason == "replaced" and self._is_withheld(card.reason_detail):  # a change of mind was rolled back
            self._change(card, "restored", bullet, **_LIVE, **taken_over(card))
        elif self.git_stood_still and key(bullet) not in history.committed:
            again = {"confirmed": True, "said_at": max(card.said_at, history.modified_at)}
            self._change(card, "restored", bullet, text=redact(bullet.text), kind=bullet.kind, **_LIVE, **again)
        else:
            self.held.add(card.id)

    def _is_back(self, card: Card, bullet: Bullet) -> bool:
        """Whether a withheld bullet has returned, as against still being in a file or on a branch that had it."""
        history = self._history(bullet)
        if key(bullet) in history.on_trunk and card.id not in self.catalog.missed_elsewhere:
            return True
        if (was := self.was.get(card.id)) and was.is_bullet:
            return False
        if was and self.catalog.is_jujutsu:
            return True
        return bool(was and self.same_branch) or key(bullet) not in history.committed or self._is_recent(card, bullet)

    def _is_recent(self, card: Card, bullet: Bullet) -> bool:
        return self._history(bullet).date(bullet) > self.catalog.taken_out.get(card.id, math.inf)

    def _take_back(self, card: Card, bullet: Bullet) -> None:
        self._change(card, "restored", bullet, **_LIVE)
        replaced = self.cards.get(card.replaces)
        if replaced and replaced.status == "live" and replaced.id not in self.matched.values():
            self._change(replaced, "retired", None, **in_favour_of(card.id, "replaced"))

    def _is_withheld(self, card: str) -> bool:
        return card in self.cards and self.cards[card].is_withheld

    def _reword(self, card: Card, bullet: Bullet, folder: str) -> None:
        theirs = {"text": redact(bullet.text), "kind": bullet.kind, "confirmed": True, "flag": "", "flag_note": ""}
        self._change(
            card, "reworded", bullet, **theirs, said_at=max(card.said_at, self.history_of(folder).date(bullet))
        )

    def _adopt(self) -> None:
        adopted: dict[tuple[str, str], str] = {}
        unknown = [bullet for bullet in self.layout.bullets if bullet not in self.matched]
        if not unknown:
            return
        waiting = {fingerprint(card.text): card for card in self.cards.values() if card.status == "candidate"}
        for bullet in unknown:
            folder = self.layout.folder_of(bullet.file)
            if (folder, key(bullet)) not in adopted:
                card = Card(
                    workspace=self.catalog.workspace,
                    text=redact(bullet.text),
                    kind=bullet.kind,
                    origin="adopted",
                    always=not folder,  # or a session at the top would be given every package's
                    paths=scope_of(folder),
                    said_at=self.history_of(folder).date(bullet),
                )
                adopted[folder, key(bullet)] = card.id
                self.outcome.operations.append(Add(card))
                self.outcome.published[card.id] = card.kind, card.text
                if (twin := waiting.get(key(bullet))) and folder in folders_over(twin.paths):
                    duplicate = in_favour_of(card.id, "duplicate")
                    self.outcome.operations.append(Change(twin.id, duplicate, "retired"))
            self.matched[bullet] = adopted[folder, key(bullet)]

    def _history(self, bullet: Bullet) -> History:
        return self.history_of(self.layout.folder_of(bullet.file))

    def _change(self, card: Card, action: str, bullet: Bullet | None, **fields: Any) -> None:
        """A hand edit is already in a checkout, so no automatic run has to carry it to the others."""
        self.cards[card.id] = card = dataclasses.replace(card, **fields)
        self.outcome.operations.append(Change(card.id, fields, action))
        self.outcome.published[card.id] = card.kind, (card.text if bullet else "")
