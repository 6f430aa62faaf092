"""How two bullets relate, as far as their words can show.

Shared words cannot tell a repeat from its opposite, so `same` and `replaces` need the same words in the same order.
"""

import heapq
from collections import defaultdict
from collections.abc import Set
from functools import lru_cache
from typing import Literal

from updater.language.choices import backs_up
from updater.language.claims import Claim, claims
from updater.language.opposition import clashes, reverses
from updater.language.rivals import families
from updater.language.sentences import sentences
from updater.language.words import normal, pattern, terms

Relation = Literal["same", "replaces", "conflict", "near", "distinct"]

_NEAR, _SAME_MATTER = 0.6, 1 / 3
# Two paragraphs that share fewer of their words than this clash by chance.
_SAME_SUBJECT = 0.4
# A word that more texts than this hold does little to pick one out.
_COMMON = 200
# Every statement is compared with every other, so a run-on bullet is read only in part, and is never replaced.
_MOST_STATEMENTS, _MOST_WORDS = 8, 80
# A restatement may add this many words that only frame it, as "stop" does in "Stop using X".
_FRAMING_WORDS = 2


def likeness(a: str, b: str) -> float:
    """The share of their content words that two texts have in common, from 0 to 1."""
    ours, theirs = terms(a), terms(b)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else float(normal(a) == normal(b))


def says(old: str, new: str) -> bool:
    """Whether the relation is `same`. Most texts are turned down without being taken apart."""
    return mostly_within(new, terms(old)) and relation(old, new) == "same"


def contradicts(written: str, new: str) -> bool:
    """For running text, where one of many sentences will seem to conflict by chance unless it is on the same matter."""
    verdict, ours, theirs = relation(written, new), _index_terms(written), _index_terms(new)
    return verdict == "replaces" or (verdict == "conflict" and len(ours & theirs) >= _SAME_MATTER * len(ours))


def mostly_within(text: str, known: Set[str]) -> bool:
    """Whether a text with the known terms could say all that this one does."""
    own = terms(text)
    return len(own - known) <= max(_FRAMING_WORDS, len(own) // 2)


def relation(old: str, new: str) -> Relation:
    """What a new statement means for an old one."""
    if normal(old) == normal(new):
        return "same"
    if _index_terms(old).isdisjoint(_index_terms(new)) or not (olds := claims(old)) or not (news := claims(new)):
        return "distinct"
    if not _has_exception(old) and all(any(_repeats(was, now) for was in olds) for now in news):
        return "same"
    comparable = _comparable(news)
    is_read_whole = len(_comparable(olds)) == len(olds)
    if is_read_whole and not _has_exception(new) and _reverses_all(olds, comparable):
        return "replaces"
    dropped, added = _comparable(olds, news), _comparable(news, olds)
    if any(clashes(was, now) for was in dropped for now in added):
        return "conflict"
    return "near" if _rewords(old, new) else "distinct"


def relation_of_passages(old: str, new: str) -> Relation:
    """For texts that may run to several sentences."""
    verdict = relation(old, new)
    long = verdict == "conflict" and max(len(sentences(old)), len(sentences(new))) > 1
    return "distinct" if long and likeness(old, new) < _SAME_SUBJECT else verdict


def _reverses_all(olds: tuple[Claim, ...], news: list[Claim]) -> bool:
    undone = [was for was in olds if any(reverses(was, now) for now in news)]
    return all(was in undone or any(backs_up(was, rule) for rule in undone) for was in olds)


def _comparable(statements: tuple[Claim, ...], unchanged: tuple[Claim, ...] = ()) -> list[Claim]:
    known = set(unchanged)
    return [claim for claim in statements if len(claim.words) <= _MOST_WORDS and claim not in known][:_MOST_STATEMENTS]


def _has_exception(text: str) -> bool:
    """Whether one of its statements limits another, so that neither holds by itself."""
    limits = r"\b(?:except|unless|otherwise|but|only|if|when)\b|^(?:in|for|on) |: "
    return len(claims(text)) > 1 and pattern(limits).search(normal(text)) is not None


def _repeats(was: Claim, now: Claim) -> bool:
    return (was.spelling, was.affirmed) == (now.spelling, now.affirmed) and now.rejected in ((), was.rejected)


def _rewords(old: str, new: str) -> bool:
    """Whether they share most of their words and their stance, and do not each name a thing of their own."""
    if likeness(old, new) < _NEAR or claims(old)[0].affirmed != claims(new)[0].affirmed:
        return False
    only_old, only_new = terms(old) - terms(new), terms(new) - terms(old)
    if all(any(not term.isalpha() or families(term) for term in own) for own in (only_old, only_new)):
        return False
    # One sentence with a word exchanged is about something else: "Never log passwords", "Never log tokens".
    was, now = claims(old)[0].words, claims(new)[0].words
    return not (only_old and only_new and len(was) == len(now) and sum(map(str.__ne__, was, now)) <= len(only_old))


# Room for a whole workspace, which a server shortlists again for each answer that it previews.
@lru_cache(maxsize=16384)
def _index_terms(text: str) -> frozenset[str]:
    """Two texts that are not distinct have one of these in common."""
    content = terms(text)
    return content.union(*map(families, content)) or frozenset([normal(text)])


class Shortlist:
    """Finds the few texts that are worth comparing with a new one."""

    def __init__(self) -> None:
        self._terms: dict[str, frozenset[str]] = {}
        self._keys: dict[str, list[str]] = defaultdict(list)

    def add(self, key: str, text: str) -> None:
        self._terms[key] = _index_terms(text)
        for term in self._terms[key]:
            self._keys[term].append(key)

    def near(self, text: str, limit: int = 8) -> list[str]:
        """Keys, likeliest first."""
        wanted = _index_terms(text)
        found: set[str] = set()
        for keys in sorted((self._keys.get(term, []) for term in sorted(wanted)), key=len):
            if len(keys) > _COMMON and len(found) >= limit:
                break
            found.update(keys)
        size, ranked = len(wanted), []
        for key in found:
            held = self._terms[key]
            shared, other = len(wanted & held), len(held)
            # A short rule that lies within a long one is as likely as one that matches it.
            ranked.append((-shared / (size if size < other else other) - shared / (size + other), key))
        return [key for _, key in heapq.nsmallest(limit, ranked)]
