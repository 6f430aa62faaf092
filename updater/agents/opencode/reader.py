"""OpenCode's sessions, of both lines: rows of one database, which are updated in place until a reply is complete."""

import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any, Generic

import msgspec
from msgspec import Raw, Struct, field

from updater.agents.known_profiles import environments
from updater.agents.opencode import commands, database
from updater.agents.opencode.tools import TOOLS
from updater.transcripts.lines import Given, Whole, decode_whole, text_of
from updater.transcripts.protocol import (
    Call,
    CallResult,
    Event,
    Page,
    Reply,
    Scene,
    Skipped,
    Touch,
    Transcript,
    Turn,
    Use,
    UseResult,
)

_PAGE_MESSAGES = 200
_SCRIPTED = b"s"  # ends a cursor that stands in a script's turn
_SHELLS, _EDITORS = ("bash", "shell"), ("edit", "write")
_DELEGATES = ("task", "subagent")
_FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback: "
_LOST_ATTACHMENT = re.compile(r"^\[Attachment unavailable after migration: .*\]$", re.M)
_QUOTED = re.compile(r'"((?:[^"\\]|\\"|\\)*+)"')


class Input(Struct, gc=False, rename="camel"):
    command: Any = None
    path: Any = None
    file_path: Any = None


class Metadata(Struct, gc=False):
    exit: Any = None
    exists: Any = None  # 1.x: before it was written


class State(Struct, Generic[Given], gc=False):
    input: Given | str | None = None
    metadata: Metadata | None = None
    output: Raw = Raw()  # 1.x
    content: Raw = Raw()  # 2.x
    error: Any = None


class Part(Struct, Generic[Given], gc=False):
    type: str = ""
    text: str = ""
    synthetic: bool | None = None
    ignored: bool | None = None
    tool: str = ""  # 1.x
    call_id: str = field(default="", name="callID")
    name: str = ""  # 2.x
    id: str = ""
    state: State[Given] | None = None


class Model(Struct, gc=False):
    provider: str = field(default="", name="providerID")
    model_id: str = field(default="", name="modelID")  # 1.x
    id: str = ""  # 2.x


class Times(Struct, gc=False):
    completed: float | None = None


class Message(Model, Generic[Given], gc=False):
    """A reply of 1.x names its model at the top."""

    role: str = ""
    text: str = ""
    content: list[Part[Given]] = []
    model: Model | None = None
    time: Times | None = None
    summary: Any = None


_SHAPES: dict[bool, tuple[type[Message[Any]], type[Part[Any]]]] = {  # by whether uses are asked for
    False: (Message[Input], Part[Input]),
    True: (Message[Whole], Part[Whole]),
}


class OpenCodeReader:
    def roots(self) -> list[str]:
        return []

    def find(self, checkouts: Sequence[str]) -> Iterator[Transcript]:
        for path in dict.fromkeys(path for env in environments("opencode") for path in database.paths(env)):
            try:
                yield from _sessions(path)
            except OSError:  # given as if it were a session, so that `scenes` reports why
                yield Transcript(path, "unlisted", 0, 0)

    def claim(self, path: str) -> list[Transcript]:
        return _sessions(path) if database.is_database(path) else []

    def scenes(self, transcript: Transcript) -> Iterator[Scene]:
        return (Scene(each.cwd) for each in _sessions(transcript.path) if each.part == transcript.part)

    def read(self, transcript: Transcript, cursor: bytes, uses: bool = False) -> Iterator[Page]:
        """The cursor stays behind the last complete reply, since what follows it may still change."""
        line, _, session = transcript.part.partition("/")
        layout = database.LAYOUTS[line]
        settled, was_scripted = int(cursor.rstrip(_SCRIPTED) or -1), cursor.endswith(_SCRIPTED)
        expansions, fresh = commands.templates(transcript.cwd), not cursor
        with database.opened(transcript.path) as connection:
            (start,) = connection.execute(layout.start, (session,)).fetchone()
            by_run = database.was_begun_by_run(connection, layout, session)
            scene = Scene(transcript.cwd, session, lineage=str(start), scripted=was_scripted)
            events: list[Event] = [scene]
            rows = connection.execute(layout.messages, (session, settled))
            for number, (position, key, role, created, data) in enumerate(rows, 1):
                message = _message(connection, layout, key, data, uses)
                if message is None:
                    events.append(Skipped("broken message"))
                    continue
                model = message.model or message  # a prompt of 2.x names none, and its reply then decides
                if (used := model.provider and f"{model.provider}/{model.model_id or model.id}") != scene.provider:
                    events.append(scene := msgspec.structs.replace(scene, provider=used))
                if (role or message.role) == "user":
                    text, is_quoted = _typed(message)
                    if text and (is_quoted or (by_run and created == start)) != scene.scripted:
                        events.append(scene := msgspec.structs.replace(scene, scripted=not scene.scripted))
                    text = commands.typed_part(text, expansions)
                    events.append(Turn(f"{created} {text}", text, created / 1000))  # a copy has the same time
                elif message.time and message.time.completed:
                    events += _reply(message, created, scene.cwd)
                    cursor = str(position).encode() + _SCRIPTED * scene.scripted
                if not number % _PAGE_MESSAGES:
                    yield Page(events, cursor or b"-1", number, fresh)
                    events, fresh = [], False
        yield Page(events, cursor or b"-1", transcript.size, fresh)


