"""Whether a message stands behind its statements.

No list could hold every way to quote, question, attribute or retract a rule. So the test runs the other way: a
statement is the speaker's own only when the rest of the message is known to be harmless.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from updater.mining.local import forms, reading
from updater.mining.local.languages import language_of
from updater.mining.local.passages import Words
from updater.mining.local.roles import Role, is_about_the_work, role_of
from updater.mining.local.statement import Part, Remark, Statement

_HARMLESS = frozenset({Role.RULE, Role.FILLER, Role.REASON, Role.ORDER})
_LEADING_UP = frozenset({Role.OBJECTION, Role.RETRACTION, Role.COMPLAINT, Role.REACTION, Role.TALK})
_FURTHER_TALK = frozenset({Role.COMPLAINT, Role.TALK, Role.QUESTION})
# There is no telling where the text that these bring in ends.
_QUOTING = frozenset({Role.INTRODUCTION, Role.LABEL, Role.COMMENT})


class Ownership(Enum):
    OWNED = auto()
    LIKELY = auto()  # only plain talk leads up to it, so hearing it in another session settles it
    UNCLEAR = auto()
    DISOWNED = auto()


@dataclass(frozen=True, slots=True)
class _Side:
    """What stands before a statement, or after it."""

    roles: frozenset[Role] = frozenset()
    nearest: Role = Role.FILLER  # of those that are more than a rule or filler
    on_work: bool = False  # that one is about the work


def ownerships(parts: Sequence[Part], roles: Sequence[Role]) -> dict[int, Ownership]:
    """For each statement, by its place among the parts."""
    before, after = _sides(parts, roles), _sides(parts[::-1], roles[::-1])[::-1]
    return {
        place: _ownership(part, before[place], after[place])
        for place, part in enumerate(parts)
        if isinstance(part, Statement)
    }


def stands_behind(message: str, sentence: str) -> bool:
    """The same test, for one sentence of any form."""
    before, _, after = (list(reading.parts(each)) for each in message.partition(sentence))
    words = Words.of(sentence)
    own = Statement(quote=sentence, words=words, language=language_of(words.plain), form=forms.ORDER, kind="preference")
    parts = [*before, own, *after]
    roles = [role_of(part) if isinstance(part, Remark) else Role.RULE for part in parts]
    return ownerships(parts, roles)[len(before)] in (Ownership.OWNED, Ownership.LIKELY)


def _sides(parts: Sequence[Part], roles: Sequence[Role]) -> list[_Side]:
    sides = [_Side()]
    for part, role in zip(parts[:-1], roles, strict=False):
        last = sides[-1]
        if role in (Role.RULE, Role.FILLER):
            sides.append(_Side(last.roles | {role}, last.nearest, last.on_work))
        else:
            remark = part if isinstance(part, Remark) else Remark(part.words.plain, part.language)
            sides.append(_Side(last.roles | {role}, role, is_about_the_work(remark)))
    return sides


def _ownership(statement: Statement, before: _Side, after: _Side) -> Ownership:
    if statement.form is forms.REMEMBER:
        # To ask for it is to own it, unless the request is itself quoted or taken back.
        is_framed = before.nearest is Role.INTRODUCTION or after.nearest in (Role.OBJECTION, Role.RETRACTION)
        return Ownership.UNCLEAR if is_framed else Ownership.OWNED
    if before.nearest in _QUOTING or after.nearest in (Role.COMMENT, Role.RETRACTION, Role.OBJECTION):
        return Ownership.UNCLEAR if statement.voiced or statement.form is forms.LISTED else Ownership.DISOWNED
    if before.roles & (_QUOTING - {Role.COMMENT} if statement.voiced else _QUOTING):
        return Ownership.UNCLEAR
    if statement.voiced:
        # The speaker's own voice may follow what led up to it, and the talk may go on about the work.
        is_own_fact = statement.kind == "fact" or statement.form is forms.PERSONAL
        may_follow = _HARMLESS | {Role.POINTING_ORDER} | (_FURTHER_TALK if is_own_fact else frozenset())
        goes_on = after.on_work and not after.roles & {Role.RETRACTION, Role.OBJECTION}
        if (before.on_work or before.nearest in may_follow | _LEADING_UP) and (goes_on or after.roles <= may_follow):
            return Ownership.OWNED
    elif after.roles <= _HARMLESS:
        # The commonest way to teach: say what went wrong, and then the rule.
        corrects = before.nearest is Role.COMPLAINT and before.roles <= _HARMLESS | _LEADING_UP
        if corrects or before.roles <= _HARMLESS | {Role.OBJECTION}:
            return Ownership.OWNED
    is_likely = before.nearest in _HARMLESS | _LEADING_UP and after.roles <= _HARMLESS
    return Ownership.LIKELY if is_likely else Ownership.UNCLEAR
