"""Ranking the cards in scope against a prompt."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _sqlite3 import Row


def tokens_in(text: str) -> int:
    """An estimate: four characters of ASCII, or one of another script, to a token."""
    plain = len(text.encode("ascii", "ignore"))
    return (plain + 3) // 4 + len(text) - plain


class Hit:
    """A card, and how it came by its rank."""

    def __init__(self, row: Row) -> None:
        self.id: str = row["id"]
        self.text: str = row["text"]
        self.kind: str = row["kind"]
        self.tokens = tokens_in(self.text)
        self.score = 0.0  # what the order follows
        self.keywords = 0.0  # BM25
        self.terms: dict[str, float] = {}  # each matching term's share of `keywords`
        self.similarity: float | None = None  # cosine, where embeddings took part
        self.prior = 1.0
        self.pin = ""  # the trigger that matched
        self.withheld = ""  # why a hook would not deliver it
