"""Folding claims into the cards: what goes live, what it displaces, and what must wait."""

import dataclasses
import time
from typing import Any

from updater.cards import queries
from updater.cards.comparison import GroundedProposal, KnownCards, Relations
from updater.cards.model import Card
from updater.cards.operations import Actor, Add, Change, Operation, Sight, apply
from updater.cards.reasons import Reason, in_favour_of
from updater.units import DAY
from updater.workspace.context import Context

OLD_STATEMENT = 90 * DAY

# More evidence can end these waits; any other needs a person.
_ENDED_BY_EVIDENCE: tuple[Reason, ...] = ("", "inferred", "unsure", "old", "unquoted", "restored", "conflict")

_ACTIONS = {"live": "made live", "candidate": "held", "retired": "retired"}


class Merger:
    def __init__(self, ctx: Context, actor: Actor) -> None:
        self.ctx, self.actor = ctx, actor
        self.known = KnownCards(queries.known_cards(ctx), queries.former_wordings(ctx))
        self.claimed: set[tuple[str, str]] = set()  # (card, turn): one turn may teach several cards

    def merge(self, claim: GroundedProposal) -> Card:
        """Take in one claim, and return the card that it was about."""
        if claim.proposal.action == "retire":
            self._retire(self.known.cards[claim.proposal.card], claim)
            return self.known.cards[claim.proposal.card]
        relations = self.known.relations(claim.proposal)
        card = self._same_card(claim, relations)
        if card is None:
            card = self._add(claim, relations)
        elif card.status in ("live", "candidate") or self._revives(card, claim):
            self._repeat(card, claim, relations)
        self.claimed.add((card.id, claim.evidence.turn))
        return self.known.cards[card.id]

    def _same_card(self, claim: GroundedProposal, relations: Relations) -> Card | None:
        proposal, turn = claim.proposal, claim.evidence.turn
        named = self.known.cards.get(proposal.card)
        if named and proposal.action != "replace" and relations[named.id] != "replaces":
            # A detail that may not be written into the card becomes a card of its own, to compare in review.
            adds_detail = proposal.action == "reword" and relations[named.id] != "same" and named.status == "live"
            if not adds_detail or self._may_reword(named, claim) or claim.evidence.at < named.said_at:
                return named
        rows = self.ctx.store.rows("SELECT card, quote FROM evidence WHERE turn = ?", turn)
        quotes = {card: quote for card, quote in rows if (card, turn) not in self.claimed}
        return (
            self.known.twin(proposal, relations)
            or self.known.former_twin(claim)
            or self.known.from_same_words(claim, quotes)
        )

    def _add(self, claim: GroundedProposal, relations: Relations) -> Card:
        shared = ("text", "kind", "always", "private", "paths", "cues", "confidence")
        fields = {name: getattr(claim.proposal, name) for name in shared}
        card = Card(workspace=self.ctx.workspace, status="candidate", said_at=claim.evidence.at, **fields)
        state, displaced = self._verdict(card, claim, relations)
        if rival := self.known.cards.get(state.get("replaces", "")):  # a change of mind is as private as the rule was
            state["private"] = card.private or rival.private
        self._apply(Add(dataclasses.replace(card, **state), (claim.evidence,)), *displaced)
        return card

    def _repeat(self, card: Card, claim: GroundedProposal, relations: Relations) -> None:
        self._apply(Sight(card.id, claim.evidence), Change(card.id, self._gains(card, claim), "improved"))
        # A live card has nothing more to win, unless a model now sees that it replaces another.
        if card.status != "live" or (claim.proposal.action == "replace" and self._is_unattended(claim)):
            state, displaced = self._verdict(self.known.cards[card.id], claim, relations)
            if card.status != "live" or state["status"] != "candidate":
                self._apply(Change(card.id, state, _ACTIONS[state["status"]]), *displaced)

    def _revives(self, card: Card, claim: GroundedProposal) -> bool:
        if card.origin == "file" or self._has_turn(card, claim):
            return False
        return card.reason == "expired" or (claim.firm and claim.evidence.at > card.said_at)

    def _has_turn(self, card: Card, claim: GroundedProposal) -> bool:
        sql = "SELECT 1 FROM evidence WHERE card = ? AND turn = ?"
        return bool(self.ctx.store.value(sql, card.id, claim.evidence.turn))

    def _is_unattended(self, claim: GroundedProposal) -> bool:
        """Whether the claim may change a live card with nobody looking."""
        return claim.firm and not claim.hold and self.ctx.settings.write != "review"

    def _may_reword(self, card: Card, claim: GroundedProposal) -> bool:
        allowed = self._is_unattended(claim) if card.status == "live" else not claim.hold
        return card.is_ours and allowed and claim.evidence.at >= card.said_at

    def _gains(self, card: Card, claim: GroundedProposal) -> dict[str, Any]:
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

    def _verdict(
        self, card: Card, claim: GroundedProposal, relations: Relations
    ) -> tuple[dict[str, Any], list[Operation]]:
        """The card's new state, and what becomes of those that it displaces."""
        certain, likely = self.known.rivals(card, claim, relations)
        for rival in certain:
            if rival.status == "live" and rival.said_at > card.said_at:
                return in_favour_of(rival.id, "replaced") | {"said_at": rival.said_at}, []
        replaces = next((rival.id for rival in (*likely, *certain) if rival.status == "live"), "")
        if reason := self._reason_to_wait(card, claim, relations) or ("conflict" if likely else ""):
            return {"status": "candidate", "reason": reason, "replaces": replaces}, []
        earlier = [rival for rival in certain if rival.said_at <= card.said_at]
        displaced = [change for rival in earlier for change in replacement(card, rival, card.said_at)]
        return {"status": "live", "reason": "", "replaces": replaces}, displaced

    def _reason_to_wait(self, card: Card, claim: GroundedProposal, relations: Relations) -> Reason:
        waiting_for: Reason = card.reason if card.status == "candidate" else ""
        if claim.hold or waiting_for not in _ENDED_BY_EVIDENCE:
            return claim.hold or waiting_for
        if card.said_at < self.ctx.store.restored_at():
            return "restored"
        if waiting_for == "conflict" and not claim.by_model and relations.get(card.replaces) != "replaces":
            return "conflict"  # repeating the rule does not resolve it
        sql = "SELECT count(DISTINCT session) FROM evidence WHERE card = ?"
        sessions = self.ctx.store.value(sql, card.id) or 1
        if not claim.firm:
            if claim.proposal.stated or waiting_for not in ("", "inferred"):
                return waiting_for or "unsure"
            if sessions < self.ctx.settings.confirm_at:
                return "inferred"
        if sessions < 2 and not claim.named and card.said_at < time.time() - OLD_STATEMENT:
            return "old"
        for other in (self.known.cards[key] for key, verdict in relations.items() if verdict != "distinct"):
            if other.status == "rejected" and other.id != card.id and not (claim.firm and card.said_at > other.said_at):
                return "like_rejected"
        return "review_all" if self.ctx.settings.write == "review" else ""

    def _retire(self, card: Card, claim: GroundedProposal) -> None:
        if card.status not in ("live", "candidate") or claim.evidence.at <= card.said_at:
            return
        if self._is_unattended(claim) and card.is_ours and card.scope == "workspace":
            fields = {"status": "retired", "reason": "withdrawn", "said_at": claim.evidence.at}
            self._apply(Change(card.id, fields, "retired"))
        elif card.origin != "file":
            self._apply(Change(card.id, {"flag": "retire", "flag_note": claim.evidence.quote}, "flagged"))

    def _apply(self, *operations: Operation) -> None:
        apply(self.ctx.store, operations, self.actor)
        for key in {each.card.id if isinstance(each, Add) else each.card for each in operations}:
            self.known.put(queries.get(self.ctx.store, key))


def replacement(winner: Card, loser: Card, at: float) -> list[Operation]:
    """A global card or a card file outlives this workspace's change of mind, so it is only overridden here."""
    operations: list[Operation] = []
    if loser.status == "live":
        operations.append(Change(winner.id, {"replaces": loser.id}, "took over"))
    if loser.origin != "file" and (loser.scope == "workspace" or winner.scope == "global"):
        fields = in_favour_of(winner.id, "replaced") | {"said_at": at}
        operations.append(Change(loser.id, fields, "retired"))
    return operations
