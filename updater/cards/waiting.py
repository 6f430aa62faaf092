"""Whether a card must still wait, given a new claim and all of its evidence."""

import time
from collections.abc import Sequence

from updater.cards.comparison import GroundedProposal
from updater.cards.model import HUNCH_CONFIDENCE, LIVE_CONFIDENCE, Card, Evidence
from updater.cards.reasons import DOUBTS, Reason
from updater.cards.wording import fingerprint
from updater.language.words import terms
from updater.units import DAY

OLD_STATEMENT = 90 * DAY

# These end when the user types the name, and by no amount of repetition.
_UNTYPED: tuple[Reason, ...] = ("untyped_url", "untyped_name")
# These end with a plain statement. Any reason that is in none of the three lists needs a person.
_UNSTATED: tuple[Reason, ...] = ("unquoted", "restored", "conflict")


def bearing_on(text: str, evidence: Sequence[Evidence]) -> list[Evidence]:
    """The quotes that share a word with the text."""
    return [each for each in evidence if not terms(text).isdisjoint(terms(each.quote))]


def is_habit(text: str, evidence: Sequence[Evidence], confirm_at: int) -> bool:
    """Whether enough sessions bear on the text for a model's judgement to outweigh the doubts about each."""
    counted = [*bearing_on(text, evidence), *(each for each in evidence if not each.is_doubted)]
    return len({each.session for each in counted if each.doubt in DOUBTS}) >= max(2, confirm_at)


def is_sure_habit(claim: GroundedProposal, confirm_at: int) -> bool:
    """Whether a claim that nobody stated would go live on its own quotes."""
    text, is_sure = claim.proposal.text, claim.proposal.confidence >= LIVE_CONFIDENCE
    return is_sure and not claim.hold and is_habit(text, bearing_on(text, claim.all_evidence), confirm_at)


def reason_to_wait(card: Card, claim: GroundedProposal, evidence: Sequence[Evidence], confirm_at: int) -> Reason:
    # Whatever patterns made of a draft, the next claim decides afresh.
    waiting_for: Reason = card.reason if card.status == "candidate" and not card.draft else ""
    if card.is_withheld and claim.firm and not claim.hold and claim.evidence.at >= card.said_at:
        return ""  # stated again since
    if waiting_for not in (*DOUBTS, *_UNTYPED, *_UNSTATED):
        return waiting_for
    if claim.hold not in DOUBTS:
        return claim.hold
    if waiting_for in _UNTYPED and fingerprint(card.text) != fingerprint(claim.proposal.text):
        return waiting_for
    if claim.proposal.action == "reword":  # the earlier quotes were for other words
        evidence = bearing_on(card.text, evidence)
    if not (claim.firm and not claim.hold) and (reason := _doubt(card, claim, waiting_for, evidence, confirm_at)):
        return reason
    is_old = card.said_at < time.time() - OLD_STATEMENT and len({each.session for each in evidence}) < 2
    return "old" if is_old and not claim.named else ""


def _doubt(
    card: Card, claim: GroundedProposal, waiting_for: Reason, evidence: Sequence[Evidence], confirm_at: int
) -> Reason:
    """For a claim that is no clean, sure statement."""
    confidence = claim.proposal.confidence
    if waiting_for in _UNSTATED:
        return waiting_for
    if claim.by_model and confidence >= LIVE_CONFIDENCE and is_habit(card.text, evidence, confirm_at):
        return ""
    if claim.hold:
        return waiting_for or claim.hold
    if claim.proposal.stated:
        return "unsure"
    sessions = {each.session for each in evidence if not each.is_doubted}
    return "" if len(sessions) >= confirm_at and confidence >= HUNCH_CONFIDENCE else waiting_for or "inferred"
