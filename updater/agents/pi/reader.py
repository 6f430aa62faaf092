"""pi's sessions: a header with the cwd, then a tree of entries."""

import os
import re
from collections.abc import Iterator
from typing import Any, Generic

from msgspec import Raw, Struct, convert

from updater.agents.known_profiles import environments
from updater.agents.pi import home
from updater.agents.pi.hooks import SUBAGENT_TOOLS
from updater.agents.pi.profiles import chosen_folders
from updater.agents.pi.tools import TOOLS
from updater.checks.calls import REASON_PREFIX
from updater.transcripts.human_text import command_arguments
from updater.transcripts.jsonl import JsonlReader, Parser
from updater.transcripts.lines import Given, Whole, loose, text_of
from updater.transcripts.options import objects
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

_SKILL = re.compile(r'<skill name="([^"\n]*)"')
_INVALID = "Validation failed for tool"


class Arguments(Struct, gc=False):
    command: Any = None
    path: Any = None


class Block(Struct, Generic[Given], gc=False):
    type: str = ""
    text: Raw = Raw()  # most of a file is tool output that is never looked at
    id: str = ""
    name: str = ""
    arguments: Given | str | None = None


class Message(Struct, Generic[Given], gc=False, rename="camel"):
    role: str = ""
    content: str | list[Block[Given]] | None = None
    provider: str = ""
    model: str = ""
    tool_call_id: str = ""
    tool_name: str = ""
    is_error: bool | None = None


class Row(Struct, Generic[Given], gc=False, rename="camel"):
    type: str = ""
    id: str = ""
    timestamp: str | None = None
    cwd: str = ""
    provider: str = ""
    model_id: str = ""
    custom_type: str = ""
    data: Raw = Raw()
    message: Message[Given] | None = None


class PiParser(Parser):
    # What our extension noted of the next user message.
    machine: bool = False
    scripted: bool = False
    awaited: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it): the id of each open use, by that of its call

    def events(self, rows: list[Row[Any]], transcript: Transcript) -> Iterator[Event]:
        for row in rows:
            message = row.message
            if row.type != "message" or message is None:
                yield from self._entry(row)
            elif message.role == "assistant":
                yield from self._assistant(row, message)
            elif message.role == "toolResult":
                if TOOLS.uses.get(message.tool_name) == "shell":
                    error = _text(message) if message.is_error else ""
                    if error and (
                        error.endswith("Command aborted") or error.startswith(_INVALID) or REASON_PREFIX in error
                    ):
                        continue
                    yield CallResult(message.tool_call_id, not message.is_error, seconds(row.timestamp), error)
                elif message.is_error:  # refused, or an edit that did not fit its file
                    continue
                if self.uses and (use := self.awaited.pop(message.tool_call_id, "")):
                    yield UseResult(use, not message.is_error)
            elif message.role == "user":
                yield from self._prompt(row, "" if self.machine else _text(message))
                self.machine = self.scripted = False

    def _prompt(self, row: Row[Any], text: str) -> Iterator[Event]:
        if skill := _SKILL.match(text):
            text = command_arguments(skill[1], text.rpartition("</skill>")[2]) or f"/skill:{skill[1]}"
        if text and self.scripted != self.scene.scripted:
            yield self.move(scripted=self.scripted)
        # Entry ids are short, and an old file gains them only when pi rewrites it.
        yield Turn(f"{row.timestamp} {text}", text, seconds(row.timestamp))

    def _entry(self, row: Row[Any]) -> Iterator[Event]:
        if row.type == "session" and row.cwd:
            yield self.move(cwd=row.cwd, session=row.id)
        if row.type in ("session", "model_change") and row.provider:
            yield self.move(provider=f"{row.provider}/{row.model_id}")
        elif row.type == "custom" and row.custom_type == "learnmd":
            for data in objects([loose(row.data)]):
                self.machine |= data.get("machine") is True
                self.scripted |= data.get("scripted") is True
                if isinstance(typed := data.get("typed"), str):  # the command that was expanded
                    yield from self._prompt(row, typed)

    def _assistant(self, row: Row[Any], message: Message[Any]) -> Iterator[Event]:
        if message.provider and (provider := f"{message.provider}/{message.model}") != self.scene.provider:
            yield self.move(provider=provider)
        if self.awaited:
            self.awaited.clear()
        for block in message.content if isinstance(message.content, list) else ():
            if block.type == "text":
                yield Reply(text_of(block.text))
            elif isinstance(given := block.arguments, (Arguments, dict)):
                if isinstance(given, dict):
                    yield from self._use(row, block)
                    given = convert(given, Arguments)
                if block.name == "bash" and isinstance(given.command, str):
                    yield Call(block.id, given.command)
                elif block.name in ("read", "edit", "write") and isinstance(given.path, str):
                    yield Touch(os.path.join(self.scene.cwd, given.path), block.name != "read")

    def _use(self, row: Row[Any], block: Block[Any]) -> Iterator[Event]:
        call = TOOLS.call(block.name, block.arguments, self.scene.cwd)
        if block.name.lower() in SUBAGENT_TOOLS or (call and not call.read):
            self.awaited[block.id] = f"{row.timestamp} {block.id}"  # some models number their calls
            yield Use(self.awaited[block.id], call, seconds(row.timestamp))


def _text(message: Message[Any]) -> str:
    if isinstance(message.content, list):
        return "\n".join(text_of(block.text) for block in message.content if block.type == "text")
    return message.content or ""


def _session_folders() -> list[str]:
    return [folder for env in environments("pi") for folder in (home("sessions", env=env), *chosen_folders(env))]


READER = JsonlReader(
    PiParser, Row[Arguments], {"session", "message", "model_change", "custom"}, _session_folders, 1, Row[Whole]
)
