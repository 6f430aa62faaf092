"""What became of a bullet that its folder's guide lacks. Pure.

A bullet can be in this file, on a branch or in a stash. It was taken out if one of those lost it and no other gained
it, or if its branch was merged without it. Either way it is no longer delivered; the rest is whether to ask.
"""

from collections.abc import Iterable, Set
from typing import Literal

from updater.agents_md.baseline import OUTDATED, Baseline
from updater.agents_md.history import History
from updater.agents_md.layout import Layout
from updater.agents_md.matching import Catalog
from updater.agents_md.removals import Removal
from updater.agents_md.versions import BRANCH, stashes
from updater.cards.model import Card

# deleted: a person meant it. withheld: git or an editor may have done it. elsewhere: nobody took it out.
# aside: nor did they, but a stash or a teammate's branch is why it is not here, so it is not written here.
Fate = Literal["deleted", "withheld", "elsewhere", "aside"]


class Fates:
    def __init__(
        self,
        old: Baseline,
        now: Baseline,
        layout: Layout,
        folder: str,
        history: History,
        catalog: Catalog,
        present: Set[str],
    ) -> None:
        self.old, self.now, self.history, self.catalog = old, now, history, catalog
        self.same_branch = old.is_on_branch_of(now)
        self.was = {card for card, placed in old.placements.items() if placed.is_bullet and placed.folder == folder}
        had = max(len(self.was), len(history.committed))
        has_sections = any(guide.document.outline for guide in layout.folders.get(folder, ()))
        self.wiped = not layout.bullets_in(folder) and (had > 1 or not has_sections)
        self.present = present
        uncommitted = {card for card in self.was if not catalog.wordings_of(card) & history.committed_before}
        self.newest_survivor = self._newest(filter(self._survives, uncommitted))
        self.newest_present = self._newest(uncommitted & present)

    def of(self, card: Card) -> Fate:
        fate = self._of(card)
        is_in_doubt = self.old.stamp == OUTDATED or self.catalog.is_jujutsu
        return "withheld" if fate == "deleted" and is_in_doubt else fate

    def removed_at(self, card: Card) -> float:
        times = [removal.at for removal in self._removals(card)]
        left_file = self.history.modified_at if card.id in self.was else 0
        return max(card.said_at, *times or [left_file or self.now.at])

    def _of(self, card: Card) -> Fate:
        history, wordings = self.history, self.catalog.wordings_of(card.id)
        placed, is_out = self.old.placements.get(card.id), self.catalog.is_out(card)
        was_committed = bool(wordings & history.committed_before)
        if wordings & history.committed and (card.id in self.was or (is_out and not was_committed)):
            return "withheld" if self.wiped else "deleted"
        if card.id in self.was and not was_committed:
            # Git and an editor's old buffer lose the latest bullets together. A person picks.
            written_at = self.catalog.written_at.get(card.id, 0)
            if wordings & history.stashed and self.same_branch and self.newest_present >= written_at:
                return "deleted"
            if not self._survives(card.id):
                return "deleted" if self.newest_survivor >= written_at or self._binding(card) else "withheld"
        if placed and placed.place == "prose" and self.same_branch and stashes(self.old) == stashes(self.now):
            return "withheld"
        if not is_out:
            return "elsewhere"
        if binding := self._binding(card):
            may_have_moved = wordings & history.gained.keys() - history.on_trunk
            return "withheld" if may_have_moved or all(removal.wipe for removal in binding) else "deleted"
        if any(removal.is_here for removal in self._removals(card)):
            return "aside"
        if self._follows(card, max(history.landed.get(text, 0) for text in wordings)) or self._is_lost(card):
            return "withheld"
        stays_aside = placed and placed.held and self.same_branch
        return "aside" if stays_aside or wordings & history.stashed else "elsewhere"

    def _binding(self, card: Card) -> list[Removal]:
        """A teammate's unmerged branch cannot take back what the trunk has, until it is pulled."""
        is_proposal = not self.catalog.wordings_of(card.id) & self.history.on_trunk
        is_pulled = card.id in self.was and self.same_branch
        return [
            each
            for each in self._removals(card)
            if each.binding or (is_proposal and each.is_review) or (is_pulled and each.is_here)
        ]

    def _removals(self, card: Card) -> list[Removal]:
        found = (each for text in self.catalog.wordings_of(card.id) for each in self.history.removals.get(text, ()))
        return [each for each in found if (each.is_new and self._predates(card)) or self._follows(card, each.at)]

    def _is_lost(self, card: Card) -> bool:
        """Whether history was rewritten without it, or the last place that had it is gone."""
        history, wordings = self.history, self.catalog.wordings_of(card.id)
        if wordings & history.on_trunk or wordings & history.gained.keys():
            return False
        if wordings & history.dropped and self._predates(card):
            return True
        files = [other for other in self.catalog.others if card.id in other.cards]
        if wordings & history.kept or not all(other.is_gone for other in files):
            return False
        # Throwing a worktree away takes nothing out, unless its work was committed without the bullet.
        written = self.catalog.written_at
        company = [each for other in files for each in other.cards if written.get(each) == written[card.id]]
        is_picked = any(self.catalog.wordings_of(each) & history.kept for each in company)
        went_on = any(self.now.tips.get(BRANCH + other.branch, other.head) != other.head for other in files)
        return is_picked or went_on or bool(wordings & history.abandoned and (files or self._predates(card)))

    def _newest(self, cards: Iterable[str]) -> float:
        return max((self.catalog.written_at.get(card, 0) for card in cards), default=-1)

    def _survives(self, card: str) -> bool:
        return card in self.present or not self.catalog.wordings_of(card).isdisjoint(self.history.gained)

    def _predates(self, card: Card) -> bool:
        """Whether the baseline was taken with the bullet written. If not, what it shows may be an earlier life."""
        return self.catalog.written_at.get(card.id, 0) <= self.old.at

    def _follows(self, card: Card, commit_time: float) -> bool:
        wanted_at = max(card.said_at, self.catalog.written_at.get(card.id, 0))
        # Commit times are cut to the second.
        return commit_time + 1 > wanted_at and commit_time > self.catalog.last_removed.get(card.id, 0)
