"""The three forms of a check, as cards and card files hold them. A check is data, and never code to run."""

import re
import shlex
import warnings
from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from updater.errors import LearnmdError
from updater.safety.hygiene import visible
from updater.safety.redaction import redact

MOST_CHECKS, MOST_ENTRIES, LONGEST_ENTRY = 10, 40, 1500
# Of one rule's checks as JSON, so that they fit a card file's front matter.
MOST_CHARACTERS = 6000
PATTERNS = ("arguments", "matching", "lacking", "adding", "asked", "not_asked")
Moment = Literal["commit", "push", "pr", "stop"]


class _Form(msgspec.Struct, tag_field="form", omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    pass


class CommandCheck(_Form, tag="command"):
    """Stops a simple command."""

    run: list[str]  # any of these: a program, then subcommands and flags, all of which must be there
    unless_flags: list[str] = []
    arguments: str = ""  # only if this is found in the words after the subcommands, flags aside
    options: list[str] = []  # the spellings of the option that holds the message
    matching: str = ""  # only if this is found in the message
    lacking: str = ""  # only if this is not
    branches: list[str] = []
    except_branches: list[str] = []
    asked: str = ""  # unless this is found in a clause of the user's prompt
    not_asked: str = ""  # in which this is not


class FileCheck(_Form, tag="file"):
    """Stops an edit."""

    paths: list[str]
    except_paths: list[str] = []
    when: Literal["any", "created", "changed"] = "any"
    adding: str = ""  # only if the edit adds a match of this
    branches: list[str] = []
    except_branches: list[str] = []
    asked: str = ""
    not_asked: str = ""
    in_commits: bool = True  # `learnmd check` applies it; not so for files that a generator changes


class StepCheck(_Form, tag="step"):
    """Stops a commit, push, pull request or the end of a turn, until a command has succeeded since the last edit."""

    run: list[str]  # any of these
    before: Moment
    paths: list[str] = []  # only after edits there
    except_paths: list[str] = []


Check = CommandCheck | FileCheck | StepCheck


def load(stored: str) -> list[Check]:
    return msgspec.json.decode(stored or "[]", type=list[Check])


def dump(checks: Sequence[Check]) -> str:
    return msgspec.json.encode(checks).decode() if checks else ""


def as_data(stored: str) -> list[dict[str, Any]]:
    return msgspec.json.decode(stored or "[]", type=list[dict[str, Any]])


def from_data(data: object) -> list[Check]:
    """Errors here and below are the end of a sentence."""
    try:
        checks = msgspec.convert(data, list[Check], strict=False)
    except msgspec.ValidationError as error:
        raise LearnmdError(f"a check is not in the format ({error}); see docs/enforcing.md.") from None
    require_sound(checks)
    return checks


def require_sound(checks: Sequence[Check]) -> None:
    """Of one rule."""
    if len(checks) > MOST_CHECKS or len(dump(checks)) > MOST_CHARACTERS:
        raise LearnmdError(f"a rule may have {MOST_CHECKS} checks of {MOST_CHARACTERS:,} characters in all; split it.")
    for check in checks:
        _require_sound_check(check)


def _require_sound_check(check: Check) -> None:
    if not (check.paths if isinstance(check, FileCheck) else check.run):
        raise LearnmdError("a check names no command or path; give it one.")
    for name, value in msgspec.structs.asdict(check).items():
        entries = value if isinstance(value, list) else [value] if isinstance(value, str) and value else []
        if len(entries) > MOST_ENTRIES or not all(0 < len(each.strip()) <= LONGEST_ENTRY for each in entries):
            raise LearnmdError(f"`{name}` takes up to {MOST_ENTRIES} entries of 1 to {LONGEST_ENTRY} characters.")
        for entry in entries:
            _require_sound_entry(name, entry)
    if isinstance(check, CommandCheck) and bool(check.options) != bool(check.matching or check.lacking):
        raise LearnmdError("`options` and one of `matching` and `lacking` go together; give both or neither.")


def _require_sound_entry(name: str, entry: str) -> None:
    if redact(entry) != entry or visible(entry) != entry:
        raise LearnmdError(f"`{name}` holds a secret, a private path or a hidden character; take it out.")
    if name.endswith("paths") and entry.startswith(("!", "~", "../")):
        raise LearnmdError(
            f"{entry!r} is no glob within the repository; write it as a line of .gitignore, without `!`."
        )
    if name in ("options", "unless_flags") and not entry.startswith("-"):
        raise LearnmdError(f"{entry!r} is no flag; start it with a dash.")
    try:
        if name in PATTERNS:
            with warnings.catch_warnings(action="error"):
                re.compile(entry)
        elif name == "run":
            _require_simple(entry)
    except (re.error, ValueError, Warning, OverflowError, RecursionError) as error:
        raise LearnmdError(f"{entry!r} cannot be read ({error}); correct it.") from None


def _require_simple(command: str) -> None:
    from updater.checks.shell import parse

    words = shlex.split(command)
    if not any(each.words == words for each in parse(command, "")) or words[0].startswith("-"):
        raise ValueError("it must be one program with its subcommands and flags, and no pipe, list or variable")
