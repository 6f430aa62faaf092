"""When one statement certainly denies another, and when it only seems to."""

from functools import lru_cache
from itertools import pairwise, takewhile

from updater.language.choices import takes_back
from updater.language.claims import NARROWING, Claim, Wording
from updater.language.rivals import families
from updater.language.words import is_content, pattern, stem

# What follows one of these is the single value that its subject has: "The docs live in docs/".
_HAS_VALUE = frozenset(map(stem, ["is", "are", "live", "moved", "named"]))
_MOST_WORDS_BEFORE_VALUE = 3
# A ban that adds more than this to a rule's words is an exception to it, or about something else.
_MOST_WORDS_ADDED = 1
# These open many rules, and say nothing of their subject.
_PLAIN_WORDS = frozenset(map(stem, ["run", "keep", "write", "add", "put", "make", "give", "most", "least"]))
_OCCASIONS = ("in", "for", "on", "of", "when", "if")
_SLOT_WORDS = 5  # how far the words of an occasion reach
_WORDS_BEFORE_AMENDMENT = 8
# Over stemmed words.
_GONE = r"(\S+) (?:(\S+) )?(?:was|wer|(?:has|hav) been) (?:remov|retir|drop|replac|deprecat)\b"


def reverses(was: Claim, now: Claim) -> bool:
    """Whether `now` certainly denies all that `was` says."""
    if takes_back(was, now):
        return True
    if was.rejected:
        swapped = sorted(was.words + was.rejected) == sorted(now.words + now.rejected) and was.words != now.words
        return swapped and bool(now.rejected) and now.rejected[0] in was.words and was.rejected[0] in now.words
    if was.words == now.words:
        return was.affirmed != now.affirmed
    return was.affirmed and now.affirmed and bool(now.rejected) and _is_ruled_out(was.words, now)


def _is_ruled_out(wording: Wording, choice: Claim) -> bool:
    """Whether `wording` is "use X instead of Y" with Y in the place of X, wherever X starts and ends."""
    words, rejected = choice.words, choice.rejected
    for start in range(len(words)):
        stop = next((index for index in range(start + 1, len(words)) if words[index] in NARROWING), len(words))
        keeps_scope = words[start] not in NARROWING or words[start] == rejected[0]
        if keeps_scope and wording == words[:start] + rejected + words[stop:]:
            return True
    return False


def clashes(was: Claim, now: Claim) -> bool:
    """Whether the two are likely to contradict each other."""
    if was.affirmed != now.affirmed:
        return _forbids(*((now, was) if was.affirmed else (was, now)))
    signs = (_rejects, _retires, _changes_value, _amends)
    return was.affirmed and (_rejects(now, was) or any(sign(was, now) for sign in signs))


def _forbids(ban: Claim, rule: Claim) -> bool:
    banned, wanted = (list(filter(is_content, claim.words)) for claim in (ban, rule))
    if not banned or not wanted:
        return False
    # "Don't commit until asked" is against "Commit after each step".
    if _action(ban, ("until", "unless", "without")) == _action(rule, ("after", "when", "whenever", "automatically")):
        return True
    # Order matters beyond two words: that A may import B is no denial that B may not import A.
    if len(banned) == 2 and ban.content == rule.content:
        return True
    return _within(banned, wanted) or (len(banned) - len(wanted) <= _MOST_WORDS_ADDED and _within(wanted, banned))


def _action(claim: Claim, conditions: tuple[str, ...]) -> Wording:
    """Its words up to the first of these conditions."""
    return tuple(takewhile(lambda word: word not in map(stem, conditions), claim.words))


def _within(part: list[str], whole: list[str]) -> bool:
    rest = iter(whole)
    return all(word in rest for word in part)


def _rejects(choice: Claim, other: Claim) -> bool:
    """Whether `other` asks for what `choice` turns down, and not for what it picks."""
    end = next((index for index, word in enumerate(choice.rejected) if index and word in NARROWING), None)
    turned_down = frozenset(filter(is_content, choice.rejected[:end])) - choice.content
    return bool(turned_down) and turned_down <= other.content and not choice.content <= other.content


