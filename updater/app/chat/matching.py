"""Which rules a person's description means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from updater.cards.model import Card
from updater.language.similarity import relation
from updater.language.words import is_everyday, normal, terms
from updater.mining.local.clauses import form_of
from updater.mining.local.languages import language_of
from updater.mining.local.passages import Words

# Shorter, it may as well be a word or a port.
_SHORTEST_ID = 6


@dataclass(frozen=True)
class Matches:
    cards: list[Card]  # best first
    is_clear: bool = False  # there is one, and no doubt that it is meant
    is_whole: bool = False  # each has all the words of the description


def matches(cards: Sequence[Card], description: str) -> Matches:
    """By id or wording; else those that hold all of its words; else, and never clearly, those that hold some."""
    if named := named_by(cards, description):
        return Matches(named, len(named) == 1, True)
    wanted = _words(description)
    shared = {card.id: wanted & _words(card.text) for card in cards}
    if wanted and (whole := [card for card in cards if shared[card.id] == wanted]):
        is_telling = not all(map(is_everyday, wanted))
        return Matches(whole, len(whole) == 1 and is_telling and not _differs(whole[0].text, description), True)
    telling = {word for word in wanted if not is_everyday(word)} or wanted
    near = [card for card in cards if telling & _words(" ".join((card.text, *card.cues)))]
    return Matches(sorted(near, key=lambda card: -len(shared[card.id])))


def named_by(cards: Sequence[Card], name: str) -> list[Card]:
    name = normal(name.removeprefix("- ").strip("\"'“”"))
    return [c for c in cards if normal(c.text) == name or (len(name) >= _SHORTEST_ID and c.id.startswith(name))]


def _words(text: str) -> frozenset[str]:
    """Names are taken apart, so that "vendor" finds `vendor/`."""
    return terms(re.sub(r"[-./:@=_*]", " ", text))


def _differs(rule: str, description: str) -> bool:
    """Whether it has the rule's words and another sense: "never use tabs", "all but German"."""
    said, language = Words.of(description), language_of(description.lower())
    if any(language.has(key, said.plain) and not language.has(key, rule.lower()) for key in ("negation", "objection")):
        return True
    return bool(form_of(said, language)) and relation(rule, description) in ("replaces", "conflict")
