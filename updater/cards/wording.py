"""Small facts about a card's text."""

import re
from collections.abc import Sequence

from updater.cards.similarity import normal
from updater.core.globs import fixed_part

_SENTENCE_BREAK = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])")


def fingerprint(text: str) -> str:
    """Equal for two spellings of one bullet."""
    return normal(text) or text


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_BREAK.split(text) if sentence.strip()]


def naming_scope(text: str, paths: Sequence[str], language: str = "") -> str:
    """A bullet carries no metadata, so a narrowed card has to say where it applies."""
    places = [fixed_part(glob) or glob for glob in paths]
    if places and not any(place in text for place in places):
        return f"In {', '.join(f'`{place}`' for place in places)}: {text}"
    if language and not re.search(rf"(?<!\w){re.escape(language)}(?!\w)", text, re.I):
        return f"In {language}: {text}"
    return text
