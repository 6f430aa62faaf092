"""Telling a running session which of its rules have ended. The store knows their words; no hook's file keeps them."""

from __future__ import annotations

from updater.recall.hit import Hit
from updater.recall.packing import Block
from updater.recall.precedence import is_narrowed
from updater.recall.scope import IN_VIEW, Scope
from updater.store.home import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.recall.deliver import Session
    from updater.recall.hit import Fields

_HEADING = "These learned rules have changed since you read them, here or in a guide:"
_ERASED = (
    "A rule that you read earlier has been erased, so it cannot be quoted. Before you rely on a learned rule, "
    "check that `learnmd cards list` still shows it."
)
# Enough to know a rule by.
_QUOTED_CHARACTERS = 400
# A quote and the longest card.
_ROOM_FOR_ONE = 2600

_CARD = f"SELECT *, {IN_VIEW} AS in_view FROM cards WHERE id = ?3"
_EARLIER_TEXTS = "SELECT json_extract(before, '$.text') AS text FROM events WHERE card = ? AND text IS NOT NULL"
_ALIKE = """SELECT DISTINCT other.card FROM wordings own JOIN wordings other USING (fingerprint)
            WHERE own.card = ? AND other.card != own.card"""


class Withdrawals:
    """`held` has the checksum of each wording that the session follows, and its card. It is brought up to date."""

    def __init__(self, scope: Scope, session: Session, held: dict[str, str], git_moved: bool) -> None:
        """`git_moved`: there was a stash or a change of branch since the session's last prompt."""
        self.scope, self.session, self.held, self.git_moved = scope, session, held, git_moved
        self.block = Block(session.room, session.room, _HEADING)  # only the agent's limit holds it back

    def tell(self, doubtful: list[str]) -> str:
        """Of those wordings, as many as there is room for; and of the withdrawn rules that are back."""
        for wording in doubtful:
            if self.block.characters >= _ROOM_FOR_ONE:
                self._judge(wording, self.held.pop(wording))
        for hit in map(Hit, self.scope.cards(list(filter(None, self.session.withdrawn.values())))):
            self._give(hit, "In force again: ")
            if self.session.has(hit) or hit in self.block.cards:  # perhaps in other words
                self.session.withdrawn = {k: "" if v == hit.id else v for k, v in self.session.withdrawn.items()}
        return self.session.receive(self.block.cards, self.block.text())

    def _judge(self, wording: str, card_id: str) -> None:
        own = self._card(card_id)
        card = own and self._heir(own, "duplicate")
        if not (own and card):
            self.session.withdraw(wording, card_id)
            if not any(_ERASED in line for line in self.block.lines):
                self.block.add(_ERASED)
            return
        earlier = self.scope.store.column(_EARLIER_TEXTS, card_id)
        text = next((each for each in earlier if checksum(each) == wording), own["text"])
        fate, successor = self._fate(card, _says_the_same(text, own["text"]))
        if not (fate and own["in_view"]):
            self.held[checksum(card["text"]) if own["in_view"] else wording] = card["id"]
        elif twin := self._twin(own, text):
            self.held[checksum(twin["text"])] = twin["id"]
        elif not (self.git_moved and _may_be_gits_doing(card, fate)):
            self.session.withdraw(wording, "" if fate == "Reworded" else card["id"])
            quote = text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}…"
            self.block.add(f'{fate}, so no longer follow: "{quote}"')
            for hit in map(Hit, self.scope.cards([successor])):
                self._give(hit, "Follow this instead: ")

    def _fate(self, card: Fields, is_as_worded: bool) -> tuple[str, str]:
        """What became of the rule, if anything, and the card that takes its place."""
        if card["status"] != "live":
            heir = self._heir(card, "replaced", "duplicate")
            return ("Replaced", heir["id"]) if heir and heir["status"] == "live" else ("Withdrawn", "")
        # A global card or a card file stays live when it is replaced.
        for successor in self.scope.successors([card["id"]]):
            if not is_narrowed(successor):
                return "Replaced", successor["id"]
        return ("", "") if is_as_worded else ("Reworded", card["id"])

    def _heir(self, first: Fields, *reasons: str) -> Fields | None:
        """The last of the cards that took over from each other for these reasons. None if that was erased."""
        card: Fields | None = first
        seen = set()
        while card and card["status"] == "retired" and card["reason"] in reasons and card["id"] not in seen:
            seen.add(card["id"])
            card = self._card(card["reason_detail"])
        return card

    def _twin(self, card: Fields, text: str) -> Fields | None:
        """Another live card that says the same, wherever this one applied."""
        for other in self.scope.cards(self.scope.store.column(_ALIKE, card["id"])):
            if _says_the_same(text, other["text"]) and all(other[n] in ("", card[n]) for n in ("paths", "language")):
                return other
        return None

    def _give(self, hit: Hit, lead: str) -> None:
        if not self.session.has(hit) and all(hit.checksum != each.checksum for each in self.block.cards):
            self.block.add_card(hit, lead)

    def _card(self, card_id: str) -> Fields | None:
        row = self.scope.store.row(_CARD, *self.scope.view[:2], card_id)
        return dict(row) if row else None


def _may_be_gits_doing(card: Fields, fate: str) -> bool:
    """A checkout's card file comes and goes with the branch."""
    return card["origin"] == "file" and bool(card["checkout"]) and (fate == "Reworded" or card["reason"] == "file_gone")


def _says_the_same(one: str, other: str) -> bool:
    """But for case, spacing, backticks and a full stop."""
    first, second = (text.casefold().replace("`", "").rstrip(". ").split() for text in (one, other))
    return first == second
