"""What a sentence that states no rule is doing in its message, as far as its grammar shows."""

from enum import Enum, auto

from updater.language.words import pattern
from updater.mining.local.clauses import COLON
from updater.mining.local.statement import Remark
from updater.safety.personal import asks_for_privacy

# A sentence with fewer words leans on its neighbour for its subject: "Thoughts?", "Bad idea."
_SELF_STANDING, _AT_LENGTH = 5, 10


class Role(Enum):
    RULE = auto()
    FILLER = auto()  # Thanks!
    REASON = auto()  # Because CI does.
    ORDER = auto()  # Fix the login redirect.
    POINTING_ORDER = auto()  # Fix it.
    COMPLAINT = auto()  # The build failed again.
    TALK = auto()  # The export has a row for each invoice.
    QUESTION = auto()  # How do I add a dev dependency?
    REACTION = auto()  # That is a lot of lines.
    OBJECTION = auto()  # No, ...
    RETRACTION = auto()  # Scratch that.
    INTRODUCTION = auto()  # My notes:
    LABEL = auto()  # Option A: ...
    COMMENT = auto()  # Is that right? The wiki says so.
    UNKNOWN = auto()  # I found this in the wiki.


def role_of(remark: Remark) -> Role:
    if asks_for_privacy(remark.plain):  # which makes the rule private, and takes nothing back
        return Role.FILLER
    if remark.objects:
        return Role.OBJECTION
    if remark.introduces:
        return Role.INTRODUCTION
    language, whole = remark.language, remark.plain
    lead = language.skip("lead", whole)
    plain, bare = whole[lead:], whole[lead:].rstrip(" ,;.!，；。！")
    objects = language.has("objection", whole[:lead])
    asks = not language.opens("tag", whole) and ("?" in whole or "？" in whole or language.has("question", plain))
    is_known = any(language[key].fullmatch(bare) for key in ("heading", "proceed", "tail", "remember_above"))
    if not asks and (not bare or is_known or language.opens("tag", whole)):
        return Role.OBJECTION if objects else Role.FILLER
    points = language.has("pronoun", plain) or language.has("dangling", plain)
    is_short = _length(plain) < _SELF_STANDING
    wavers = objects or language.has("hedge", plain) or language.has("false_friend", plain)
    if language.has("reported", plain) or language.has("rules", plain):
        return Role.RETRACTION if objects else Role.COMMENT
    if pattern(COLON).search(whole):
        return Role.LABEL
    if not wavers and language.opens("task", plain):
        return Role.POINTING_ORDER if points else Role.ORDER
    if not (wavers or asks or points) and language.opens("reason", plain):
        return Role.REASON
    if language.opens("reproach", plain) and not (asks and points):
        return Role.OBJECTION if objects else Role.COMPLAINT
    if asks:
        return Role.COMMENT if points or is_short else Role.UNKNOWN if wavers else Role.QUESTION
    if (objects and points) or (is_short and (wavers or language["pronoun"].fullmatch(bare.rpartition(" ")[2]))):
        return Role.RETRACTION
    is_title = is_short and not points and plain[-1:].isalnum()
    complains = language.has("trouble", plain)
    if is_title or (not complains and (language.has("ahead", plain) or language.has("past", plain))):
        return Role.UNKNOWN
    if wavers or points or is_short:
        return Role.REACTION
    return Role.COMPLAINT if complains else Role.TALK


def is_about_the_work(remark: Remark) -> bool:
    """Whether it speaks of code or tools, or at length, without wavering. What disowns a rule is short, and of it."""
    language, plain = remark.language, remark.plain
    if any(language.has(key, plain) for key in ("objection", "hedge", "false_friend", "reported", "rules")):
        return False
    if language.opens("conjunction", plain):  # "Or should we..."
        return False
    is_technical = "`" in plain or any(language.names(key, plain) for key in ("craft", "tool", "practice"))
    return is_technical or (_length(plain) >= _AT_LENGTH and not language.opens("pronoun", plain))


def _length(plain: str) -> int:
    """In words. Two characters of a script that is written without spaces make about one."""
    return len(pattern(r"[ぁ-ヿ一-鿿]{1,2}|[^\sぁ-ヿ一-鿿]+").findall(plain))
