"""Writing the search index. Whatever can be worked out before the prompt arrives is worked out here."""

from collections import Counter
from functools import cache
from typing import Protocol

from updater.language.data import load
from updater.recall.scope import ALWAYS, EVERY
from updater.recall.terms import stem, terms
from updater.recall.triggers import filing_term
from updater.store.database import Store

# BM25's k1 and b. The usual length, in terms, is fixed so that a card's weights never depend on the other cards.
_SATURATION = 0.3
_LENGTH_EFFECT = 0.3
_USUAL_LENGTH = 26

# A few dozen cards cannot show that "table" says less than "gdpr", so two lists do. An unlisted word is worth 1.
_COMMON_WORTH, _EVERYDAY_WORTH = 0.6, 0.4
# In a card with so many unlisted words, they are another language's and mostly ordinary.
_FOREIGN_SHARE, _FOREIGN_TERMS, _FOREIGN_WORTH = 0.85, 6, 0.8

_FILED = (
    "text",
    "cues",
    "triggers",
    "status",
    "always",
    "scope",
    "workspace",
    "checkout",
    "kind",
    "confirmed",
    "origin",
)


class Card(Protocol):
    """As much of a card as the index files."""

    @property
    def id(self) -> str: ...
    @property
    def workspace(self) -> int | None: ...
    @property
    def checkout(self) -> str: ...
    @property
    def scope(self) -> str: ...
    @property
    def status(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def origin(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def cues(self) -> tuple[str, ...]: ...
    @property
    def triggers(self) -> tuple[str, ...]: ...
    @property
    def always(self) -> bool: ...
    @property
    def confirmed(self) -> bool: ...
    @property
    def said_at(self) -> float: ...


def add(store: Store, card: Card) -> None:
    if card.status != "live":
        return
    place = None if card.scope == "global" else card.workspace, card.checkout
    collection = store.value("SELECT id FROM collections WHERE workspace IS ? AND checkout = ?", *place)
    if collection is None:
        collection = store.value("INSERT INTO collections (workspace, checkout) VALUES (?, ?) RETURNING id", *place)
    store.run("UPDATE collections SET size = size + 1 WHERE id = ?", collection)
    lists = [EVERY, *([ALWAYS] if card.always else []), *map(filing_term, card.triggers)]
    filed = _weights(card) | dict.fromkeys(lists, _standing(card))
    store.run_many("INSERT INTO postings VALUES (?, ?, ?, ?)", [(collection, t, card.id, w) for t, w in filed.items()])


def remove(store: Store, card_id: str) -> None:
    store.run(
        "UPDATE collections SET size = size - 1 WHERE id = (SELECT collection FROM postings WHERE card = ?)", card_id
    )
    store.run("DELETE FROM postings WHERE card = ?", card_id)


def update(store: Store, old: Card, new: Card) -> None:
    if any(getattr(old, name) != getattr(new, name) for name in _FILED):
        remove(store, old.id)
        add(store, new)
    if (old.text, old.cues) != (new.text, new.cues):
        store.run("DELETE FROM vectors WHERE card = ?", old.id)


def save_vector(store: Store, card: str, revision: int, model: str, signs: bytes, vector: bytes) -> None:
    """Unless the card has changed, or been forgotten, while the server was at work."""
    save = "INSERT OR REPLACE INTO vectors SELECT id, ?, ?, ? FROM cards WHERE id = ? AND revision = ?"
    store.run(save, model, signs, vector, card, revision)


def _standing(card: Card) -> float:
    """Its place when no prompt decides: the user's own before a checkout's or an import's, vouched for, a preference,
    the newest."""
    is_own = not card.checkout and card.origin != "imported"
    return 1 + 0.4 * is_own + 0.2 * card.confirmed + 0.1 * (card.kind == "preference") + card.said_at / 1e12


def _weights(card: Card) -> dict[str, float]:
    counts = Counter(terms("\n".join((card.text, *card.cues))))
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * counts.total() / _USUAL_LENGTH)
    listed = _worths()
    foreign = len(counts) >= _FOREIGN_TERMS and len(counts.keys() - listed.keys()) > _FOREIGN_SHARE * len(counts)
    unlisted = _FOREIGN_WORTH if foreign else 1.0
    weights = {}
    for term, count in counts.items():
        worth = _EVERYDAY_WORTH if term.isdigit() else listed.get(term, unlisted)
        weights[term] = worth * count * (_SATURATION + 1) / (count + damping)
    return weights


@cache
def _worths() -> dict[str, float]:
    tiers = ("common", _COMMON_WORTH), ("everyday", _EVERYDAY_WORTH)
    return {stem(word): worth for name, worth in tiers for word in load("en")["words"][name].split()}
