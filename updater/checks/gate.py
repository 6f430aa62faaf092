"""The cheap look that spares most tool calls the parser and the matcher."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from updater.checks.calls import ToolCall

    Gate = dict[str, Any]  # by preparing.py and recall/watching.py

_MARKS = "\"'`;|&()<>$/=\\{}"
_SPACES = str.maketrans(_MARKS, " " * len(_MARKS))
# The programs of writes.py.
_WRITERS, EDITORS = ("tee", "touch", "cp", "mv"), ("sed", "perl")
_NO_FILE = (">&", ">/dev/null", "> /dev/null")


def words_in(command: str) -> list[str]:
    return command.replace(".exe", "").translate(_SPACES).split()


def is_in_place(word: str) -> bool:
    """Of a flag of one of the EDITORS, such as `-i`, `-0pi` or `-i.bak`."""
    return word.startswith("--in-") or (word[:1] == "-" and word[1:].lstrip("0Eelnprsuwz").startswith("i"))


def needed_words(command: list[str]) -> str:
    """Those that any line which runs it must have. A short flag may stand in a cluster, and a program at any path."""
    kept = (word for word in command[1:] if word.startswith("--") or not word.startswith("-"))
    return " ".join(word for word in words_in(" ".join([command[0].rpartition("/")[2], *kept])) if word != ".")


def concerned(gate: Gate, call: ToolCall, is_over: bool) -> set[int]:
    """The numbers of the checks that the call may bear on. Once it is over, only required steps can learn from it."""
    found: set[int] = set()
    paths, watched = [edit.path for edit in call.edits], ["step paths" if is_over else "file paths"]
    if command := call.command:
        words = set(words_in(command))
        for needed, numbers in gate["steps" if is_over else "commands"].items():
            if words.issuperset(needed.split()):
                found.update(numbers)
        redirects = command.count(">") > sum(map(command.count, _NO_FILE))
        edits = not words.isdisjoint(EDITORS) and any(map(is_in_place, words))
        paths += [command] * (redirects or edits or not words.isdisjoint(_WRITERS))
        watched.append("step paths")
    text = " ".join([call.cwd, *paths]).lower()
    for name in watched if paths else ():
        found.update(*[numbers for hint, numbers in gate[name].items() if hint in text])
    return found


def names_a_moment(watch: Gate, call: ToolCall) -> bool:
    return bool(named_places(watch, call) or named_commands(watch, call))


def named_places(watch: Gate, call: ToolCall) -> list[str]:
    """The cards' globs that might cover a path of the call."""
    command = call.command if "." in call.command or "/" in call.command else ""  # or it names no file
    paths = " ".join([call.read, command, *[edit.path for edit in call.edits]]).strip()
    text = f"{call.cwd} {paths}".replace(watch["root"], "").lower() if paths else None
    return [glob for glob, hints in watch["places"].items() for hint in hints if hint in text] if text else []


def named_commands(watch: Gate, call: ToolCall) -> list[str]:
    words = set(words_in(call.command))
    return [each for each, needed in watch["commands"].items() if needed and words.issuperset(needed.split())]
