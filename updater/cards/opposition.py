"""When one statement certainly denies another, and when it only seems to."""

from updater.cards.claims import Claim, Wording
from updater.cards.rivals import families
from updater.cards.words import is_content, pattern, stem

# These narrow a rule to a place or an occasion, so that it may be an exception and no contradiction.
_PREPOSITIONS = ("in", "for", "on", "at", "to", "with", "under", "inside", "during", "before", "after")
_NARROWING = frozenset(map(stem, (*_PREPOSITIONS, "when", "if", "unless", "except", "only", "because")))
# What follows one of these is the single value that its subject has: "The docs live in docs/".
_HAS_VALUE = frozenset(map(stem, ["is", "are", "live"]))
_MOST_WORDS_BEFORE_VALUE = 3
# A ban that adds more than this to a rule's words is an exception to it, or about something else.
_MOST_WORDS_ADDED = 1


def reverses(was: Claim, now: Claim) -> bool:
    """Whether `now` certainly denies all that `was` says."""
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
        stop = next((index for index in range(start + 1, len(words)) if words[index] in _NARROWING), len(words))
        keeps_scope = words[start] not in _NARROWING or words[start] == rejected[0]
        if keeps_scope and wording == words[:start] + rejected + words[stop:]:
            return True
    return False


def clashes(was: Claim, now: Claim) -> bool:
    """Whether the two are likely to contradict each other."""
    if was.affirmed != now.affirmed:
        return _forbids(*((now, was) if was.affirmed else (was, now)))
    return was.affirmed and (
        _rejects(was, now) or _rejects(now, was) or _chooses_rival(was, now) or _changes_value(was, now)
    )


def _forbids(ban: Claim, rule: Claim) -> bool:
    banned, wanted = (list(filter(is_content, claim.words)) for claim in (ban, rule))
    if not banned or not wanted:
        return False
    # Order matters beyond two words: that A may import B is no denial that B may not import A.
    if len(banned) == 2 and ban.content == rule.content:
        return True
    return _within(banned, wanted) or (len(banned) - len(wanted) <= _MOST_WORDS_ADDED and _within(wanted, banned))


def _within(part: list[str], whole: list[str]) -> bool:
    rest = iter(whole)
    return all(word in rest for word in part)


def _rejects(choice: Claim, other: Claim) -> bool:
    """Whether `other` asks for what `choice` turns down, and not for what it picks."""
    end = next((index for index, word in enumerate(choice.rejected) if index and word in _NARROWING), None)
    turned_down = frozenset(filter(is_content, choice.rejected[:end])) - choice.content
    return bool(turned_down) and turned_down <= other.content and not choice.content <= other.content


def _chooses_rival(was: Claim, now: Claim) -> bool:
    """Whether they pick rivals for what may be one job. If each names a place or job of its own, they are two rules."""
    dropped, added = was.content - now.content, now.content - was.content
    if min(len(dropped), len(added)) != 1 or not _jobs(was, dropped) & _jobs(now, added):
        return False
    return bool(was.content & now.content) or all({"use", "with"} & set(claim.words) for claim in (was, now))


def _jobs(claim: Claim, words: frozenset[str]) -> set[str]:
    """The sets of rivals that the words belong to. In "bun, not node", bun is no package manager."""
    picked = {family for word in words for family in families(word)}
    return picked & {family for word in claim.rejected for family in families(word)} or picked


def _changes_value(was: Claim, now: Claim) -> bool:
    """Whether they are one sentence but for a number, or for the name of what its subject is or lives in."""
    if len(was.words) != len(now.words):
        return False
    changed = [index for index, word in enumerate(was.words) if word != now.words[index]]
    if len(changed) != 1 or changed == [0]:
        return False
    place = changed[0]
    values = was.words[place], now.words[place]
    if all(map(pattern(r"v?\d[\d.]*\D{0,2}").fullmatch, values)):
        return True
    before = was.words[max(place - _MOST_WORDS_BEFORE_VALUE, 1) : place]
    is_last = place == len(was.words) - 1
    is_name = not all(map(str.isalpha, values)) or was.words[place - 1] == "is"
    return is_last and is_name and not _HAS_VALUE.isdisjoint(before)
