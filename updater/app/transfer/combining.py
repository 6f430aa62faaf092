"""One card from what two machines made of it. Both come to the same, whichever imports the other. Pure."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from updater.app.transfer import aspects
from updater.cards.model import Card
from updater.cards.reasons import DOUBTS
from updater.safety.screen import hazard

Times = Mapping[str, float]


def combine(mine: Card, my_times: Times, theirs: Card, their_times: Times) -> Card:
    """Each aspect is as it was last decided. Flags stay, as they are about this machine's checkouts."""
    fields: dict[str, Any] = {}
    for aspect, names in aspects.FIELDS.items():
        if (their_times[aspect], _caution(theirs, aspect)) > (my_times[aspect], _caution(mine, aspect)):
            fields |= {name: getattr(theirs, name) for name in names}
    card = dataclasses.replace(
        mine,
        **fields,
        origin=theirs.origin if mine.origin == "adopted" else mine.origin,  # a bullet is only a copy of its card
        confirmed=mine.confirmed or theirs.confirmed,
        draft=mine.draft and theirs.draft,
        cues=mine.cues or theirs.cues,
        said_at=max(mine.said_at, theirs.said_at),
    )
    if (card.text, card.status) != (mine.text, mine.status):
        card = dataclasses.replace(card, flag="", flag_note="")
    return _screened(card, mine, theirs)


def _caution(card: Card, aspect: str) -> tuple[Any, ...]:
    """Of two states that are as old as each other, the greater stands. Ids differ by machine, so they do not count."""
    match aspect:
        case "status":
            return _restraint(card), card.reason
        case "scope":
            return card.private, card.scope == "workspace"
        case "replaces":
            return (bool(card.replaces),)
    return tuple(getattr(card, name) for name in aspects.FIELDS[aspect])


def _restraint(card: Card) -> int:
    """What has only lapsed, or lacks evidence, gives way to a live card. Whatever speaks against one does not."""
    if card.reason == "expired":
        return 0
    if card.status == "candidate" and card.reason in DOUBTS:
        return 1
    if card.reason in ("passed_over", "dropped"):
        return 2
    return 3 + ("live", "candidate", "retired", "rejected").index(card.status)


def _screened(card: Card, *sides: Card) -> Card:
    """Approving or sharing one wording says nothing of another, which that machine had not seen."""
    live = [side for side in sides if side.status == "live"]
    if card.status == "live" and all(side.replaces != card.replaces for side in live):
        card = dataclasses.replace(card, replaces=live[0].replaces)  # a candidate's names a rival, which still stands
    if card.status == "live" and all(side.text != card.text for side in live):
        risk = hazard(card.text)
        if risk and all(hazard(side.text) != risk for side in live):
            card = dataclasses.replace(card, status="candidate", reason=risk, reason_detail="")
    if not card.private and all(side.private for side in sides if side.text == card.text):
        card = dataclasses.replace(card, private=True)
    return card
