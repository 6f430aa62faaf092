"""The search index: written with each change to a card, read with each prompt."""

from __future__ import annotations

from updater.core.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.core.store import Store

# BM25's constants. The usual length is fixed, so that a card's weights never depend on the other cards.
_SATURATION = 1.2
_LENGTH_EFFECT = 0.5
_USUAL_LENGTH = 26

# Terms that no text yields, under which cards are filed for reasons other than their words.
EVERY = "#"
ALWAYS = "#always"
PIN = "!"

# Takes the workspace and the checkout's root.
SHELVES = "SELECT id FROM shelves WHERE (workspace IS NULL OR workspace = ?1) AND checkout IN ('', ?2)"


def add(store: Store, card_id: str) -> None:
    """File a card as it now is in the store, if it is live."""
    card = store.rows("SELECT * FROM cards WHERE id = ?", card_id)[0]
    if card["status"] != "live":
        return
    place = None if card["scope"] == "global" else card["workspace"], card["checkout"]
    shelf = store.value("SELECT id FROM shelves WHERE workspace IS ? AND checkout = ?", *place)
    if shelf is None:
        shelf = store.value("INSERT INTO shelves (workspace, checkout) VALUES (?, ?) RETURNING id", *place)
    store.run("UPDATE shelves SET size = size + 1 WHERE id = ?", shelf)
    filed = weights(card["text"], card["cues"]) | {EVERY: 0.0}
    if card["always"]:
        filed[ALWAYS] = 0.0
    store.run_many("INSERT INTO postings VALUES (?, ?, ?, ?)", [(shelf, t, card_id, w) for t, w in filed.items()])


def remove(store: Store, card_id: str) -> None:
    store.run("UPDATE shelves SET size = size - 1 WHERE id = (SELECT shelf FROM postings WHERE card = ?)", card_id)
    store.run("DELETE FROM postings WHERE card = ?", card_id)


def weights(text: str, cues: str) -> dict[str, float]:
    found = terms(f"{text}\n{cues}")
    counts = dict.fromkeys(found, 0)
    for term in found:
        counts[term] += 1
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(found) / _USUAL_LENGTH)
    return {term: count * (_SATURATION + 1) / (count + damping) for term, count in counts.items()}
