"""Finding a miner's quote, and the names in its bullet, in what a person typed."""

import re
import unicodedata

from updater.language.sentences import sentences
from updater.safety.hygiene import literals

# Any turn holds a letter or two.
SHORTEST_QUOTE = 3
MAX_QUOTE = 600
_MOST_GAPS, _LONGEST_GAP = 2, 300
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "`": ""})
_WORD = re.compile(r"[^\W_]+")
_GAP = re.compile(r"\[?(?:\.{3}|…)\]?")
_PLACEHOLDER = re.compile(r"<[\w -]{1,40}>")
_WILDCARD = re.compile(r"[*{},]+")


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).casefold().split())


def find_quote(text: str, quote: str) -> str:
    """The passage as it was typed; empty if there is none. Models drop backticks and marks, and abridge with dots."""
    text, quote = " ".join(text.split()), " ".join(quote.split())
    if sum(map(str.isalnum, quote)) < SHORTEST_QUOTE:
        return ""
    if quote in text:
        return quote
    pieces = [r"[\W_]*+".join(words) for piece in _GAP.split(quote[:MAX_QUOTE]) if (words := _WORD.findall(piece))]
    if 0 < len(pieces) <= _MOST_GAPS + 1 and (found := re.search(f".{{0,{_LONGEST_GAP}}}?".join(pieces), text, re.I)):
        return found[0]
    return quote if plain(quote) in plain(text) else ""


def sentence_of(quote: str, text: str) -> str:
    """Empty for a quote that spans several."""
    wanted = plain(quote)
    pieces = (piece.strip() for line in text.split("\n") for piece in sentences(line))
    return next((piece for piece in pieces if wanted in plain(piece)), "")


def untyped(bullet: str, source: str) -> list[str]:
    """The commands, paths and URLs in a bullet that the source lacks. A glob or a placeholder needs its fixed parts."""
    source = plain(source)
    return [literal for literal in literals(bullet) if not _is_in(plain(literal), source)]


def _is_in(literal: str, source: str) -> bool:
    if literal.rstrip("/") in source:
        return True
    # In a command, a wildcard changes what it does.
    parts = _PLACEHOLDER.split(literal) if " " in literal else _WILDCARD.split(_PLACEHOLDER.sub("*", literal))
    fixed = [part for part in (part.strip("/. ") for part in parts) if part]
    return len(parts) > 1 and bool(fixed) and all(part in source for part in fixed)
