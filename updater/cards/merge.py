"""Folding claims into the cards: what goes live, what it displaces, and what must wait."""

import dataclasses
from typing import Any

from updater.cards import drafts, queries, waiting
from updater.cards.comparison import GroundedProposal, KnownCards, Relations, is_exception
from updater.cards.model import Card, Evidence
from updater.cards.operations import Actor, Add, Change, Operation, Sight, apply
from updater.cards.proposals import Proposals, as_if_accepted
from updater.cards.reasons import DOUBTS, Reason, in_favour_of
from updater.workspace.context import Context

# Nobody spoke against these cards, so any new turn brings them back.
_LAPSED: tuple[Reason, ...] = ("expired", "passed_over", "dropped")
_ACTIONS = {"live": "made live", "candidate": "held", "retired": "retired"}


class Merger:
    def __init__(self, ctx: Context, actor: Actor) -> None:
        self.ctx, self.actor = ctx, actor
        cards = queries.known_cards(ctx)
        self.proposals = Proposals(ctx, actor, cards)
        self.known = KnownCards(map(as_if_accepted, cards), queries.former_wordings(ctx))
        self.claimed: set[tuple[str, str]] = set()  # (card, turn): one turn may teach several cards

    def merge(self, claim: GroundedProposal) -> Card:
        """Take in one claim, and return the card that it was about."""
        target = self.known.cards.get(claim.proposal.card)
        if target and claim.proposal.action in ("replace", "reword") and is_exception(claim.proposal, target):
            claim = dataclasses.replace(claim, proposal=dataclasses.replace(claim.proposal, action="add", card=""))
        if claim.proposal.action == "retire":
            self._retire(self.known.cards[claim.proposal.card], claim)
            return self.known.cards[claim.proposal.card]
        relations = self.known.relations(claim.proposal)
        same = self._same_card(claim, relations)
        card = same and self.known.survivor(same)
        if card is None:
            card = self._add(claim, relations)
        elif claim.standing == "draft" and not card.draft:
            return card  # patterns change no card that a model or a person has made
        elif card.status in ("live", "candidate") or self._revives(card, claim):
            self._repeat(card, claim, relations)
        self.claimed.update((card.id, each.turn) for each in claim.all_evidence)
        return self.known.cards[card.id]

    def apply(self, *operations: Operation) -> None:
        apply(self.ctx.store, map(self.proposals.held_back, operations), self.actor)
        for key in {each.card.id if isinstance(each, Add) else each.card for each in operations}:
            self.known.put(as_if_accepted(queries.get(self.ctx.store, key)))

    def _same_card(self, claim: GroundedProposal, relations: Relations) -> Card | None:
        proposal, turn = claim.proposal, claim.evidence.turn
        named = self.known.cards.get(proposal.card)
        if named and proposal.action != "replace" and relations[named.id] != "replaces":
            # A detail that may not be written into the card becomes a card of its own, to compare in review.
            adds_detail = proposal.action == "reword" and relations[named.id] != "same" and named.status == "live"
            if not adds_detail or self._may_reword(named, claim) or self._is_overruled(named, claim):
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
        fields["draft"] = claim.standing != "final"
        card = Card(workspace=self.ctx.workspace, status="candidate", said_at=claim.evidence.at, **fields)
        state, displaced = self._verdict(card, claim, relations)
        if rival := self.known.cards.get(state.get("replaces", "")):  # a change of mind is as private as the rule was
            state["private"] = card.private or rival.private
        self.apply(Add(dataclasses.replace(card, **state), _evidence(claim)), *displaced)
        return card

    def _repeat(self, card: Card, claim: GroundedProposal, relations: Relations) -> None:
        is_redone = claim.redoes(card)
        sightings = (Sight(card.id, each, claim.by_model or is_redone) for each in _evidence(claim))
        gains = self._gains(card, claim)
        self.apply(*sightings, Change(card.id, gains, "improved"))
        if self.proposals.is_said_again(card, claim):
            self.apply(Change(card.id, {"status": "live", "reason": ""}, _ACTIONS["live"]))
        # A live card has nothing more to win, unless a model now sees that it replaces another.
        if is_redone or card.status != "live" or (claim.proposal.action == "replace" and self._is_unattended(claim)):
            state, displaced = self._verdict(self.known.cards[card.id], claim, relations)
            if is_redone and state["status"] != "live":
                displaced += drafts.reinstatement(self.ctx.store, card)
            if is_redone or card.status != "live" or state["status"] != "candidate":
                self.apply(Change(card.id, state, _ACTIONS[state["status"]]), *displaced)
        if is_redone and claim.standing == "final":
            self.apply(Change(card.id, {"draft": False}, "checked"))

    def _revives(self, card: Card, claim: GroundedProposal) -> bool:
        if card.draft and card.reason in _LAPSED and claim.by_model:
            return True
        if card.origin == "file" or self._has_turn(card, claim):
            return False
        is_restated = claim.firm and not claim.evidence.is_doubted and claim.evidence.at > card.said_at
        return is_restated or card.reason in _LAPSED

    def _has_turn(self, card: Card, claim: GroundedProposal) -> bool:
        sql = "SELECT 1 FROM evidence WHERE card = ? AND turn = ?"
        return bool(self.ctx.store.value(sql, card.id, claim.evidence.turn))

    def _is_unattended(self, claim: GroundedProposal) -> bool:
        """Whether the claim may change a live card with nobody looking."""
        return claim.firm and not claim.hold and self.ctx.settings.write != "review"

    def _may_reword(self, card: Card, claim: GroundedProposal) -> bool:
        """A backlog is mined newest first, so the turn that adds a detail may well be the older one."""
        if self.proposals.must_keep(card):
            return False
        is_settled = card.status == "live" and not card.draft
        if is_settled and claim.by_model and waiting.is_sure_habit(claim, self.ctx.settings.confirm_at):
            return card.is_ours and self.ctx.settings.write != "review"
        return card.is_ours and (self._is_unattended(claim) if is_settled else claim.hold in DOUBTS)

    def _is_overruled(self, card: Card, claim: GroundedProposal) -> bool:
        """A person has worded the card since."""
        return not card.is_ours and claim.evidence.at < card.said_at

    def _gains(self, card: Card, claim: GroundedProposal) -> dict[str, Any]:
        """What a card takes from a repeat, or from a model's second look at the turn that taught it."""
        proposal = claim.proposal
        gains: dict[str, Any] = {"cues": card.cues or proposal.cues}
        if proposal.stated:
            gains["said_at"] = max(card.said_at, claim.evidence.at)
        if proposal.private and card.is_ours:
            gains["private"] = True
        if card.origin == "adopted" and card.status != "live":
            gains["origin"] = "learned"  # it comes back on the user's word, not the file's
        if claim.redoes(card):  # only this claim was checked, so nothing of the draft may stay
            cited = (each.at for each in queries.evidence_of(self.ctx.store, card.id) if each.doubt != "draft")
            gains["said_at"] = max([claim.evidence.at, *cited])
            wording = () if proposal.action == "reinforce" else ("text", "paths")
            gains |= {name: getattr(proposal, name) for name in ("kind", "always", "confidence", *wording)}
        elif claim.by_model and card.is_ours:
            if card.status != "live":
                gains["confidence"] = max(card.confidence, proposal.confidence)
            second_look = proposal.action != "reinforce" and self._has_turn(card, claim)
            if (second_look or proposal.action == "reword") and self._may_reword(card, claim):
                gains |= {name: getattr(proposal, name) for name in ("text", "kind", "always", "paths")}
        return gains

    def _verdict(
        self, card: Card, claim: GroundedProposal, relations: Relations
    ) -> tuple[dict[str, Any], list[Operation]]:
        """The card's new state, and what becomes of those that it displaces."""
        certain, likely = self.known.rivals(card, claim, relations)
        if claim.standing == "draft":
            written = queries.in_guides(self.ctx)
            settled = [each for each in certain if not each.draft or each.id in written]
            certain = [each for each in certain if each not in settled]
            likely += (each for each in settled if each.status == "live")
        for rival in certain:
            if rival.status == "live" and rival.said_at > card.said_at:
                if claim.standing == "draft":
                    return {"status": "candidate", "reason": "conflict", "replaces": rival.id}, []
                return in_favour_of(rival.id, "replaced") | {"said_at": rival.said_at}, []
        # An earlier change of mind that waits on a rule in force hands that conflict on.
        overtaken = [
            (each, old)
            for each in certain
            if each.status == "candidate" and each.said_at <= card.said_at
            if (old := self.known.cards.get(each.replaces)) and self.proposals.must_keep(old)
        ]
        likely += [*filter(self.proposals.must_keep, certain), *(old for _, old in overtaken)]
        # Repeating a rule does not settle the conflict that a model saw in it.
        opposed = self.known.cards.get(card.replaces) if card.status == "candidate" and not card.draft else None
        if opposed and opposed.status == "live" and opposed not in certain and card.reason != "conflict":
            likely.append(opposed)
        replaces = next((rival.id for rival in (*likely, *certain) if rival.status == "live"), "")
        if reason := self._reason_to_wait(card, claim, relations) or ("conflict" if likely else ""):
            detail = claim.hold_detail if reason == claim.hold else card.reason_detail if reason == card.reason else ""
            ended = [
                op for each, _ in overtaken if reason == "conflict" for op in replacement(card, each, card.said_at)
            ]
            return {"status": "candidate", "reason": reason, "reason_detail": detail, "replaces": replaces}, ended
        earlier = [rival for rival in certain if rival.said_at <= card.said_at]
        if claim.standing == "draft":  # the model may yet confirm the earlier draft, and not this one
            held = {"status": "candidate", "reason": "conflict", "replaces": card.id}
            return {"status": "live", "reason": "", "replaces": ""}, [Change(each.id, held, "held") for each in earlier]
        displaced = [change for rival in earlier for change in replacement(card, rival, card.said_at)]
        kept = card.replaces if card.status == "live" and card.draft else ""
        return {"status": "live", "reason": "", "replaces": replaces or kept}, displaced

    def _reason_to_wait(self, card: Card, claim: GroundedProposal, relations: Relations) -> Reason:
        stored = {each.turn: each for each in queries.evidence_of(self.ctx.store, card.id)}
        evidence = list((stored | {each.turn: each for each in _evidence(claim)}).values())
        reason = waiting.reason_to_wait(card, claim, evidence, self.ctx.settings.confirm_at)
        if reason not in DOUBTS:
            return reason
        if card.said_at < self.ctx.store.restored_at():
            return "restored"
        is_conflict = card.status == "candidate" and card.reason == "conflict" and not card.draft
        if is_conflict and not claim.by_model and relations.get(card.replaces) != "replaces":
            return "conflict"  # repeating the rule does not resolve it
        if reason:
            return reason
        for other in (self.known.cards[key] for key, verdict in relations.items() if verdict != "distinct"):
            is_refused = other.status == "rejected" or other.is_withheld
            if is_refused and other.id != card.id and not (claim.firm and card.said_at > other.said_at):
                return "like_rejected"
        return "review_all" if self.ctx.settings.write == "review" else ""

    def _retire(self, card: Card, claim: GroundedProposal) -> None:
        if card.status not in ("live", "candidate") or claim.evidence.at <= card.said_at:
            return
        is_whole = card.scope == "workspace" and not is_exception(claim.proposal, card)
        if self._is_unattended(claim) and card.is_ours and is_whole and not self.proposals.must_keep(card):
            fields = {"status": "retired", "reason": "withdrawn", "said_at": claim.evidence.at}
            self.apply(Change(card.id, fields, "retired"))
        elif card.origin != "file":
            self.apply(Change(card.id, {"flag": "retire", "flag_note": claim.evidence.quote}, "flagged"))


def _evidence(claim: GroundedProposal) -> tuple[Evidence, ...]:
    """A pattern's quote counts for nothing until the model cites its turn."""
    if claim.standing == "draft":
        return tuple(dataclasses.replace(each, doubt="draft") for each in claim.all_evidence)
    return claim.all_evidence


def replacement(winner: Card, loser: Card, at: float) -> list[Operation]:
    """A global card or a card file outlives this workspace's change of mind, so it is only overridden here."""
    operations: list[Operation] = []
    if loser.status == "live":
        operations.append(Change(winner.id, {"replaces": loser.id}, "took over"))
    if loser.origin != "file" and (loser.scope == "workspace" or winner.scope == "global"):
        fields = in_favour_of(winner.id, "replaced") | {"said_at": at}
        operations.append(Change(loser.id, fields, "retired"))
    return operations
