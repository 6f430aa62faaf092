"""Passwords as people make them up, where nothing says what they are: a word, with digits or a symbol."""

import re
import sys
from collections.abc import Iterator

from updater.language.rivals import families
from updater.language.words import is_ordinary, pattern, stem

# Not in a URL, an escape or an issue's number. The search starts at the symbol, which most text lacks.
_SYMBOL = r"[!&*#](?<=[A-Za-z\d].)(?:(?<!#)|(?=[A-Z]))(?=[A-Za-z\d])"
# "Sheet1!A1" is a cell.
_AROUND_SYMBOL = r"[A-Z][a-z][A-Za-z\d]*[!&*#](?![A-Z]{1,2}\d)(?=[A-Za-z]*\d)[A-Za-z\d!]+(?![\w=/(]|[.-]\w)"
_WITH_DIGITS = r"""(?x) (?<![\w/.:=@#$-])
    (?: ([A-Za-z][a-z]{4,}(?:[A-Z][a-z]{3,})?) (\d{2,4}) | ([A-Z][a-z]{4,}) [-_] (\d{2,4}) | ([A-Z][a-z]{7,}) (\d) )
    (?![\w/(-]|\.\w)"""
# Digits in the place of letters, as in "Harb0urLights".
_DIGIT_FOR_LETTER = r"(?<![\w/.:=@#$-])(?=\w{0,20}[A-Z][a-z]*[0134][a-z]{2})[A-Za-z\d.$!]{8,40}\w(?![\w/(-])"
_WIDTHS = ("16", "32", "64", "128", "256", "512")
_SHORTEST, _LONGEST = 9, 40


def sure_spans(text: str) -> Iterator[tuple[int, int]]:
    """With a symbol inside, it is no name of anything."""
    for symbol in pattern(_SYMBOL).finditer(text):
        head = pattern(r"(?<![^\s\"'`(:])[A-Za-z\d]+$").search(text, max(symbol.start() - _LONGEST, 0), symbol.start())
        word = head and pattern(_AROUND_SYMBOL).match(text, head.start(), symbol.end() + _LONGEST)
        if word and len(word[0]) >= _SHORTEST:
            yield word.span()


def likely(text: str, start: int = 0, end: int = sys.maxsize) -> Iterator[re.Match[str]]:
    """With digits alone, it may be the name of a product."""
    for found in pattern(_WITH_DIGITS).finditer(text, start, end):
        word, digits = filter(None, found.groups())
        is_known = is_ordinary(word.lower()) or families(stem(word.lower()))
        if len(found[0]) >= _SHORTEST and digits not in _WIDTHS and not is_known:
            yield found
    yield from pattern(_DIGIT_FOR_LETTER).finditer(text, start, end)
