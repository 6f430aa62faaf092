"""Proposed cards: what an interactive run would have made live, kept as candidates until the user accepts.

Merging takes them for live, so that the latest statement wins among them as it would in any other run.
"""

import dataclasses
from collections.abc import Iterable

from updater.cards import queries
from updater.cards.comparison import GroundedProposal
from updater.cards.model import Card
from updater.cards.operations import Actor, Add, Change, Operation
from updater.workspace.context import Context


def as_if_accepted(card: Card) -> Card:
    return dataclasses.replace(card, status="live", reason="") if card.is_proposed else card


class Proposals:
    def __init__(self, ctx: Context, actor: Actor, cards: Iterable[Card]) -> None:
        self.ctx, self.proposes = ctx, actor.proposes
        written = queries.in_guides(ctx) if actor.proposes else {}
        settled = (card for card in cards if card.status == "live" and (not card.draft or card.id in written))
        self._in_force = {card.id for card in settled} if actor.proposes else set()

    def held_back(self, operation: Operation) -> Operation:
        """In an interactive run, an operation that would make a card live proposes it instead."""
        match operation:
            case Add(card) if self.proposes and card.status == "live":
                proposed = dataclasses.replace(card, status="candidate", reason="proposed")
                return dataclasses.replace(operation, card=proposed)
            case Change(key, fields) if self.proposes and fields.get("status") == "live" and key not in self._in_force:
                return Change(key, {**fields, "status": "candidate", "reason": "proposed"}, "proposed")
        return operation

    def must_keep(self, card: Card) -> bool:
        """Whether rewording, replacing or retiring it would go round the user."""
        return card.id in self._in_force

    def is_said_again(self, card: Card, claim: GroundedProposal) -> bool:
        """Someone who has had to repeat a proposed rule should not have to accept it too."""
        is_later = not (self.proposes or claim.hold) and claim.evidence.at > card.created_at
        return is_later and self.ctx.settings.write != "review" and queries.get(self.ctx.store, card.id).is_proposed
