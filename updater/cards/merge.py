"""Folding grounded proposals into the cards: what is new, what is a repeat, what replaces what, and what must wait."""

import time
from dataclasses import dataclass
from typing import Any

from updater.cards import queries
from updater.cards.model import LIVE_CONFIDENCE, Card, Evidence, Proposal
from updater.cards.operations import Actor, Add, Change, Operation, Sight, apply
from updater.cards.similarity import Shortlist, likeness, relation
from updater.cards.wording import fingerprint, sentences
from updater.core.context import Context

DAY = 86400
OLD_STATEMENT = 90 * DAY
# Two bullets drawn from the same words of one turn are one lesson if they share this much.
SAME_LESSON = 0.3

# Why a candidate waits. More evidence can end the first four; the last needs a person.
INFERRED = "inferred, and not yet seen in enough sessions"
UNSURE = "may be about one task only"
OLD = "said over 90 days ago and not since"
CONFLICT = "may contradict another card"
REVIEW_ALL = "write is set to review"
LIKE_REJECTED = "resembles a card that was rejected"
EXPIRED = "expired"


@dataclass(frozen=True)
class Claim:
    """A proposal that passed grounding."""

    proposal: Proposal
    evidence: Evidence
    hold: str = ""  # why only a person may make it live
    named: bool = False  # the user pointed at this transcript or typed the rule, so its age is no objection
    by_model: bool = False

    @property
    def firm(self) -> bool:
        return self.proposal.stated and self.proposal.confidence >= LIVE_CONFIDENCE


