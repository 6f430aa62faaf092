"""Telling when a reply repeats a card's prose."""

import unicodedata
from collections.abc import Iterator

from updater.cards.words import UNSPACED, is_content, pattern, stem

# Fewer words in a row turn up by chance in any reply on the card's subject.
RUN_WORDS = 5
_SUBSTANTIAL_LETTERS = 4
# A word of Chinese or Japanese is about two characters.
_CHARACTERS_A_WORD = 2

# An agent that merely does its job repeats a card's commands and paths.
_CODE = r"(?s)```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|`[^`\n]*`"
_NAME = r"[/\\_=@]|\w\.\w|^--?\w"
_GAP = "`"

Phrase = tuple[str, ...]


def phrases(card_text: str) -> set[Phrase]:
    """The runs of a card's prose that would show it was used."""
    return {phrase for phrase in _runs(_prose(card_text)) if any(map(_is_substantial, phrase))}


def in_prose(reply: str, wanted: set[Phrase]) -> set[Phrase]:
    return wanted.intersection(_runs(_prose(reply)))


def anywhere(text: str, wanted: set[Phrase]) -> set[Phrase]:
    """Code counts too: words that the user pasted in a fence are still not the card's doing."""
    return wanted.intersection(_runs(_words(text)))


def _prose(text: str) -> list[str]:
    """The words, with a gap wherever code, a path or a URL stood."""
    is_name, words = pattern(_NAME).search, []
    text = pattern(_CODE).sub(f" {_GAP} ", text)
    for chunk in _spaced(text).split():
        if chunk.isalpha():
            words.append(chunk)
        else:
            words += [_GAP] if chunk == _GAP or is_name(chunk.strip("_")) else _words(chunk)
    return words


def _words(text: str) -> list[str]:
    return pattern(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963])+").findall(_spaced(text).replace("'", ""))


def _spaced(text: str) -> str:
    """In one case and form, with each character of unspaced script as a word."""
    if not text.isascii():
        text = pattern(f"[{UNSPACED}]").sub(r" \g<0> ", unicodedata.normalize("NFKC", text).replace("’", "'"))
    return text.casefold()


def _runs(words: list[str]) -> Iterator[Phrase]:
    for start in range(len(words) - RUN_WORDS + 1):
        length = RUN_WORDS * (_CHARACTERS_A_WORD if _is_unspaced(words[start]) else 1)
        run = tuple(words[start : start + length])
        if len(run) == length and _GAP not in run:
            yield run


def _is_unspaced(word: str) -> bool:
    return len(word) == 1 and not word.isascii() and bool(pattern(f"[{UNSPACED}]").match(word))


def _is_substantial(word: str) -> bool:
    return _is_unspaced(word) or (len(word) >= _SUBSTANTIAL_LETTERS and is_content(stem(word)))
