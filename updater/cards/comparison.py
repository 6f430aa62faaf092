"""How a claim stands to the cards that exist: which one it repeats, and which it contradicts."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from updater.cards.model import LIVE_CONFIDENCE, Card, Evidence, Proposal
from updater.cards.reasons import Reason
from updater.cards.wording import fingerprint, without_scope
from updater.language.sentences import sentences
from updater.language.similarity import Relation, Shortlist, likeness, relation
from updater.workspace.globs import fixed_part

# Two bullets drawn from the same words of one turn are one lesson if they share this much.
SAME_LESSON = 0.3
_BEST_TWIN_FIRST = ("live", "rejected", "candidate", "retired")

Relations = dict[str, Relation]
# draft: a model will see the turn first. unchecked: it will too, but the user asked for a run without one meanwhile.
Standing = Literal["draft", "unchecked", "final"]


@dataclass(frozen=True)
class GroundedProposal:
    """A lesson that passed grounding."""

    proposal: Proposal
    evidence: Evidence  # the cleanest and latest
    more: tuple[Evidence, ...] = ()
    hold: Reason = ""  # why this claim alone cannot make it live
    hold_detail: str = ""
    named: bool = False  # the user pointed at this transcript, so its age is no objection
    by_model: bool = False
    standing: Standing = "final"

    @property
    def all_evidence(self) -> tuple[Evidence, ...]:
        return self.evidence, *self.more

    def redoes(self, card: Card) -> bool:
        """Whether the card is a draft that this claim decides afresh."""
        return card.draft and self.standing != "draft"

    @property
    def firm(self) -> bool:
        return self.proposal.stated and self.proposal.confidence >= LIVE_CONFIDENCE


class KnownCards:
    def __init__(self, cards: Iterable[Card], former: Iterable[tuple[str, str]] = ()) -> None:
        """`former` holds (wording, card) for the wordings that cards no longer have."""
        self._former = dict(former)
        self._former_shortlist = Shortlist()
        for wording in self._former:
            self._former_shortlist.add(wording, wording)
        self.cards: dict[str, Card] = {}
        self._shortlist = Shortlist()
        for card in cards:
            self.put(card)

    def put(self, card: Card) -> None:
        old, self.cards[card.id] = self.cards.get(card.id), card
        if old is None or old.text != card.text:
            self._shortlist.add(card.id, card.text)

    def survivor(self, card: Card) -> Card:
        """The card, or the one that it was merged into."""
        return self.cards.get(card.reason_detail, card) if card.reason == "duplicate" else card

    def relations(self, proposal: Proposal) -> Relations:
        """What the words alone show about the nearest cards."""
        keys = filter(None, [proposal.card, *self._shortlist.near(proposal.text)])
        found = {key: _relation(self.cards[key], proposal) for key in keys}
        if found.get(proposal.card) == "distinct":
            found[proposal.card] = "near"  # the model sees a link that the words do not show
        return found

    def twin(self, proposal: Proposal, relations: Relations) -> Card | None:
        same = [self.cards[key] for key, verdict in relations.items() if verdict == "same"]
        # A package's own bullet does not name the package, and is no rule of the whole repository.
        scoped = (card for card in same if card.paths and (proposal.paths or card.origin == "adopted"))
        elsewhere = [card for card in scoped if card.paths != proposal.paths]
        same = [card for card in same if card not in elsewhere]
        return min(same, key=lambda card: _BEST_TWIN_FIRST.index(card.status), default=None)

    def former_twin(self, claim: GroundedProposal) -> Card | None:
        """The card that used to say this, if it has been reworded or ended since the claim was made."""
        for wording in self._former_shortlist.near(claim.proposal.text):
            card = self.cards.get(self._former[wording])
            if card and relation(wording, claim.proposal.text) == "same":
                still_close = relation(card.text, claim.proposal.text) == "near"
                if claim.evidence.at <= card.said_at or still_close:
                    return card
        return None

    def from_same_words(self, claim: GroundedProposal, quotes: dict[str, str]) -> Card | None:
        """The card that an earlier pass made of this very statement, given each card's quote from the turn."""
        ours, scores = fingerprint(claim.evidence.quote), {}
        for key in quotes.keys() & self.cards.keys():
            theirs = fingerprint(quotes[key])
            score = likeness(self.cards[key].text, claim.proposal.text) + (theirs == ours)
            if score >= SAME_LESSON and (theirs in ours or ours in theirs):
                scores[key] = score
        return self.cards[max(scores, key=scores.__getitem__)] if scores else None

    def rivals(self, card: Card, claim: GroundedProposal, relations: Relations) -> tuple[list[Card], list[Card]]:
        """The cards that this one surely contradicts, and the live ones that a person should compare it with."""
        verdicts = {
            key: verdict
            for key, verdict in relations.items()
            # A model saw those cards, and had its chance to object.
            if self.cards[key].paths == card.paths and not (claim.by_model and verdict == "conflict")
        }
        if card.status == "retired":  # the user has changed their mind back
            for other in self.cards.values():
                if other.replaces == card.id and verdicts.get(other.id) != "replaces":
                    verdicts[other.id] = "replaces" if other.is_ours else "conflict"
        if target := self.cards.get(claim.proposal.card):
            whole = claim.proposal.action == "replace" and (target.is_ours or not _says_more(target.text, card.text))
            verdicts[target.id] = "replaces" if whole or relations[target.id] == "replaces" else "conflict"
        certain, likely = [], []
        for rival in (self.cards[key] for key in verdicts if key != card.id):
            is_unproven = rival.draft and claim.standing == "final"
            if is_unproven and (verdicts[rival.id] != "replaces" or rival.said_at > card.said_at):
                continue  # it will meet this card if it is confirmed
            if verdicts[rival.id] == "replaces" and claim.proposal.stated and rival.status in ("live", "candidate"):
                certain.append(rival)
            elif verdicts[rival.id] in ("replaces", "conflict") and rival.status == "live":
                likely.append(rival)
        return certain, likely


def is_exception(proposal: Proposal, card: Card) -> bool:
    """Whether the proposal is about only some of the places where a settled card applies, or about others."""
    if not proposal.paths or card.status != "live" or card.draft:
        return False
    folders = tuple(f"{fixed_part(glob)}/" for glob in proposal.paths)
    return not (card.paths and all(f"{fixed_part(glob)}/".startswith(folders) for glob in card.paths))


def _relation(card: Card, proposal: Proposal) -> Relation:
    shared = card.paths if card.paths == proposal.paths else ()
    return relation(without_scope(card.text, shared), without_scope(proposal.text, shared))


def _says_more(old: str, new: str) -> bool:
    return len(sentences(old)) > len(sentences(new)) or len(old) > 1.5 * len(new) + 20
