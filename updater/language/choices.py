"""Rules that only pick a thing, "Use X for Y, not Z", and the statements that take such a choice back."""

from dataclasses import dataclass
from functools import lru_cache

from updater.language.claims import NARROWING, Claim, Wording
from updater.language.rivals import families
from updater.language.words import is_content, stem, tokens

_MOST_PURPOSE_WORDS = 3
_OPENS_SCOPE = NARROWING | {"as"}
_OPENS_PURPOSE = ("for", "to", "as")
# With one of these, "for ..." says more than a purpose: "Use tabs for Makefiles" is an exception to "Use spaces".
_NO_PURPOSE = """
    and or but legacy old existing new other backend frontend server client mobile app service folder directory module
    file makefile yaml markdown ci production staging local now
"""
_NOT_IN_PURPOSE = NARROWING | frozenset(map(stem, _NO_PURPOSE.split()))
_NO_SCOPE = [
    tuple(map(stem, tokens(words)))
    for words in ("in this repo", "in this repository", "in this project", "for this project", "here", "everywhere")
]


@dataclass(frozen=True, slots=True)
class _Choice:
    used: Wording
    rejected: Wording
    scope: Wording


def takes_back(was: Claim, now: Claim) -> bool:
    """Whether `now` rejects the very thing that `was` picks, and `was` says nothing else of substance."""
    old, new = _choice(was), _choice(now)
    if not (was.affirmed and old and new) or old.used != (new.rejected if now.affirmed else new.used):
        return False
    return new.scope in ((), old.scope) and _is_purpose(old.scope) and _is_alternative(old.rejected, old.used)


def backs_up(ban: Claim, rule: Claim) -> bool:
    """Whether a ban only names the alternative to a rule's choice: "Use pnpm. Never use npm."."""
    banned, picked = _choice(ban), _choice(rule)
    return bool(banned and picked and rule.affirmed and not ban.affirmed and _are_rivals(banned.used, picked.used))


@lru_cache(maxsize=1024)
def _choice(claim: Claim) -> _Choice | None:
    if claim.words[:1] != ("use",):
        return None
    used, scope = _split(claim.words[1:])
    rejected, later_scope = _split(claim.rejected[claim.rejected[:1] == ("use",) :])
    return _Choice(used, rejected, scope + later_scope) if used else None


def _split(words: Wording) -> tuple[Wording, Wording]:
    """A thing, and where or what it is for."""
    for phrase in _NO_SCOPE:
        if words[-len(phrase) :] == phrase:
            words = words[: -len(phrase)]
    end = next((place for place, word in enumerate(words) if word in _OPENS_SCOPE), len(words))
    return words[:end], tuple(word for word in words[end:] if word != "all")


def _is_purpose(scope: Wording) -> bool:
    words = scope[1:]
    is_plain = len(words) <= _MOST_PURPOSE_WORDS and all(map(str.isalpha, words)) and _NOT_IN_PURPOSE.isdisjoint(words)
    return not scope or (scope[0] in _OPENS_PURPOSE and is_plain)


def _is_alternative(rejected: Wording, used: Wording) -> bool:
    """In "Use jest, never mock the database", what follows the comma is a rule of its own."""
    return len(rejected) <= 1 or _are_rivals(rejected, used) or rejected[1:] == used[1:] or rejected[:-1] == used[:-1]


def _are_rivals(others: Wording, used: Wording) -> bool:
    kinds = {family for word in used for family in families(word)}
    return all(kinds & families(word) for word in others if is_content(word))
