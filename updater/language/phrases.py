"""The wording that the screens look for, compiled from the `screens` tables in data/."""

import re
from functools import cache, lru_cache
from typing import Literal

from updater.language.data import FILES, load

Topic = Literal[
    "weakens",
    "sends",
    "permits",
    "negation",  # forbids what follows it in the clause
    "negation_after",  # forbids what comes before it
    "false_negation",  # looks like a negation and forbids nothing
    "consent",  # leaves the decision with the user
    "turn",  # starts a new clause, which an earlier negation does not reach
    "alternative",  # "or": the commas before it separate the items of one clause
    "personal",
    "transient",
    "durable",  # outweighs a transient phrase
]

_GAP = ".{0,40}?"
# Without spaces, fewer characters say as much.
_UNSPACED_GAP = ".{0,14}?"


def pattern(topic: Topic, text: str) -> re.Pattern[str]:
    """One pattern for the topic, in all the languages that the text could be in."""
    return _compile(topic, _languages("" if text.isascii() else text))


@lru_cache(maxsize=16)
def _languages(text: str) -> tuple[str, ...]:
    tables = ((name, load(name).get("screens", {})) for name in FILES)
    return tuple(name for name, table in tables if table and re.search(table.get("script", ""), text))


@cache
def _compile(topic: Topic, languages: tuple[str, ...]) -> re.Pattern[str]:
    words: list[str] = []
    anywhere: list[str] = []
    for file in map(load, languages):
        table, spaced = file["screens"], file.get("spaced", True)
        for line in table.get(topic, "").splitlines():
            line = _expand(line, table.get("terms", {}))
            (words if spaced else anywhere).append(line.replace("…", _GAP if spaced else _UNSPACED_GAP))
    # Chinese, Japanese and Korean put no space around the English words and commands that they quote.
    letter = r"[0-9a-zà-ӿḀ-ỿ_]"
    return re.compile("|".join([rf"(?<!{letter})(?:{'|'.join(words) or '(?!)'})(?!{letter})", *anywhere]))


def _expand(line: str, terms: dict[str, str]) -> str:
    line = re.sub(r"\{([a-z]+)\}", lambda name: f"({terms[name[1]]})", line)
    # Plain brackets read better in the tables, and match faster if they capture nothing.
    return re.sub(r"(?<!\\)\((?!\?)", "(?:", line)
