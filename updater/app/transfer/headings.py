"""Which of the headings above a statement it needs, to mean the same when it is read alone."""

import re
from collections.abc import Sequence

from updater.language.words import stem, terms
from updater.safety.screen import says

# A heading of only these words says nothing of where or when its rules apply.
_GENERIC = """
    rule guideline guide guidance note instruction convention preference fact learned workspace project repo repository
    codebase general common core key main basic important critical essential mandatory required hard golden other misc
    miscellaneous additional more overview summary introduction intro about context background detail principle standard
    best good practice tip reminder remember gotcha pitfall step quick reference memory personal global code coding
    style development dev workflow working agreement policy agent assistant ai agents.md claude.md gemini.md
"""
_GENERIC_TERMS = frozenset(map(stem, _GENERIC.split()))
_CONDITION = re.compile(r"\W*(?:in|inside|on|for|when|whenever|while|if|unless|before|after|during|only)\s", re.I)
_FORBIDDING = re.compile(r"\b(?:bad|wrong|deprecated)\b|[❌🚫⛔]")


def needed(headings: Sequence[str], text: str) -> list[str]:
    """All but those that are generic, or only name a subject that the text names too."""
    return [each for each in headings if forbids(each) or is_condition(each) or _subject(each) - terms(text)]


def is_condition(heading: str) -> bool:
    return _CONDITION.match(heading) is not None and bool(terms(heading) - terms("this project, repo or repository"))


def forbids(heading: str) -> bool:
    heading = heading.lower().replace("’", "'")
    return bool(_FORBIDDING.search(heading)) or says("bans", heading) or says("negation", heading)


def _subject(heading: str) -> frozenset[str]:
    return terms(re.sub(r"^[\d.)]+ ", "", heading)) - _GENERIC_TERMS
