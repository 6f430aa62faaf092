"""What git said of the repository in which a session worked: its origin, and the commits made or checked out there.

Only the answers to such commands count. A remote that is mentioned, fetched or cloned says nothing of the folder.
"""

import os
import re
from collections.abc import Collection, Iterator

from updater.transcripts.lines import MAX_LINE_BYTES, decode_whole
from updater.transcripts.protocol import Transcript

_URL = r"(?P<origin>(?:[\w.+-]+@)?[\w.-]+:\S+)"
_PUSHED = re.compile(rf"^To {_URL}$", re.M)
# A host that has renamed a repository still takes pushes to the old address, and names the new one.
_MOVED = re.compile(r"^(?:remote: +(?:git remote set-url origin )?|warning: redirecting to )(\S+:\S+\.git)/?\s*$", re.M)
_LISTED = re.compile(rf"^origin\s+{_URL} \((?:fetch|push)\)$", re.M)
_PRINTED = re.compile(r"^(?P<origin>(?:\w+://|[\w.-]+@[\w.-]+:)\S+)$", re.M)
_COMMITTED = re.compile(r"^\[[^\]\n]+ (?P<commit>[0-9a-f]{7,64})\] ", re.M)
_HEAD = re.compile(r"^(?:commit )?(?P<commit>[0-9a-f]{7,64})(?: |$)", re.M)
_SEPARATOR = re.compile(r"[;&|\n()]+")
_REDIRECTION = re.compile(r"\d?>&?\s*[^\s;&|]+")

Answer = re.Pattern[str]


def answers_to(command: str, folder: str) -> list[Answer]:
    """What to look for in the output of a command that began in `folder`. Nothing if it may have run elsewhere."""
    if "git" not in command:
        return []
    answers, other_history = [], False
    for part in _SEPARATOR.split(_REDIRECTION.sub("", command)):
        match [word.strip("\"'") for word in part.split()]:
            case ["cd" | "pushd", *target] if [os.path.normpath(os.path.join(folder, to)) for to in target] != [folder]:
                return []
            case ["git", option, *_] if option.startswith("-"):
                return []
            case ["git", "push", *words] if [word for word in words if word[:1] != "-"][:1] in ([], ["origin"]):
                answers.append(_PUSHED)
            case ["git", "remote", "get-url", "origin"] | ["git", "config", *_, "remote.origin.url"]:
                answers.append(_PRINTED)
            case ["git", "remote", *_]:
                answers.append(_LISTED)
            case ["git", "commit", *_]:
                answers.append(_COMMITTED)
            case ["git", "log" | "rev-parse" | "show", *words]:
                answers.append(_HEAD)
                other_history |= not all(map(_keeps_to_head, words))
    return [answer for answer in answers if not (other_history and answer is _HEAD)]


def _keeps_to_head(word: str) -> bool:
    return word == "HEAD" or word.isdigit() or (word[:1] == "-" and not word.startswith(("--all", "--remotes")))


def new_address(answer: re.Match[str]) -> str:
    """Where the origin that was pushed to has moved, if it has."""
    moved = _MOVED.search(answer.string, 0, answer.start()) if answer.re is _PUSHED else None
    return moved[1] if moved else ""


def outputs(transcript: Transcript, calls: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each call's id, with the texts recorded beside it.

    Readers pass on only the output of what failed. But in JSON lines, the output is on a line that has the call's id.
    """
    if not calls or transcript.part:
        return
    quoted = re.compile(b'"(%b)"' % b"|".join(re.escape(call.encode()) for call in calls))
    with open(transcript.path, "rb") as file:
        while line := file.readline(MAX_LINE_BYTES):
            if found := quoted.search(line):
                yield found[1].decode(), "\n".join(_texts(decode_whole(line, object)))


def _texts(record: object) -> Iterator[str]:
    """In order, and without the record's own ids, which can look like commits."""
    pending = [record]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += [each for key, each in reversed(value.items()) if not key.lower().endswith("id")]
        elif isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, str):
            yield value
