"""A Gemini CLI session: a log of operations on a list of messages. Removals are ignored, since they unsay nothing."""

import os
import re
import zlib
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct, field

from updater.agents.gemini.hooks import ATTACHMENTS, SUBAGENT_TOOL, is_headless
from updater.agents.gemini.tools import TOOLS
from updater.transcripts.jsonl import Parser
from updater.transcripts.lines import decode_whole, loose, text_of
from updater.transcripts.own_reasons import is_send_back, without_reasons
from updater.transcripts.protocol import (
    Call,
    CallResult,
    Event,
    Reply,
    Touch,
    Transcript,
    Turn,
    Use,
    UseResult,
    seconds,
)

_MACHINE_OPENINGS = (
    *("<session_context>", "I ran the following shell command:", "Please continue.", "[System: "),
    *("System: Potential loop detected", "This is the Gemini CLI. We are setting up the context"),
)
_INJECTED = re.compile(r"<hook_context>[^<]*</hook_context>")  # Gemini escapes the brackets in between
_FAILED = re.compile(r"^(?:Exit Code: (?!0$|\(none\))|Signal: (?!0$|\(none\)))", re.M)
_SHELL, _EDITORS = "run_shell_command", ("replace", "write_file")
_ENDED = ("success", "error", "cancelled")
_CANCELLED = ("Command was cancelled", "Command was automatically cancelled")
_WRITTEN = {"Successfully created": True, "Successfully overwrote": False}


class Arguments(Struct, gc=False):
    command: Any = None
    file_path: Any = None
    is_background: Any = None


class ToolCall(Struct, gc=False, rename="camel"):
    id: str = ""
    name: str = ""
    args: Raw = Raw()  # a call is logged several times, and decoded once
    status: str = ""
    timestamp: str | None = None
    result: Raw = Raw()


class Row(Struct, gc=False, rename="camel"):
    type: str = ""
    id: str = ""
    timestamp: str | None = None
    content: Raw = Raw()
    display_content: Raw = Raw()
    model: str | None = None
    tool_calls: list[ToolCall] | None = None
    session_id: str = ""
    project_hash: str = ""
    kind: str = ""
    messages: "list[Row] | None" = None
    changes: "Row | None" = field(default=None, name="$set")
    patch: Raw = field(default=Raw(), name="$patch")


class Part(Struct, gc=False):
    text: Raw = Raw()  # the other kinds of part hold whole tool results


class GeminiParser(Parser):
    subagent: bool = False
    spoken: bool = False  # a person has typed something
    replaying: bool = False  # compression is adding recent turns again, under new ids
    last_typed: int = 0
    expansions: set[int] = field(default_factory=set)  # what was sent in place of what was typed
    finished: tuple[str, ...] = ()  # the latest calls, whose message is logged again as others finish

    def events(self, rows: list[Row], transcript: Transcript) -> Iterator[Event]:
        for row in rows:
            if row.type == "user":
                if self.scene.session:
                    turn = self._turn(row)
                    if turn.text and is_headless(_first_text(row.content)) != self.scene.scripted:
                        yield self.move(scripted=not self.scene.scripted)
                    yield turn
            elif row.type == "gemini":
                if not self.replaying:
                    yield from self._assistant(row)
            elif row.session_id and row.project_hash:
                self.subagent = row.kind == "subagent"
                yield self.move(cwd=transcript.cwd, session=row.session_id)
                yield from self.events(row.messages or [], transcript)
            elif row.changes or row.patch:
                self.replaying = False
                if row.changes and row.changes.messages and not self.spoken:  # later lists only repeat the log
                    yield from self.events(row.changes.messages, transcript)
                    self.replaying = False

    def _turn(self, row: Row) -> Turn:
        sent, shown = _words(row.content), _words(row.display_content)
        if is_send_back(sent):
            return Turn()
        self.replaying |= not shown and "<state_snapshot" in without_reasons(sent)
        if self.subagent or self.replaying or not sent or (not shown and _checksum(sent) in self.expansions):
            return Turn()
        typed = shown or sent
        if typed != sent:
            self.expansions.add(_checksum(sent))
            if _checksum(typed) == self.last_typed:  # a retry is shown as the prompt that led to it
                return Turn()
        if typed.startswith(_MACHINE_OPENINGS):
            return Turn()
        self.spoken, self.last_typed = True, _checksum(typed)
        return Turn(f"{self.scene.session} {row.id or row.timestamp}", typed, seconds(row.timestamp))

    def _assistant(self, row: Row) -> Iterator[Event]:
        if row.model and row.model != self.scene.provider:
            yield self.move(provider=row.model)
        if text := text_of(row.content):
            yield Reply(text)
        calls = [call for call in row.tool_calls or () if call.status in _ENDED]
        for call in calls:
            if call.id in self.finished:
                continue
            if self.uses:
                yield from _use(call, self.scene.cwd)
            if call.status != "success" or (given := decode_whole(call.args, Arguments)) is None:
                continue
            if isinstance(given.file_path, str):
                yield Touch(os.path.join(self.scene.cwd, given.file_path), call.name in _EDITORS)
            elif call.name == _SHELL and isinstance(given.command, str) and not given.is_background:
                yield from _command(call, given.command)
        if calls:
            self.finished = tuple(call.id for call in calls)


def _command(call: ToolCall, command: str) -> Iterator[Event]:
    """A command that ran is a "success" whatever its exit code."""
    if (output := _output(call)) is not None:
        failed = _FAILED.search(output)
        error = output[: failed.start()].partition("Output: ")[2] if failed else ""
        yield Call(call.id, command)
        yield CallResult(call.id, not failed, seconds(call.timestamp), error)


def _use(call: ToolCall, cwd: str) -> Iterator[Event]:
    made = TOOLS.call(call.name, loose(call.args), cwd)
    if call.name == SUBAGENT_TOOL or (made and not made.read):
        key = f"{call.timestamp} {call.id}"
        yield Use(key, made, seconds(call.timestamp))
        if call.status == "success" and (output := _output(call)) is not None:
            created = next((is_new for opening, is_new in _WRITTEN.items() if output.startswith(opening)), None)
            yield UseResult(key, not (call.name == _SHELL and _FAILED.search(output)), created)


def _output(call: ToolCall) -> str | None:
    """None if the call did not run to its end."""
    result: Any = loose(call.result)
    try:
        output = result[0]["functionResponse"]["response"]["output"]
    except (TypeError, LookupError):
        return None
    is_whole = isinstance(output, str) and not (call.name == _SHELL and any(each in output for each in _CANCELLED))
    return output if is_whole else None


def _words(content: Raw) -> str:
    """The first text of a message, without what hooks and `@file` added."""
    return _INJECTED.sub("", _first_text(content)).partition(ATTACHMENTS)[0].strip()


def _first_text(content: Raw) -> str:
    if not content:
        return ""
    parts = decode_whole(content, list[Part])
    return text_of(content) if parts is None else next((text_of(part.text) for part in parts if part.text), "")


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())
