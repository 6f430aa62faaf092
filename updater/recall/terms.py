"""From text to search terms, the same way for cards and prompts. The hook runs this, so it does without `re`.

Terms are stored, so a change here means filing every card again.
"""

from updater.language import vocabulary
from updater.language.vocabulary import DERIVATIONS, INFLECTIONS, SHORT_FORMS, UNSPACED, cut

_SKIPPED = frozenset(vocabulary.SEARCH_SKIPS.split())
_UNSPACED_RANGES = [(UNSPACED[at], UNSPACED[at + 2]) for at in range(0, len(UNSPACED), 3)]

_PUNCTUATION = {code: "_" if chr(code) in "_-" else " " for code in range(128) if not chr(code).isalnum()}
# Anything longer is a hash or a key.
_LONGEST_WORD = 32
_INFLECTED, _DERIVED = tuple(INFLECTIONS), tuple(DERIVATIONS)
_SHORTEST_STEM = 3
_SHORTEST_DERIVED_STEM = 4
# Other languages have too many endings to list, so their long words are cut short instead.
_FOREIGN_STEM = 6


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order. An identifier gives its parts, and then itself whole."""
    found: list[str] = []
    for parts in _names(text):
        found += parts
        if len(parts) > 1 and parts[0].isalpha():
            found.append("".join(parts))
    return [stem(word) for word in found if _carries_meaning(word)]


def words(text: str) -> list[str]:
    """Lower-case words. An identifier gives its parts, and unspaced script gives each pair of characters."""
    return [word for parts in _names(text) for word in parts if len(word) <= _LONGEST_WORD]


def stem(word: str) -> str:
    """One form for "migrate", "migrating" and "migrations", and for "db" and "database"."""
    word = SHORT_FORMS.get(word, word)
    if not word.isascii():
        return word[:_FOREIGN_STEM]
    if word.endswith(_INFLECTED) and not word.endswith("us"):  # "status" is no plural
        word = cut(word, INFLECTIONS, _SHORTEST_STEM)
    if word.endswith(_DERIVED):
        word = cut(word, DERIVATIONS, _SHORTEST_DERIVED_STEM)
    if len(word) > _SHORTEST_STEM and word[-1] == "e":
        word = word[:-1]
    return word[:-1] if len(word) > _SHORTEST_STEM and word[-1] == word[-2] and word.isalpha() else word


def _carries_meaning(word: str) -> bool:
    return word not in _SKIPPED and (1 if word.isascii() else 0) < len(word) <= _LONGEST_WORD


def _names(text: str) -> list[list[str]]:
    """Each word or identifier, as its lower-case parts."""
    if not text.isascii():
        text = _spaced(text)
    return [
        [name] if name.isalpha() and name.isascii() and name.islower() else _parts(name)
        for name in text.translate(_PUNCTUATION).split()
    ]


def _parts(name: str) -> list[str]:
    parts: list[str] = []
    for word in filter(None, name.split("_")):
        if word.islower() or word[1:].islower() or word.isupper() or not word.isascii():
            parts.append(word.casefold())
        else:
            parts += _humps(word)
    return parts


def _humps(word: str) -> list[str]:
    """`parseHTTPHeader` as parse, http and header."""
    parts, start = [], 0
    for at in range(1, len(word)):
        rest = word[at + 1 : at + 3]
        if word[at].isupper() and (not word[at - 1].isupper() or (rest[:1].islower() and rest != "s")):
            parts.append(word[start:at].lower())
            start = at
    return [*parts, word[start:].lower()]


def _spaced(text: str) -> str:
    """With spaces for all punctuation, and around each pair of characters of unspaced script."""
    from unicodedata import category, normalize

    text = normalize("NFKC", text)
    for word in vocabulary.UNSPACED_SEARCH_SKIPS.split():
        text = text.replace(word, " ")
    pieces, run = [], ""
    for character in text + " ":
        letter = character < "\x80" or category(character)[0] in "LMN"
        if letter and character >= UNSPACED[0] and any(low <= character <= high for low, high in _UNSPACED_RANGES):
            run += character
            continue
        if run:
            pieces += [f" {run[at : at + 2]} " for at in range(max(len(run) - 1, 1))]
            run = ""
        pieces.append(character if letter else " ")
    return "".join(pieces)
