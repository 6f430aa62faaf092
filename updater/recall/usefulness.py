"""From feedback to a usefulness prior. Nothing is stored but the signals, so decay needs no upkeep."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.store.database import Store

HALF_LIFE_DAYS = 14
WEIGHTS = {
    "reused": 0.5,  # its words turned up in a reply
    "reobserved": 1.0,  # the user taught it again in another session
    "cited": 1.0,
    "shaped": 1.0,
    "overlooked": 1.0,  # it applied, and the agent missed it
    "up": 5.0,
    "ignored": -0.5,  # counts only for a card that is `disregarded`
    "misled": -5.0,
    "down": -5.0,
}
IGNORED_SESSIONS = 10
# The prior stays within this of 1, and is halfway there at a score of _HALFWAY.
SPREAD, _HALFWAY = 0.5, 5.0
_IDS_A_QUERY = 500

_SIGNALS = """
    SELECT card, signal, max(0, CAST((?{now} - at) / 86400 AS INTEGER)), count(*) FROM (
        SELECT card, signal, at FROM feedback WHERE card IN ({cards})
        UNION ALL
        SELECT card, 'reobserved', max(at) FROM evidence e WHERE card IN ({cards}) GROUP BY card, session
        HAVING session != (SELECT session FROM evidence WHERE card = e.card ORDER BY at LIMIT 1)
    ) GROUP BY 1, 2, 3"""


class Usefulness:
    """One card's signals."""

    def __init__(self) -> None:
        self.counts: dict[str, int] = {}
        self.faded: dict[str, float] = {}  # the counts after decay

    @property
    def disregarded(self) -> bool:
        """Rated ignored in many sessions, and never once of use."""
        return self.counts.get("ignored", 0) >= IGNORED_SESSIONS and all(WEIGHTS[name] < 0 for name in self.counts)

    @property
    def score(self) -> float:
        return sum(WEIGHTS[name] * count for name, count in self.faded.items() if name != "ignored" or self.disregarded)

    @property
    def prior(self) -> float:
        score = self.score
        return 1 + SPREAD * score / (abs(score) + _HALFWAY)


def usefulness(store: Store, cards: str, *values: object) -> dict[str, Usefulness]:
    """For the cards that have signals, among the ids that the SQL `cards` lists. Its parameters are numbered."""
    found: dict[str, Usefulness] = {}
    sql = _SIGNALS.format(cards=cards, now=len(values) + 1)
    for card, signal, days, count in store.rows(sql, *values, time.time()):
        if card not in found:
            found[card] = Usefulness()
        counts, faded = found[card].counts, found[card].faded
        counts[signal] = counts.get(signal, 0) + count
        faded[signal] = faded.get(signal, 0.0) + count * 0.5 ** (days / HALF_LIFE_DAYS)
    return found


def priors(store: Store, card_ids: list[str]) -> dict[str, float]:
    """A multiplier for each card, between 0.5 and 1.5. Silence is 1."""
    found = dict.fromkeys(card_ids, 1.0)
    for start in range(0, len(card_ids), _IDS_A_QUERY):
        some = card_ids[start : start + _IDS_A_QUERY]
        placeholders = ",".join(f"?{number + 1}" for number in range(len(some)))
        found |= {card: each.prior for card, each in usefulness(store, placeholders, *some).items()}
    return found
