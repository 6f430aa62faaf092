"""Which of a checkout's cards apply to the work at hand, and which are overridden. It needs no store."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.recall.hit import Fields
    from updater.recall.work import Work


def applying(work: Work, cards: list[Fields], rivals: list[Fields]) -> list[Fields]:
    """`rivals` holds the cards that replace one of these, or share its key."""
    sure = [rival for rival in rivals if _fits(work, rival, surely=True)]
    return unbeaten([card for card in cards if _fits(work, card)], sure)


def unbeaten(cards: list[Fields], rivals: list[Fields]) -> list[Fields]:
    replaced = {rival["replaces"] for rival in rivals}
    best = {rival["key"]: _rank(rival) for rival in sorted(rivals, key=_rank) if rival["key"]}
    return [
        card
        for card in cards
        if card["id"] not in replaced and not (card["key"] in best and _rank(card) < best[card["key"]])
    ]


def is_narrowed(card: Fields) -> bool:
    return bool(card["paths"] or card["language"])


def _fits(work: Work, card: Fields, surely: bool = False) -> bool:
    if not is_narrowed(card):
        return True
    from updater.recall.narrowing import MAYBE, YES, fit

    return fit(work, card) >= (YES if surely else MAYBE)


def _rank(card: Fields) -> tuple[bool | int, ...]:
    """The narrowest scope wins, except that a checkout may be a stranger's and so never outranks the user."""
    depth = min(glob.count("/") + 1 for glob in card["paths"].split("\n")) if card["paths"] else 0
    return not card["checkout"], bool(card["branch"]), depth, bool(card["language"]), card["scope"] != "global"
