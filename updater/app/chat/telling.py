"""How the chat's replies name a rule, and say where it stands."""

from collections.abc import Iterable, Mapping

from updater.cards.model import Card
from updater.units import quoted


def lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def place_of(card: Card, guides: Mapping[str, str]) -> str:
    """`guides` gives the guide that holds each card."""
    if card.status == "candidate":
        return "waiting for review"
    if card.status != "live":
        return "not in force" + (f", but still written in {guides[card.id]}" if card.id in guides else "")
    if card.guide:
        return f"written by hand in {card.guide}"
    if card.origin == "file":
        return f"in the file {card.source}" + (", for all your projects" if card.scope == "global" else "")
    if card.id in guides:
        return f"{'written by hand ' if card.origin == 'adopted' else ''}in {guides[card.id]}"
    if card.scope == "global":
        return "global: for all your projects"
    return "private: only for you" if card.private else "in no file, but given to your agents"


def numbered(cards: Iterable[Card], guides: Mapping[str, str]) -> list[str]:
    return [f"{number}. {quoted(card.text)} ({place_of(card, guides)})" for number, card in enumerate(cards, 1)]


def standing(card: Card, guides: Mapping[str, str]) -> str:
    """After a change."""
    place = place_of(card, guides) + ("; enforced" if card.is_enforced else "; not enforced" * card.has_checks)
    return f"{quoted(card.text)} is {f'in force ({place})' if card.status == 'live' else place}."
