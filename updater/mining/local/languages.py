"""The patterns in the `miner` tables of language/data/, compiled on use."""

import re
from functools import cache
from typing import Any

from updater.language.data import LANGUAGES, load

# `\b` would miss a Latin word that touches Chinese or Japanese text, and would split "don't".
_LETTER = "[0-9_a-zà-ɏа-яёḁ-ỿ]"
_EDGE = f"(?!(?<={_LETTER}){_LETTER})"
_COMPOUND = re.compile("[-./'][a-z]")
# The parts of "os.path" and "de-dup" are not words of any language.
_IDENTIFIER = re.compile(r"(?<![a-z0-9])[a-z0-9]+(?:[-./][a-z0-9]+)+")
# An English sentence may quote this many characters of another script for each of its common words.
_CHARACTERS_PER_WORD = 3
_NOTHING = "(?!)"
_PUNCTUATION = " \t,;:.!?，；：。！？、…–—-"


class Language:
    """One language's patterns. They expect lower-case text."""

    def __init__(self, table: dict[str, Any]) -> None:
        self.rewrites: dict[str, str] = table.pop("rewrites", {})
        self._table: dict[str, str] = table
        self._compiled: dict[str, re.Pattern[str]] = {}
        self.keys = tuple(table)
        self.stop: str = table.get("stop", ".")

    def __getitem__(self, key: str) -> re.Pattern[str]:
        if key not in self._compiled:
            edge = "" if key == "script" else _EDGE
            self._compiled[key] = re.compile(f"{edge}{self._source(key)}{edge}")
        return self._compiled[key]

    def _source(self, key: str) -> str:
        alternatives = "|".join(self._table.get(key, _NOTHING).split("\n"))
        return "(?:" + re.sub(r"\{([a-z_]+)\}", lambda name: self._source(name[1]), alternatives) + ")"

    def opens(self, key: str, text: str) -> bool:
        return self[key].match(text) is not None

    def has(self, key: str, text: str) -> bool:
        return self[key].search(text) is not None

    def names(self, key: str, text: str) -> bool:
        """For topics, whose English words programmers use in every language."""
        return self.has(key, text) or english().has(key, text)

    def skip(self, key: str, text: str, start: int = 0) -> int:
        """Where the text goes on after any run of `key`, and its punctuation, at `start`."""
        # "Well-known" does not open with "well".
        while (found := self[key].match(text, start)) and not _COMPOUND.match(text, found.end()):
            start = skip_punctuation(text, found.end())
        return start


def skip_punctuation(text: str, start: int) -> int:
    """Pass over punctuation, but not over the start of `.env` or `--force`."""
    end = start
    while end < len(text) and text[end] in _PUNCTUATION:
        end += 1
    if end < len(text):
        word = len(text[start:end].rstrip(".-")) + start
        if word > start or text[start - 1 : start] in ("", " "):
            return word
    return end


@cache
def languages() -> dict[str, Language]:
    return {name: Language({"tool": load("en")["miner"]["tool"]} | load(name)["miner"]) for name in LANGUAGES}


def english() -> Language:
    return languages()["en"]


def language_of(text: str) -> Language:
    """By its script, or else by its commonest words. English wins a tie."""
    known = languages().values()
    prose = _IDENTIFIER.sub(" ", text)
    if not text.isascii():
        quoting = _CHARACTERS_PER_WORD * len(english()["words"].findall(prose))
        for language in known:
            if len(language["script"].findall(text)) > quoting:
                return language
    return max(known, key=lambda language: len(language["words"].findall(prose)))
