"""A card on its way to an agent."""

from __future__ import annotations

from updater.store.home import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # What recall needs of a card, from the store or from a snapshot. scope.py selects them.
    Fields = dict[str, Any]


def tokens_in(text: str) -> int:
    """An estimate: four characters of ASCII, or one of another script, to a token."""
    plain = len(text.encode("ascii", "ignore"))
    return (plain + 3) // 4 + len(text) - plain


class Hit:
    """A card, and how it came by its rank."""

    def __init__(self, row: Fields) -> None:
        self.row = row
        self.id: str = row["id"]
        self.text: str = row["text"]
        self.kind: str = row["kind"]
        self.tokens = tokens_in(self.text)
        self.wording = checksum(self.text)  # as a bullet has it
        # Equal for two cards that would tell an agent the same.
        narrowing = row["paths"] + row["language"]
        self.checksum = f"{self.wording}+{checksum(narrowing)}" if narrowing else self.wording
        self.score = 0.0  # what the order follows
        self.keywords = 0.0  # BM25
        self.terms: dict[str, float] = {}  # each matching term's share of `keywords`
        self.similarity: float | None = None  # where embeddings took part: 0 for the median card, 1 at most
        self.prior = 1.0
        self.pin = ""  # the trigger that fired
        self.weakness = ""  # why the match alone does not earn it a place
        self.withheld = ""  # why a hook would not deliver it
        self.at_start = False  # a session would get it before any prompt