def _sessions(path: str) -> list[Transcript]:
    """All but those of subagents. A session's size is its number of messages."""
    with database.opened(path) as connection:
        return [
            Transcript(path, f"{count} {last}", count, changed / 1000, f"{line}/{session}").recorded_in(folder)
            for line, layout in database.layouts(connection).items()
            for session, folder, changed, count, last in connection.execute(layout.sessions)
        ]


def _message(
    connection: sqlite3.Connection, layout: database.Layout, key: str, data: bytes, uses: bool
) -> Message[Any] | None:
    shape, part_shape = _SHAPES[uses]
    message = decode_whole(data, shape)
    if message and layout.parts:
        for (text,) in connection.execute(layout.parts, (key,)):
            if (part := decode_whole(text, part_shape)) is None:
                return None
            message.content.append(part)
    return message


def _typed(message: Message[Any]) -> tuple[str, bool]:
    """The prompt, and whether it stood in quotes, as `opencode run` stores an argument."""
    typed = (part.text for part in message.content if part.type == "text" and not (part.synthetic or part.ignored))
    text = _LOST_ATTACHMENT.sub("", message.text or "\n\n".join(typed)).partition('\n\n<file name="')[0].strip()
    if " " in text and (quoted := _QUOTED.fullmatch(text)):
        return quoted[1].replace('\\"', '"'), True
    return text, False


def _reply(message: Message[Any], created: int, cwd: str) -> Iterator[Event]:
    for part in message.content:
        if part.type == "text" and message.summary is not True:
            yield Reply(part.text)
        elif (state := part.state) and isinstance(given := state.input, (Input, dict)):
            tool, call = part.tool or part.name, f"{created} {part.call_id or part.id}"
            if isinstance(given, dict):
                yield from _use(tool, state, call, created / 1000, cwd)
                given = msgspec.convert(given, Input)
            if state.error:
                # A server's tool could imitate the wording.
                if tool in (*_SHELLS, *_EDITORS) and str(state.error).startswith(_FEEDBACK):
                    yield Turn(call, state.error.removeprefix(_FEEDBACK), created / 1000)
            elif tool in _SHELLS:
                if isinstance(given.command, str) and state.metadata and isinstance(code := state.metadata.exit, int):
                    error = text_of(state.output or state.content) if code else ""
                    yield Call(call, given.command)
                    yield CallResult(call, not code, created / 1000, error)
            elif tool in ("read", *_EDITORS) and isinstance(path := given.file_path or given.path, str):
                yield Touch(os.path.join(cwd, path), tool != "read")
            elif tool in ("patch", "apply_patch"):
                yield Touch("", True)


def _use(tool: str, state: State[Any], key: str, at: float, cwd: str) -> Iterator[Event]:
    call, known = TOOLS.call(tool, state.input, cwd), state.metadata or Metadata()
    if tool in _DELEGATES or (call and not call.read):
        yield Use(key, call, at)
        if not state.error and (tool not in _SHELLS or isinstance(known.exit, int) or (call and call.is_background)):
            yield UseResult(key, not known.exit, _created(tool, state, known))


def _created(tool: str, state: State[Any], known: Metadata) -> bool | None:
    if tool != "write":
        return True if TOOLS.uses.get(tool) == "patch" else None  # a patch holds a whole file only to add it
    return text_of(state.content).startswith("Created ") if known.exists is None else not known.exists


READER = OpenCodeReader()
