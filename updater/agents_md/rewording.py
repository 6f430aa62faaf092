"""Telling a rewording from a deletion beside an addition.

In doubt it is the latter, which loses nothing: the new bullet is adopted, and the old rule stays out.
"""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from updater.agents_md.document import Bullet
from updater.language.similarity import Shortlist
from updater.language.words import normal, terms

# A rewording has this share of the shorter text's content words. Rules on one topic often share half.
_SHARED = 0.7
# Two words this alike are one, mistyped.
_SAME_LETTERS = 0.75
_COMPARED = 4


def pairs(gone: Mapping[str, str], new: Iterable[Bullet]) -> dict[str, Bullet]:
    """The new bullet that each vanished text has become, by that text's key. Each bullet is used once."""
    bullets, shortlist = {bullet.text: bullet for bullet in new}, Shortlist()
    for text in bullets if gone else ():
        shortlist.add(text, text)
    scored = [(_score(old, text), key, text) for key, old in gone.items() for text in shortlist.near(old, _COMPARED)]
    found: dict[str, Bullet] = {}
    for score, key, text in sorted(scored, reverse=True):
        if score and key not in found and text in bullets:
            found[key] = bullets.pop(text)
    return found


def _score(old: str, new: str) -> float:
    shorter, longer = sorted((terms(old), terms(new)), key=len)
    mended = [word for word in shorter - longer if get_close_matches(word, longer - shorter, 1, _SAME_LETTERS)]
    shared = len(shorter & longer) + len(mended)
    # One word is a topic and no rule, unless little else is said or the old text stands whole.
    is_telling = shared > 1 or (shared == 1 and (len(longer) <= 2 or normal(old) in normal(new)))
    return shared / len(longer) if is_telling and shared >= _SHARED * len(shorter) else 0
