"""Whether a command that worked shows the right way to do what another failed to do."""

import re
from functools import lru_cache
from typing import NamedTuple

MAX_COMMAND_LENGTH = 200  # a longer one is a script for the occasion

# These look around or tidy up. Their failure is an answer, and their success teaches nothing.
_INCIDENTAL = re.compile(
    r"(?:[ef]?grep|rg|ag|find|fd|ls|tree|cat|head|tail|wc|sed|awk|jq|diff|cmp|test|\[|which|type|command|stat|file|pwd"
    r"|echo|printf|true|false|sleep|ps|pgrep|p?kill|lsof|cd|rm|mv|cp|mkdir|touch|curl|for|while|if"
    r"|git (?:status|diff|log|show|grep|ls-files|rev-parse|add|rm|mv|checkout|switch|branch|stash|restore))(?: |$)"
    r"|.* (?:--help|-h|--version)$|\S+ -[ce] "
)
# The command was called wrongly, as against running and finding a fault in the code.
_MISUSE = re.compile(
    r"not found|no such|not recognized|unrecognized|unknown (?:option|flag|command|argument)|missing script|usage:"
    r"|no rule to make|no module named|cannot (?:find|open)|could not find|enoent|not set|permission denied"
    r"|invalid (?:option|choice)|unexpected argument|is required|externally.managed|eresolve|no configuration file"
)
_ASSIGNMENT = re.compile(r"\w+=")
_REDIRECTION = re.compile(r"\s*\d?>>?\s*\S+")
_FILLER = frozenset(("run", "exec", "src", "lib", "bin", "the"))


class _Shape(NamedTuple):
    setup: str  # what comes first: `cd`, `source`, variables
    words: list[str]
    masked: bool  # a pipe or `||` hides its exit status


@lru_cache(maxsize=1024)  # a session runs the same few commands over and over
def is_attempt(command: str) -> bool:
    """Whether the outcome of this command could say something about the project."""
    if len(command) > MAX_COMMAND_LENGTH or "\n" in command:
        return False
    words = _shape(command).words
    return bool(words) and not _INCIDENTAL.match(" ".join(words))


def corrects(failed: str, error: str, worked: str) -> bool:
    old, new = _shape(failed), _shape(worked)
    if new.masked or (old.setup, old.words) == (new.setup, new.words):
        return False
    if old.words == new.words:
        return old.setup.count("=") != new.setup.count("=") or _is_misuse(error)
    if old.words[0] == new.words[0]:
        same_job = _topics(old.words[1:]) & _topics(new.words[1:]) or _operands(old) == _operands(new)
        return bool(same_job and _is_misuse(error))
    # Another program: it wraps the first one, or takes the same arguments, or stands in for one that is missing.
    if old.words[0] in new.words or (len(old.words) > 1 and _operands(old) == _operands(new)):
        return True
    return bool(_topics(old.words) & _topics(new.words) and _is_misuse(error))


def gist(error: str) -> str:
    """The line of an error that says most."""
    lines = [line for line in map(str.strip, error.split("\n")) if line]
    return next(filter(_is_misuse, lines), " ".join(lines[-3:]))


def _is_misuse(error: str) -> bool:
    return _MISUSE.search(error.lower()) is not None  # several times as fast as ignoring case


def _shape(command: str) -> _Shape:
    command, pipe, _ = _REDIRECTION.sub("", command).partition("|")
    setup, _, last = command.replace(";", "&&").rpartition("&&")
    words = last.split()
    while words and _ASSIGNMENT.match(words[0]):
        setup += f" {words.pop(0)}"
    return _Shape(setup.strip(), words, bool(pipe))


def _operands(shape: _Shape) -> list[str]:
    return [word for word in shape.words[1:] if not word.startswith("-") and word not in _FILLER]


def _topics(words: list[str]) -> set[str]:
    """`pytest`, `tests/` and `test:unit` are all about tests."""
    names = " ".join(word.rstrip("/").rpartition("/")[2] for word in words if not word.startswith("-"))
    parts = re.findall(r"[a-z]{3,}", names.lower())
    return {"test" if "test" in part else part for part in parts} - _FILLER
