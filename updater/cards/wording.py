"""Small facts about a card's text."""

import re
from collections.abc import Sequence

from updater.language.words import normal
from updater.workspace.globs import place_name


def fingerprint(text: str) -> str:
    """Equal for two spellings of one bullet."""
    return normal(text) or text


def naming_scope(text: str, paths: Sequence[str], language: str = "") -> str:
    """A bullet carries no metadata, so a narrowed card has to say where it applies."""
    places = list(dict.fromkeys(map(place_name, paths)))
    missing = [] if any(names(text, place) for place in places) else [f"`{place}`" for place in places]
    if language and not names(text.lower(), language.lower()):
        missing = [f"{language} in {missing[0]}", *missing[1:]] if missing else [language]
    return f"In {', '.join(missing)}: {text}" if missing else text


def without_scope(text: str, paths: Sequence[str]) -> str:
    """As it would be said where it applies."""
    return text.removeprefix(naming_scope("", paths)) if paths else text


def names(text: str, name: str) -> bool:
    return name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.ASCII) is not None
