"""What a reader is, and the events into which it turns an agent's records.

An agent's `reader.py` holds one object, `READER`, that satisfies `Reader`.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Protocol

from msgspec import Struct, structs

from updater.checks.calls import ToolCall


class Transcript(Struct, frozen=True, gc=False):
    """One session's record."""

    path: str
    stamp: str  # changes whenever there may be more to read, and survives a move
    size: int
    mtime: float
    part: str = ""  # which session, where one file holds many
    cwd: str = ""  # for a reader that learns the folder while listing; see `recorded_in`

    @property
    def name(self) -> str:
        return f"{self.path}#{self.part}" if self.part else self.path

    @classmethod
    def of_file(cls, path: str, stat: os.stat_result) -> "Transcript":
        return cls(path, f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}", stat.st_size, stat.st_mtime)

    def recorded_in(self, cwd: str) -> "Transcript":
        """With the folder that was found beside it. The stamp changes with the folder, so the index follows."""
        return structs.replace(self, cwd=cwd, stamp=f"{self.stamp} {cwd}")


class Scene(Struct, frozen=True, gc=False):
    """Where the events that follow took place."""

    cwd: str = ""
    session: str = ""  # the id that the agent gives to hooks
    origin: str = ""  # the git remote, without credentials
    provider: str = ""
    lineage: str = ""  # what forks of a session share, if they do not copy its first turn
    scripted: bool = False  # a script or a schedule drives the session, with no person attending
    preamble: bool = False  # the transcript holds only what the agent writes before the first prompt
    commit: str = ""  # checked out when the session began


class Turn(Struct, gc=False):
    """A message in the user's name. Its text is empty if the reader knows that no person wrote it."""

    id: str = ""  # unique among the agent's turns, and the same in every copy; only its hash is stored
    text: str = ""
    at: float = 0


class Reply(Struct, gc=False):
    text: str


class Call(Struct, gc=False):
    """A shell command that the assistant started."""

    id: str
    command: str


class CallResult(Struct, gc=False):
    """How the call with this id ended. A refused call has none."""

    id: str
    ok: bool
    at: float
    error: str = ""


class Touch(Struct, gc=False):
    path: str  # absolute
    changed: bool


class Use(Struct):
    """A tool call, as a hook would have been told of it. Only `read(uses=True)` gives these."""

    id: str  # the same in every copy of the transcript
    call: ToolCall | None  # None for work that a subagent did, whose own calls are not in this transcript
    at: float
    branch: str = ""  # where it is recorded


class UseResult(Struct, gc=False):
    """How a `Use` ended. One that was denied or refused has none."""

    id: str
    ok: bool
    created: bool | None = None  # of a whole file that was written: whether it was new, where that is recorded


class Skipped(Struct, gc=False):
    what: str  # such as "broken line"


Event = Scene | Turn | Reply | Call | CallResult | Touch | Use | UseResult | Skipped


class Page(Struct):
    """A bounded run of events, and the cursor that resumes after them."""

    events: list[Event]
    cursor: bytes  # stored as it is, so it must hold nothing that was said
    done: int  # of the transcript's size
    fresh: bool = False  # the transcript is being read from its start


class Reader(Protocol):
    def roots(self) -> Iterable[str]:
        """The folders to watch for new transcripts. With none, they are found by the next timed look."""

    def find(self, checkouts: Sequence[str]) -> Iterator[Transcript]:
        """All of the agent's transcripts in `known_profiles.environments`, cheaply.

        The known checkouts help an agent that records no cwd.
        """

    def claim(self, path: str) -> list[Transcript]:
        """The transcripts in a file that the user named; none if it is not in this agent's format."""

    def scenes(self, transcript: Transcript) -> Iterator[Scene]:
        """Where the session worked, as far as a glance shows. Not asked of a transcript that has a `cwd`."""

    def read(self, transcript: Transcript, cursor: bytes, uses: bool = False) -> Iterator[Page]:
        """What follows the cursor, which is empty at first. Events may repeat, since their ids are stable.

        With `uses`, also each command, edit and hand-over to a subagent, as a `Use` and its `UseResult`.
        This and `scenes` raise OSError for a transcript that cannot be read.
        """


def seconds(timestamp: str | None) -> float:
    """An ISO 8601 time as seconds since the epoch; 0 if it is none."""
    try:
        return datetime.fromisoformat(timestamp or "").timestamp()
    except (ValueError, OverflowError, OSError):
        return 0
