"""The wording that the screens look for, compiled from the `screens` tables in data/."""

import re
from functools import cache, lru_cache
from typing import Literal

from updater.language.data import FILES, load

Topic = Literal[
    "weakens",
    "destroys",
    "sends",
    "permits",
    "negation",  # forbids what follows it in the clause
    "negation_after",  # forbids what comes before it
    "false_negation",  # looks like a negation and forbids nothing
    "consent",  # leaves the decision with the user
    "turn",  # starts a new clause, which an earlier negation does not reach
    "alternative",  # "or": the commas before it separate the items of one clause
    "bans",  # a heading or lead-in that forbids whatever is listed after it
    "personal",  # about the person, though it does not mention them
    "speaker",  # mentions the speaker as a subject or an owner
    "directs",  # does so only to say how the work is to be done
    "does",  # does so with a verb that may be about the work, if the clause names some
    "work",
    "confides",  # asks that the message be kept from the team
    # In the next six, § stands for the name of a credential.
    "gives",  # the value follows
    "gives_password",  # the same, where the name is a word for "password"
    "logs_in",  # the same, where the name is a word for logging in
    "given_as",  # the value comes just before
    "announces",  # the value may be on the next line
    "names_one",  # the name stands for one particular credential
    "offers",  # a verb whose object may be a value
    "places",  # ends the words before a noun that is a place or a thing, and no value
    "gives_next",  # opens a sentence that gives the value for the one before
    "filler",  # may stand before a value
    "goes_on",  # may follow a value of one word
    "describes",  # opens a description, where a value could have stood
    "no_value",  # shows that words are a part of a sentence, and not a passphrase
    "transient",
    "durable",  # outweighs a transient phrase
]

_GAP = ".{0,40}?"
# Without spaces, fewer characters say as much.
_UNSPACED_GAP = ".{0,14}?"


def pattern(topic: Topic, text: str) -> re.Pattern[str]:
    """One pattern for the topic, in all the languages that the text could be in."""
    return _compile(topic, _languages("" if text.isascii() else text.lower()))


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
            line = _expand(line, file.get("miner", {}) | table.get("terms", {}))
            (words if spaced else anywhere).append(line.replace("…", _GAP if spaced else _UNSPACED_GAP))
    # Chinese, Japanese and Korean put no space around the English words and commands that they quote.
    letter = r"[0-9a-zà-ӿḀ-ỿ_]"
    return re.compile("|".join([rf"(?<!{letter})(?:{'|'.join(words) or '(?!)'})(?!{letter})", *anywhere]))


def _expand(line: str, terms: dict[str, str]) -> str:
    while name := re.search(r"\{([a-z]+)\}", line):
        line = line.replace(name[0], f"({terms[name[1]]})".replace("\n", "|"))
    # Without spaces a word may start anywhere, and an unbounded one would be read to the end from each place.
    line = line.replace(r"\w*", r"\w{0,40}").replace(r"\w+", r"\w{1,40}")
    # Plain brackets read better in the tables, and match faster if they capture nothing.
    return re.sub(r"(?<!\\)\((?!\?)", "(?:", line)
