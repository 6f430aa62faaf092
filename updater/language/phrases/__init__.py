"""The wording that the screens look for: a TOML file for each language, and one for commands and addresses.

A topic is a list of regular expressions, one a line, for lower-case text. In them `…` is a short gap and `{name}` is an
entry of the file's `terms`. Phrases match whole words unless the file sets `spaced = false`, and a file that names its
`script` is used only for text in that script.

A phrase that is a hazard because it is negative ("don't ask") includes its own negation.
"""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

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
    return tuple(name for name, table in _tables().items() if re.search(table.get("script", ""), text))


@cache
def _tables() -> dict[str, dict[str, Any]]:
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


@cache
def _compile(topic: Topic, languages: tuple[str, ...]) -> re.Pattern[str]:
    words: list[str] = []
    anywhere: list[str] = []
    for table in (_tables()[name] for name in languages):
        spaced = table.get("spaced", True)
        for line in table.get(topic, "").strip().splitlines():
            line = _expand(line, table.get("terms", {}))
            (words if spaced else anywhere).append(line.replace("…", _GAP if spaced else _UNSPACED_GAP))
    # Chinese, Japanese and Korean put no space around the English words and commands that they quote.
    letter = r"[0-9a-zà-ӿḀ-ỿ_]"
    return re.compile("|".join([rf"(?<!{letter})(?:{'|'.join(words) or '(?!)'})(?!{letter})", *anywhere]))


def _expand(line: str, terms: dict[str, str]) -> str:
    line = re.sub(r"\{([a-z]+)\}", lambda name: f"({terms[name[1]]})", line)
    # Plain brackets read better in the tables, and match faster if they capture nothing.
    return re.sub(r"(?<!\\)\((?!\?)", "(?:", line)
