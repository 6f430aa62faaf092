"""Choosing the cards that a prompt calls for."""

from __future__ import annotations

from updater.recall.packing import Block
from updater.recall.ranking import rank

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from updater.recall.deliver import Session
    from updater.recall.hit import Hit
    from updater.recall.scope import Search

PROMPT_TOKENS = 700
MAX_CARDS = 5
MAX_PINS = 2
# A match must reach this score, and this share of the best. `learnmd eval` shows what moving either one does.
MIN_SCORE = 0.315
MIN_SHARE_OF_BEST = 0.75
# Where embeddings take part, a similarity above the pivot adds to a match and one below takes from it.
# Both are set for MiniLM, with bench/semantic.py.
_SIMILARITY_PIVOT, _SIMILARITY_WEIGHT = 0.23, 2.0
_CONSIDERED = 12


def for_prompt(search: Search, session: Session) -> str:
    """Those that the session lacks; often none."""
    if not search.size:
        return ""
    similar = None
    if search.ctx.settings.semantic == "hook":
        from updater.recall.semantic import similar_in_time

        similar = similar_in_time(search)
    block = choose(judged(search, similar), session)
    return session.receive(block.cards, block.text())


def judged(search: Search, similar: Mapping[str, float] | None) -> list[Hit]:
    """The best matches, with the irrelevant ones marked as withheld. The prior has no say in that."""
    hits = rank(search, _CONSIDERED, similar)
    strengths = [
        hit.keywords + (0 if hit.similarity is None else _SIMILARITY_WEIGHT * (hit.similarity - _SIMILARITY_PIVOT))
        for hit in hits
    ]
    for hit, strength in zip(hits, strengths, strict=True):
        if strength < MIN_SCORE:
            hit.weakness = "too weak a match"
        elif strength < MIN_SHARE_OF_BEST * max(strengths):
            hit.weakness = "far behind the best match"
        hit.withheld = "" if hit.pin else hit.weakness
    return hits


def choose(hits: list[Hit], session: Session) -> Block:
    """Pack the relevant cards that the agent lacks, and mark each of the others with the reason."""
    block, given = Block(PROMPT_TOKENS, session.room), set(session.given)
    for hit in hits:
        if session.reads(hit):
            hit.withheld = "already in AGENTS.md"
        elif hit.checksum in given:
            hit.withheld = "already given to this session"
        elif hit.withheld:
            continue
        elif hit.weakness and sum(bool(card.pin) for card in block.cards) >= MAX_PINS:
            hit.withheld = f"{MAX_PINS} cards are pinned already"
        elif len(block.cards) == MAX_CARDS:
            hit.withheld = f"{MAX_CARDS} cards rank higher"
        elif block.add_card(hit):
            given.add(hit.checksum)
        else:
            hit.withheld = "no room left"
    return block
