"""A bullet's words, in a form that can be compared. Search has a looser form of its own, in `recall/terms.py`."""

import re
import unicodedata
from functools import cache, lru_cache

from updater.language.vocabulary import COMPARISON_SKIPS, INFLECTIONS, UNSPACED, UNSPACED_COMPARISON_SKIPS, cut

_SHORTEST_STEM = 3


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use, so that importing a module of patterns costs nothing."""
    return re.compile(source)


@lru_cache(maxsize=1024)
def normal(text: str) -> str:
    """Equal for two texts that differ only in case, spacing, Markdown emphasis, backticks or closing punctuation."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
    # Only paired marks around words are emphasis: `*.py` and `snake_case` keep theirs.
    for _ in ("bold", "italic within it") if "*" in text or "_" in text else ():
        text = pattern(r"(?<![^\s(\"'])(\*{1,3}|_{1,2})([\w`][^*_]*)\1(?![^\s,;:!?)\"'.。]|\.\w)").sub(r"\2", text)
    bare = text.rstrip(".!;,:。、 ")
    # The dot of "git add ." is an argument.
    text = bare + " ." if text.startswith(" .", len(bare)) else bare
    text = " ".join(text.replace("`", "").split())
    return text if text.isascii() else pattern(f"(?<=[{UNSPACED}]) | (?=[{UNSPACED}])").sub("", text)


def tokens(text: str) -> list[str]:
    """The words of a normal text. A path, flag or version is one word, and so is each character of unspaced script."""
    # The ranges of other scripts are slow to compile, and most text needs none of them.
    letter = r"\w" if text.isascii() else rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0963])"
    word = rf"[-./@~$*]{{0,3}}{letter}+(?:[-./:@'=*]{{1,3}}{letter}+)*[+#/*%]{{0,3}}"
    return pattern(rf"{word}|\S").findall(text)


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    """One form for "squash", "squashes" and "squashing". Identifiers stay as they are."""
    if not (word.isascii() and word.isalpha()):
        return word
    if word in ("uses", "used", "using"):
        return "use"
    word = cut(word, INFLECTIONS, _SHORTEST_STEM, bare=True)
    if len(word) > _SHORTEST_STEM and (word[-1] == "e" or word[-1] == word[-2]):
        return word[:-1]
    return word


@cache
def _function_words() -> frozenset[str]:
    return frozenset(map(stem, COMPARISON_SKIPS.split()))


@lru_cache(maxsize=16384)
def is_content(stemmed: str) -> bool:
    return stemmed not in _function_words() and any(map(str.isalnum, stemmed))


@cache
def _english_words(*lists: str) -> frozenset[str]:
    from updater.language.data import load

    return frozenset(stem(word) for name in lists for word in load("en")["words"][name].split())


def is_everyday(term: str) -> bool:
    """Whether it turns up in a request about anything."""
    return term in _english_words("skipped_in_search", "everyday")


def is_ordinary(word: str) -> bool:
    """Whether it is among the commonest words of English and of programming."""
    return stem(word) in _english_words("skipped", "skipped_in_search", "everyday", "common")


@lru_cache(maxsize=1024)
def terms(text: str) -> frozenset[str]:
    """The content words. Pairs of characters stand in for the words of unspaced script."""
    text, pairs = normal(text), set()
    if not text.isascii():
        text = pattern("|".join(UNSPACED_COMPARISON_SKIPS.split())).sub(" ", text)
        runs = pattern(f"[{UNSPACED}]+")
        pairs = {run[start : start + 2] for run in runs.findall(text) for start in range(max(len(run) - 1, 1))}
        text = runs.sub(" ", text)
    return frozenset(filter(is_content, map(stem, tokens(text)))) | pairs
