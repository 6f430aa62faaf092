"""Running the local miner on one message."""

from updater.cards.model import LIVE_CONFIDENCE
from updater.mining.local import propose
from updater.safety.hygiene import MAX_TEXT
from updater.transcripts.queue import Excerpt


def table(text):
    return [line.strip().replace("⏎", "\n") for line in text.strip().split("\n")]


def mine(text, before="", root=".", kind="turn"):
    """The proposals, each checked for what every proposal must satisfy."""
    proposals = propose(Excerpt(id="turn", kind=kind, text=text, before=before, at=0), str(root))
    for proposal in proposals:
        assert proposal.quote and proposal.quote in text
        assert 0 < len(proposal.text) <= MAX_TEXT and "\n" not in proposal.text
        assert (proposal.excerpt, proposal.action) == ("turn", "add")
    return proposals


def verdict(proposal):
    if not proposal.stated:
        return "inferred"
    return "live" if proposal.confidence >= LIVE_CONFIDENCE else "review"


def verdicts(text, **options):
    return [verdict(proposal) for proposal in mine(text, **options)]


def bullets(text, **options):
    return [proposal.text for proposal in mine(text, **options)]


def live(text, **options):
    return [proposal.text for proposal in mine(text, **options) if verdict(proposal) == "live"]
