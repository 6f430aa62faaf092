"""A bullet taken apart into what it asks for and what it rules out."""

from dataclasses import dataclass
from functools import lru_cache

from updater.language.sentences import GOES_ON, STOPS, spans
from updater.language.words import is_content, normal, pattern, stem, tokens

_NEGATION = (
    r"\b(?:never|not|cannot|no longer|no|avoid|stop(?= \w+ing)|\w+n't|dont|nunca|jamás|jamais|não|nie|niemals|nicht"
    r"|никогда не|не|(?:không|đừng) bao giờ|không|đừng|jangan pernah|jangan)\b|永远不要|不要|禁止|(?<![分区类级特识])别"
)
# These only add force, so a rule is the same with or without them.
_FORCE = (
    r"\b(?:always|ever|please|must|should|the|an?(?= )|siempre|sempre|toujours|immer|всегда|luôn|selalu)\b"
    r"(?![-./:]\w|/)|^(?:we|you|do)\b|总是|始终|永远|一律|必须|请|必ず|常に|絶対に"
)
# A negation after one of these belongs to a condition: "Deploy when the tests don't fail".
_SUBORDINATE = (
    r"[,:(，]|\b(?:if|when|unless|that|which|because|so|and|or|but|until|while|with|si|cuando|que|если)\b|如果"
)
_CONTRAST = (
    r",? (?:instead of|rather than|en (?:vez|lugar) de|em vez de|au lieu de|anstatt|statt|вместо|а не|thay vì) "
    r"|, (?:and |but )?(?:not|never|no|nicht|pas|bukan) |,?而不是"
)
_SHORTHAND = (
    (r"^(?:from now on|going forward),? |,? (?:from now on|going forward|anymore)(?=$|[,;.])", ""),
    (r"^(?:we )?switch(?:ed)? from (\S+) to (\S+)", r"use \2 instead of \1"),
    (r"^(?:avoid|no) (?!\w+ing\b|longer)(?=\S+(?: \S+)?$)", "never use "),
    (r"^((?:always )?use \S+) (?:and )?not ", r"\1, not "),
    (r"^((?:never|don't|do not|stop) [^,]{1,120}), (use .{1,120}?)(?: instead)?$", r"\1; \2"),
    (r"\b(is|are)n't\b", r"\1 not"),
)
_JAPANESE_ENDING = (
    r"(?:(?P<not>[しわ]ないで|[しわ]ないこと|[しわ]ない)|して|って|すること|うこと|する|う)(?:ください)?$"
)
_MOST_WORDS_BEFORE_NEGATION = 6
# A question is the condition of what follows it: "Unsure? Ask first."
_ENDS = tuple(mark for mark in STOPS if mark != "?")
# These narrow a rule to a place or an occasion, so that it may be an exception and no contradiction.
_PREPOSITIONS = ("in", "for", "on", "at", "to", "with", "under", "inside", "within", "during", "before", "after")
NARROWING = frozenset(map(stem, (*_PREPOSITIONS, "when", "if", "unless", "except", "only", "because")))

Wording = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Claim:
    """One statement, without the words that give it force or negate it."""

    words: Wording
    spelling: Wording  # unstemmed after the first word, since `make test` is not `make tests`
    content: frozenset[str]
    affirmed: bool
    rejected: Wording  # the Y of "X instead of Y"


@lru_cache(maxsize=1024)
def claims(text: str) -> tuple[Claim, ...]:
    """One for each sentence, or each part between semicolons."""
    parts = _spelled_out(normal(text)).split(";")
    return tuple(_claim(part[at:mark]) for part in parts for at, mark, _ in spans(part, _ENDS, GOES_ON) if at < mark)


def _spelled_out(text: str) -> str:
    """Put the short ways of saying a thing into the common one."""
    for short, full in _SHORTHAND:
        text = pattern(short).sub(full, text)
    return text


def _claim(text: str) -> Claim:
    rejected = ""
    if found := pattern(r"(?:i |we )?(?:prefers?|favou?r) (.{1,120}?) (?:over|to) (.+)").fullmatch(text):
        text, rejected = f"use {found[1]}", found[2]
    elif found := pattern(_CONTRAST).search(text):
        text, rejected = text[: found.start()], text[found.end() :]
    affirmed = True
    if found := pattern(_JAPANESE_ENDING).search(text):
        text, affirmed = text[: found.start()], not found["not"]
    elif (found := pattern(_NEGATION).search(text)) and _governs(text[: found.start()], text[found.end() :]):
        text, affirmed = pattern(r"\bdo(?:es)? $").sub("", text[: found.start()]) + text[found.end() :], False
    words = _wording(text)
    stems = tuple(map(stem, words))
    content = frozenset(filter(is_content, stems))
    return Claim(stems, stems[:1] + words[1:], content, affirmed, tuple(map(stem, _wording(rejected))))


def _governs(before: str, after: str) -> bool:
    """Whether a negation denies the whole statement, and is not part of a condition, a name or "not always"."""
    if (
        pattern(_SUBORDINATE).search(before)
        or before.endswith("-")
        or after.startswith(("-", " always", " only", " just"))
    ):
        return False
    return len(before.split()) <= _MOST_WORDS_BEFORE_NEGATION


def _wording(text: str) -> Wording:
    text = pattern(_FORCE).sub(" ", text).replace("使用", "用")
    return tuple(word for word in tokens(text) if word != ",")