class Merger:
    def __init__(self, ctx: Context, actor: Actor) -> None:
        self.ctx, self.actor = ctx, actor
        self.cards = {card.id: card for card in queries.known_cards(ctx)}
        self.shortlist = Shortlist()
        self.by_wording: dict[str, list[str]] = {}
        for card in self.cards.values():
            self._index(card)
        self.claimed: set[tuple[str, str]] = set()  # (card, turn): one turn may teach several cards

    def merge(self, claim: Claim) -> Card | None:
        """Take in one claim, and return the card that now stands for it."""
        proposal = claim.proposal
        if proposal.action == "retire":
            self._retire(self.cards[proposal.card], claim)
            return None
        related = self._related(proposal.text)
        if proposal.card and related.get(proposal.card, "distinct") == "distinct":
            related[proposal.card] = "near"  # the model sees a link that the words do not show
        card = self._same_card(claim, related)
        if card is None:
            card = self._draft(claim)
            self._apply(Add(card, (claim.evidence,)))
        elif card.status in ("rejected", "retired") and not self._revives(card, claim):
            return card
        else:
            self._apply(Sight(card.id, claim.evidence), Change(card.id, self._gains(card, claim), "improved"))
        self.claimed.add((card.id, claim.evidence.turn))
        if card.status != "live" or proposal.action == "replace":
            self._settle(self.cards[card.id], claim, related)
        return self.cards[card.id]

    def _related(self, text: str) -> dict[str, str]:
        keys = [*self.by_wording.get(fingerprint(text), []), *self.shortlist.near(text)]
        return {key: relation(self.cards[key].text, text) for key in keys}

    def _same_card(self, claim: Claim, related: dict[str, str]) -> Card | None:
        proposal = claim.proposal
        named = self.cards.get(proposal.card)
        if named and proposal.action != "replace" and related.get(named.id) != "replaces":
            adds_to_it = proposal.action == "reword" and related.get(named.id) != "same" and named.status == "live"
            if not adds_to_it or self._may_reword(named, claim) or claim.evidence.at < named.said_at:
                return named
        same = [self.cards[key] for key, verdict in related.items() if verdict == "same"]
        same = [card for card in same if not (proposal.paths and card.paths and proposal.paths != card.paths)]
        ranking = ("live", "rejected", "candidate", "retired")
        return min(same, key=lambda card: ranking.index(card.status), default=None) or self._from_same_words(claim)

    def _from_same_words(self, claim: Claim) -> Card | None:
        """The card that an earlier pass made of this very statement, however it is worded now."""
        turn, quote, text = claim.evidence.turn, fingerprint(claim.evidence.quote), claim.proposal.text
        scores = {}
        for row in self.ctx.store.rows("SELECT card, quote FROM evidence WHERE turn = ?", turn):
            theirs = fingerprint(row["quote"])
            if row["card"] in self.cards and (row["card"], turn) not in self.claimed:
                score = likeness(self.cards[row["card"]].text, text) + (theirs == quote)
                if score >= SAME_LESSON and (theirs in quote or quote in theirs):
                    scores[row["card"]] = score
        return self.cards[max(scores, key=scores.__getitem__)] if scores else None

    def _draft(self, claim: Claim) -> Card:
        shared = ("text", "kind", "always", "private", "paths", "cues", "confidence")
        return Card(
            workspace=self.ctx.workspace,
            status="candidate",
            said_at=claim.evidence.at,
            **{name: getattr(claim.proposal, name) for name in shared},
        )

    def _revives(self, card: Card, claim: Claim) -> bool:
        if card.origin == "file" or self._has_turn(card, claim):
            return False
        return card.reason == EXPIRED or (claim.firm and claim.evidence.at > card.said_at)

    def _has_turn(self, card: Card, claim: Claim) -> bool:
        sql = "SELECT 1 FROM evidence WHERE card = ? AND turn = ?"
        return bool(self.ctx.store.value(sql, card.id, claim.evidence.turn))

    def _may_reword(self, card: Card, claim: Claim) -> bool:
        unattended = card.status != "live" or (claim.firm and self.ctx.settings.write != "review")
        return card.is_ours and unattended and not claim.hold and claim.evidence.at >= card.said_at

    def _gains(self, card: Card, claim: Claim) -> dict[str, Any]:
        """What a card takes from a repeat, or from a model's second look at the turn that taught it."""
        proposal = claim.proposal
        gains: dict[str, Any] = {"cues": card.cues or proposal.cues}
        if proposal.stated:
            gains["said_at"] = max(card.said_at, claim.evidence.at)
        if card.origin == "adopted" and card.status != "live":
            gains["origin"] = "learned"  # it comes back on the user's word, not the file's
        if claim.by_model and card.is_ours:
            gains["private"] = card.private or proposal.private
            second_look = proposal.action != "reinforce" and self._has_turn(card, claim)
            if (second_look or proposal.action == "reword") and self._may_reword(card, claim):
                gains |= {name: getattr(proposal, name) for name in ("text", "kind", "always", "paths")}
        return gains

    def _settle(self, card: Card, claim: Claim, related: dict[str, str]) -> None:
        """Decide whether a card goes live, and what it displaces."""
        certain, likely = self._rivals(card, claim, related)
        if later := [rival for rival in certain if rival.said_at > card.said_at and rival.status == "live"]:
            outdated = {"status": "retired", "reason": f"replaced by {later[0].id}", "said_at": later[0].said_at}
            self._apply(Change(card.id, outdated, "retired"))
            return
        if card.status != "live":
            reason = self._reason_to_wait(card, claim, related) or (CONFLICT if likely else "")
            rivals = [rival.id for rival in (*likely, *certain) if rival.status == "live"]
            state = {"status": "candidate" if reason else "live", "reason": reason, "replaces": next(iter(rivals), "")}
            self._apply(Change(card.id, state, "held" if reason else "made live"))
            if reason:
                return
        elif claim.hold or not claim.firm or self.ctx.settings.write == "review":
            return
        for rival in certain:
            if rival.said_at <= card.said_at:
                self._apply(*replacement(card, rival, card.said_at))

    def _rivals(self, card: Card, claim: Claim, related: dict[str, str]) -> tuple[list[Card], list[Card]]:
        """The cards that this one surely contradicts, and those that a person should compare it with."""
        verdicts = {key: verdict for key, verdict in related.items() if self.cards[key].paths == card.paths}
        if claim.by_model:  # it saw those cards and had its chance to object
            verdicts = {key: verdict for key, verdict in verdicts.items() if verdict != "conflict"}
        for other in self.cards.values():
            if other.replaces == card.id and other.status == "live":  # the user has changed their mind back
                verdicts.setdefault(other.id, "conflict")
                verdicts[other.id] = "replaces" if other.is_ours else verdicts[other.id]
        target = self.cards.get(claim.proposal.card)
        if target and related.get(target.id) != "replaces":
            whole = claim.proposal.action == "replace" and (target.is_ours or not _says_more(target.text, card.text))
            verdicts[target.id] = "replaces" if whole else "conflict"
        elif target:
            verdicts[target.id] = "replaces"
        certain, likely = [], []
        for key, verdict in verdicts.items():
            rival = self.cards[key]
            if key == card.id or rival.status not in ("live", "candidate") or verdict not in ("replaces", "conflict"):
                continue
            if verdict == "replaces" and claim.proposal.stated:
                certain.append(rival)
            elif rival.status == "live":
                likely.append(rival)
        return certain, likely

    def _reason_to_wait(self, card: Card, claim: Claim, related: dict[str, str]) -> str:
        waiting_for = card.reason if card.status == "candidate" else ""
        if claim.hold or waiting_for not in ("", INFERRED, UNSURE, OLD, CONFLICT):
            return claim.hold or waiting_for
        if waiting_for == CONFLICT and not claim.by_model and card.replaces not in related:
            return CONFLICT  # a model saw that conflict, and repeating the rule does not resolve it
        sessions = self.ctx.store.value("SELECT count(DISTINCT session) FROM evidence WHERE card = ?", card.id)
        if not claim.firm:
            if claim.proposal.stated or waiting_for not in ("", INFERRED):
                return waiting_for or UNSURE
            if sessions < self.ctx.settings.confirm_at:
                return INFERRED
        if sessions < 2 and not claim.named and card.said_at < time.time() - OLD_STATEMENT:
            return OLD
        for key, verdict in related.items():
            other = self.cards[key]
            overruled = claim.firm and card.said_at > other.said_at
            if other.status == "rejected" and key != card.id and verdict != "distinct" and not overruled:
                return LIKE_REJECTED
        return REVIEW_ALL if self.ctx.settings.write == "review" else ""

    def _retire(self, card: Card, claim: Claim) -> None:
        if card.status not in ("live", "candidate") or claim.evidence.at <= card.said_at:
            return
        unattended = claim.firm and not claim.hold and self.ctx.settings.write != "review"
        if unattended and card.is_ours and card.scope == "workspace":
            fields = {"status": "retired", "reason": "withdrawn", "said_at": claim.evidence.at}
            self._apply(Change(card.id, fields, "retired"))
        elif card.origin != "file":
            self._apply(Change(card.id, {"flag": "retire", "flag_note": claim.evidence.quote}, "flagged"))

    def _apply(self, *operations: Operation) -> None:
        apply(self.ctx.store, operations, self.actor)
        for operation in operations:
            key = operation.card.id if isinstance(operation, Add) else operation.card
            old, self.cards[key] = self.cards.get(key), queries.get(self.ctx.store, key)
            if old is None or old.text != self.cards[key].text:
                self._index(self.cards[key])

    def _index(self, card: Card) -> None:
        self.shortlist.add(card.id, card.text)
        self.by_wording.setdefault(fingerprint(card.text), []).append(card.id)


def replacement(winner: Card, loser: Card, at: float) -> list[Operation]:
    """A global card or a card file outlives this workspace's change of mind, so it is only overridden here."""
    operations: list[Operation] = []
    if loser.status == "live":
        operations.append(Change(winner.id, {"replaces": loser.id}, "took over"))
    if loser.origin != "file" and (loser.scope == "workspace" or winner.scope == "global"):
        fields = {"status": "retired", "reason": f"replaced by {winner.id}", "said_at": at}
        operations.append(Change(loser.id, fields, "retired"))
    return operations


def _says_more(old: str, new: str) -> bool:
    return len(sentences(old)) > len(sentences(new)) or len(old) > 1.5 * len(new) + 20
