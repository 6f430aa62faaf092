"""Telling when a reply repeats a card's prose."""

import unicodedata
from collections.abc import Iterator

from updater.language.vocabulary import UNSPACED
from updater.language.words import is_content, pattern, stem

# Fewer words in a row turn up by chance in any reply on the card's subject.
RUN_WORDS = 5
_SUBSTANTIAL_LETTERS = 4
# A word of Chinese or Japanese is about two characters.
_CHARACTERS_A_WORD = 2

# An agent that merely does its job repeats a card's commands and paths.
_CODE = r"(?s)```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|`[^`\n]*`"
_NAME = r"[/\\_=@]|\w\.\w|^--?\w"
_GAP = "`"
_ASCII_BREAKS = "".join(character if character.isalnum() else " " for character in map(chr, range(128)))

Phrase = tuple[str, ...]


def phrases(card_text: str) -> set[Phrase]:
    """The runs of a card's prose that would show it was used."""
    return {run for run in _runs(_prose(card_text)) if _GAP not in run and any(map(_is_substantial, run))}


def in_prose(reply: str, wanted: set[Phrase]) -> set[Phrase]:
    found = anywhere(reply, wanted)  # much quicker, and nearly always empty
    return found and found.intersection(_runs(_prose(reply)))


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
    text = _spaced(text).replace("'", "")
    if text.isascii():
        return text.translate(_ASCII_BREAKS).split()
    return pattern(r"(?:[^\W_]++|[\u0300-\u036f\u0900-\u0963])+").findall(text)


def _spaced(text: str) -> str:
    """In one case and form, with each character of unspaced script as a word."""
    if not text.isascii():
        text = pattern(f"[{UNSPACED}]").sub(r" \g<0> ", unicodedata.normalize("NFKC", text).replace("’", "'"))
    return text.casefold()


def _runs(words: list[str]) -> Iterator[Phrase]:
    runs = zip(*(words[start:] for start in range(RUN_WORDS)), strict=False)
    if all(map(str.isascii, words)):
        return runs
    length = RUN_WORDS * _CHARACTERS_A_WORD
    return (
        tuple(words[start : start + length]) if _is_unspaced(run[0]) else run
        for start, run in enumerate(runs)
        if start + length <= len(words) or not _is_unspaced(run[0])
    )


def _is_unspaced(word: str) -> bool:
    return len(word) == 1 and not word.isascii() and bool(pattern(f"[{UNSPACED}]").match(word))


def _is_substantial(word: str) -> bool:
    return _is_unspaced(word) or (len(word) >= _SUBSTANTIAL_LETTERS and is_content(stem(word)))
