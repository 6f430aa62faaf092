"""Telling a rewording from a deletion beside an addition."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher

from updater.agents_md.baseline import Placement
from updater.agents_md.document import Bullet, Document
from updater.agents_md.matching import key
from updater.cards.model import Card
from updater.cards.wording import fingerprint
from updater.language.similarity import likeness

# A new bullet is a rewording of a vanished one when they are this alike, or somewhat alike in the same place.
REWORDED, REWORDED_IN_PLACE = 0.6, 0.2
SAME_LETTERS = 0.8


def pairs(
    gone: Iterable[Card], document: Document, matched: Mapping[Bullet, str], was: Mapping[str, Placement]
) -> Iterator[tuple[Card, Bullet, bool]]:
    """Each vanished card with each unknown bullet that could be it, and whether that is in its place. Best first."""
    present = set(matched.values())
    kept = {card: placed for card, placed in was.items() if card in present and placed.is_bullet}

    def in_place(card: Card, bullet: Bullet) -> bool:
        """Whether both follow the same surviving bullet."""
        if card.id not in was or was[card.id].place != bullet.kind:
            return False
        then = [other for other, placed in kept.items() if placed.position < was[card.id].position]
        now = [matched[each] for each in document.bullets if each.line < bullet.line and matched.get(each) in kept]
        return then[-1:] == now[-1:]

    found = []
    for card in gone:
        for bullet in (bullet for bullet in document.bullets if bullet not in matched):
            score, placed = _likeness(card, bullet), in_place(card, bullet)
            if score >= (REWORDED_IN_PLACE if placed else REWORDED):
                found.append((score + placed * REWORDED_IN_PLACE, card, bullet, placed))
    return (each[1:] for each in sorted(found, key=lambda each: -each[0]))


def _likeness(card: Card, bullet: Bullet) -> float:
    """By words, or by letters where a typo was mended."""
    letters = SequenceMatcher(None, fingerprint(card.text), key(bullet))
    spelling = letters.ratio() if letters.quick_ratio() >= SAME_LETTERS else 0
    return max(likeness(card.text, bullet.text), spelling if spelling >= SAME_LETTERS else 0)
