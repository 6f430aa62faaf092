"""What stays out of the team's file because it is about the speaker, or because they asked for that."""

import re

from updater.language import phrases
from updater.language.sentences import WITH_CLAUSE_BREAKS, sentences
from updater.language.words import terms
from updater.safety.redaction import redact
from updater.safety.screen import fold, says

_CLAUSE_BREAK = r"[,，、]\s*| (?=(?:and|but|so|because|since|as) )"
# The "I" of a quotation or a command is not the speaker.
_LITERAL = r"`[^`\n]{1,200}`|\"[^\"\n]{1,200}\"|“[^“”\n]{1,200}”"


def is_personal(text: str) -> bool:
    """Whether the text is about the person or their machine rather than the project."""
    return says("personal", fold(redact(text))) or asks_for_privacy(text) or bool(_about_the_speaker(text))


def asks_for_privacy(message: str) -> bool:
    return says("confides", fold(message))


def reveals(bullet: str, sentence: str) -> bool:
    """Whether the bullet repeats any of what the speaker said of themselves. A model rewords away the "I"."""
    return any(not terms(bullet).isdisjoint(terms(clause)) for clause in _about_the_speaker(sentence))


def _about_the_speaker(text: str) -> list[str]:
    """The clauses that mention the speaker, but for those that are plainly about how the work is done."""
    prose = fold(re.sub(_LITERAL, "`x`", text))
    clauses = (part for each in sentences(prose, WITH_CLAUSE_BREAKS) for part in re.split(_CLAUSE_BREAK, each))
    return [clause for clause in clauses if says("speaker", clause) and says("speaker", _without_work(clause))]


def _without_work(clause: str) -> str:
    rest = phrases.pattern("directs", clause).sub("_", clause)
    return phrases.pattern("does", clause).sub("_", rest) if says("work", clause) else rest
