"""Hand-written triggers: keywords and path globs that pin a card to a prompt."""

from __future__ import annotations

from updater.recall.scope import TRIGGER
from updater.recall.terms import stem, words
from updater.workspace.globs import has_wildcard, is_glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.recall.scope import Search


def filing_term(trigger: str) -> str:
    """The term under which the index holds a trigger: a word that any matching prompt must have, if there is one."""
    pieces = trigger.replace(".", "/").split("/")
    literal = words(" ".join(piece for piece in pieces if not has_wildcard(piece)) if is_glob(trigger) else trigger)
    return TRIGGER + (stem(literal[-1]) if literal else "")


def filing_terms(scope: Search) -> list[str]:
    """Where the index holds the triggers that may fire."""
    return [TRIGGER + each for each in {"", *scope.query.stems, *map(stem, words(scope.work.folder))}]


def fired(scope: Search, triggers: str) -> str:
    """The first of a card's triggers that the prompt meets, or empty."""
    for trigger in filter(None, triggers.split("\n")):
        if is_glob(trigger) and scope.work.is_under(trigger):
            return trigger
        if not has_wildcard(trigger) and _is_said(scope, trigger):
            return trigger
    return ""


def _is_said(scope: Search, keyword: str) -> bool:
    phrase = " ".join(map(stem, words(keyword)))
    # The punctuation of `c++` or `.env` is part of the keyword, and unspaced script has no word breaks to go by.
    literally = keyword.casefold() in scope.query.text.casefold()
    if not keyword.replace(" ", "").replace("-", "").replace("_", "").isalnum() and not literally:
        return False
    return f" {phrase} " in f" {' '.join(scope.query.stems)} " or (literally and not keyword.isascii())
