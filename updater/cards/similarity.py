"""How two bullets relate, as far as their words can show."""

from collections import defaultdict
from typing import Literal

from updater.cards.words import normal, terms

__all__ = ["Relation", "Shortlist", "likeness", "normal", "relation"]

Relation = Literal["same", "replaces", "conflict", "near", "distinct"]
_NEAR = 0.7


def likeness(a: str, b: str) -> float:
    """The share of their content words that two texts have in common, from 0 to 1."""
    ours, theirs = terms(a), terms(b)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else float(normal(a) == normal(b))


def relation(old: str, new: str) -> Relation:
    if normal(old) == normal(new):
        return "same"
    return "near" if likeness(old, new) >= _NEAR else "distinct"


class Shortlist:
    """Finds the few texts that are worth comparing with a new one."""

    def __init__(self) -> None:
        self._terms: dict[str, frozenset[str]] = {}
        self._keys: dict[str, list[str]] = defaultdict(list)

    def add(self, key: str, text: str) -> None:
        self._terms[key] = terms(text) | {normal(text)}
        for term in self._terms[key]:
            self._keys[term].append(key)

    def near(self, text: str, limit: int = 8) -> list[str]:
        """Keys, likeliest first."""
        wanted = terms(text) | {normal(text)}
        found = sorted({key for term in wanted for key in self._keys.get(term, ())})
        return sorted(found, key=lambda key: -len(wanted & self._terms[key]) / len(wanted | self._terms[key]))[:limit]
