"""The transcripts in a file or folder that the user named."""

import os
from collections.abc import Iterator

from updater import agents
from updater.errors import LearnmdError
from updater.transcripts.index import Entry, unreadable
from updater.transcripts.protocol import Turn
from updater.transcripts.walk import Walk

_NOT_ENTERED = ("subagents", ".git")


def transcripts_in(path: str, warnings: list[str]) -> list[Entry]:
    real = os.path.realpath(path)
    known = ", ".join(agents.AGENTS[agent] for agent in agents.readers())
    if os.path.isdir(real):
        problems: list[str] = []
        if entries := list(_in_folder(real, problems)):
            warnings += problems
            return entries
        raise LearnmdError(
            problems[0] if problems else f"{path} holds no transcript; name a folder of sessions of one of: {known}."
        )
    if not os.path.isfile(real):
        problem = "is not a regular file" if os.path.exists(real) else "does not exist"
        raise LearnmdError(f"{path} {problem}; name a transcript or a folder of them, or none to find them all.")
    try:
        if entries := _in_file(real):
            return entries
    except UnicodeError:
        raise LearnmdError(f"The name {path!a} is not UTF-8; rename the file.") from None
    except OSError as error:
        raise LearnmdError(f"Cannot read {path} ({error.strerror or error}); check the file and its mode.") from None
    raise LearnmdError(f"{path} is not a transcript in a known format; name a session file of one of: {known}.")


def _in_file(path: str) -> list[Entry]:
    path.encode()
    for agent, reader in agents.readers().items():
        if transcripts := reader.claim(path):
            return [Entry(agent, transcript, "") for transcript in transcripts]
    return []


def _in_folder(top: str, problems: list[str]) -> Iterator[Entry]:
    def report(error: OSError) -> None:
        problems.append(unreadable(error.filename, error))

    for folder, folders, files in os.walk(top, onerror=report):
        folders[:] = sorted(name for name in folders if name not in _NOT_ENTERED)
        for path in filter(os.path.isfile, (os.path.join(folder, name) for name in sorted(files))):
            try:
                yield from filter(_has_a_turn, _in_file(os.path.realpath(path)))
            except (OSError, UnicodeError) as error:
                problems.append(unreadable(path, error))


def _has_a_turn(entry: Entry) -> bool:
    """Wherever a subagent's file lies, its reader finds no person in it."""
    walk = Walk(agents.readers()[entry.agent], entry.transcript)
    return any(type(event) is Turn and event.text for _, event in walk.events()) or bool(walk.error)