def _retires(was: Claim, now: Claim) -> bool:
    """Whether `now` reports the end of something that `was` names: "the cache was removed"."""
    found = pattern(_GONE).search(" ".join(now.words))
    return bool(found and was.content & set(found.groups()) and not pattern(_GONE).search(" ".join(was.words)))


def _changes_value(was: Claim, now: Claim) -> bool:
    """Whether they give one thing rival values: two tools for a job, two numbers, two places, or opposites."""
    ours, theirs = _values(was, now), _values(now, was)
    kinds = ours.keys() & theirs.keys()
    if not kinds:
        return False
    shared = was.content & now.content
    own = (was.content ^ now.content).difference(NARROWING, *(ours[kind] | theirs[kind] for kind in kinds))
    # A narrower subject has a number or a place of its own: "Tests live in tests/", "Test data lives in data/".
    subjects = {word for claim in (was, now) for word in _opening(claim)} - _HAS_VALUE - _PLAIN_WORDS
    if own & subjects and not any(families(word) for kind in kinds for word in ours[kind]):
        return False
    fewest_own = min(len(own & was.content), len(own & now.content))
    if not fewest_own:
        return bool(shared) or all({"use", "with"} & set(claim.words) for claim in (was, now))
    if _named_by(was, own) & _named_by(now, own):
        return False
    subject = _opening(was)[0]
    return len(shared) >= fewest_own or (subject == _opening(now)[0] and subject not in _PLAIN_WORDS)


def _values(claim: Claim, other: Claim) -> dict[str, set[str]]:
    """The values that only `claim` has, by kind. In "bun, not node", bun is no package manager."""
    values: dict[str, set[str]] = {}
    for kind, word in _kinds(claim.words):
        if word not in other.content:
            values.setdefault(kind, set()).add(word)
    turned_down = {family for word in claim.rejected for family in families(word)}
    return {kind: values[kind] for kind in values.keys() & turned_down} or values


@lru_cache(maxsize=1024)
def _kinds(words: Wording) -> list[tuple[str, str]]:
    """Each word that is a value, with each kind of value that it may be."""
    content = ((place, word) for place, word in enumerate(words) if is_content(word))
    return [(kind, word) for place, word in content for kind in families(word) or _literal_kinds(words, place)]


def _literal_kinds(words: Wording, place: int) -> list[str]:
    if place and pattern(r"v?\d[\d.]*\D{0,2}").fullmatch(words[place]):
        return [" ".join(["number of", *filter(is_content, words[place + 1 : place + 2])])]
    before = words[max(place - _MOST_WORDS_BEFORE_VALUE, 1) : place]
    is_name = not words[place].isalpha() or (place == len(words) - 1 and before[-1:] == ("is",))
    return ["name"] if is_name and not _HAS_VALUE.isdisjoint(before) else []


def _named_by(claim: Claim, own: frozenset[str]) -> set[tuple[str, str]]:
    """The slots in which it has a word of its own. Two claims that fill one slot differently are about two things.

    A slot is the subject, the place before a word ("unit tests", "smoke tests"), an occasion, or what follows a number.
    """
    slots = {("subject", "")} if _opening(claim)[0] in own else set()
    slots |= {("before", after) for word, after in pairwise(claim.words) if word in own}
    for place, word in enumerate(claim.words):
        if (word in _OCCASIONS or word.isdigit()) and not own.isdisjoint(claim.words[place + 1 : place + _SLOT_WORDS]):
            slots.add(("after", "" if word.isdigit() else word))
    return slots


def _opening(claim: Claim) -> list[str]:
    """Its first two content words, which mostly name its subject."""
    return list(filter(is_content, claim.words))[:2]


def _amends(was: Claim, now: Claim) -> bool:
    """Whether a long sentence is said again with one word changed, well after it has named its subject."""
    changed = [place for place, pair in enumerate(zip(was.words, now.words, strict=False)) if pair[0] != pair[1]]
    return len(was.words) == len(now.words) and len(changed) == 1 and changed[0] >= _WORDS_BEFORE_AMENDMENT
