"""Codex's rollouts. Only its events say what the human typed: its `user` messages include injected text."""

import os
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct

from updater.agents.codex import home, messages, uses
from updater.agents.codex.hooks import is_automation
from updater.agents.codex.profiles import PROFILES
from updater.agents.known_profiles import environments
from updater.checks.calls import REASON_PREFIX, ToolCall
from updater.transcripts.jsonl import JsonlReader, Parser
from updater.transcripts.lines import loose, text_of
from updater.transcripts.options import labels_of, objects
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
from updater.workspace.origin import canonical_origin

_SHELLS = ("exec_command", "shell", "shell_command")
_EXIT_CODE = re.compile(r'(?:^Process exited with code |^Exit code: |"exit_code":\s?)(-?\d{1,10})', re.M)
_PATCHED = re.compile(r"^\*\*\* (?:Add|Update) File: (.+)", re.M)
_QUESTION = "request_user_input"
# Before the first prompt come instructions and settings: about ten rows, but more than a sizeable transcript's bytes.
_PREAMBLE = frozenset(
    (
        *("session_meta", "turn_context", "world_state", "developer", "system", "user"),
        *("task_started", "task_complete", "turn_aborted", "thread_settings_applied", "token_count"),
    )
)
_PREAMBLE_ROWS, _PREAMBLE_BYTES = 30, 512 << 10


class Item(Struct, gc=False):
    type: str = ""
    id: str = ""
    content: Raw = Raw()
    command: Any = None
    cwd: Raw = Raw()
    source: Raw = Raw()
    exit_code: int | None = None
    status: Any = None
    aggregated_output: Raw = Raw()
    changes: dict[str, Raw] | list[Raw] | None = None


class Git(Struct, gc=False):
    repository_url: str | None = None
    commit_hash: str | None = None


class Settings(Struct, gc=False):
    model_provider_id: str | None = None


class Attribution(Struct, gc=False):
    turn_trigger: Any = None


class Payload(Struct, gc=False):
    type: str = ""
    id: str | None = None
    role: str | None = None
    turn_id: str | None = None
    turn_attribution: Attribution | None = None
    cwd: str | None = None
    git: Git | None = None
    source: Any = None
    thread_source: Any = None
    forked_from_id: str | None = None
    model_provider: str | None = None
    thread_settings: Settings | None = None
    item: Item | None = None
    message: Raw = Raw()
    name: str | None = None
    call_id: str | None = None
    arguments: Raw = Raw()
    input: Raw = Raw()
    output: Raw = Raw()


class Row(Struct, gc=False):
    type: str = ""
    timestamp: str | None = None
    payload: Payload | None = None


class CodexParser(Parser):
    delegated: bool = False
    itemised: bool = False  # this version reports commands as items, so their raw calls are duplicates
    turn: str = ""
    preamble_rows: int = 0
    by_exec: bool = False  # as the header says, or the latest turn that names its trigger
    by_schedule: bool = False  # likewise, until its one prompt has come
    question: str = ""  # the call that awaits answers
    asked: tuple[str, ...] = ()  # the ids of its questions, but for those that ask for a secret
    labels: set[int] = set()  # noqa: RUF012 (msgspec copies it): of the options that were last offered

    def events(self, rows: list[Row], transcript: Transcript) -> Iterator[Event]:
        for row in rows:
            payload = row.payload
            if self.scene.preamble and not self._is_preamble(row, transcript):
                yield self.move(preamble=False)
            if payload is None or self.delegated:
                continue
            self.turn = payload.turn_id or self.turn
            if row.type == "event_msg":
                if payload.type == "item_completed" and payload.item:
                    yield from self._item(row, payload.item)
                elif payload.type == "user_message":
                    yield from self._prompt(row, text_of(payload.message))
                elif payload.type == "agent_message":
                    yield Reply(text_of(payload.message))
                elif payload.turn_attribution and isinstance(trigger := payload.turn_attribution.turn_trigger, str):
                    # An automation's first turn is its own, whatever the trigger is called.
                    self._note_driver(trigger, self.by_schedule and "automation")
                elif payload.thread_settings and payload.thread_settings.model_provider_id:
                    yield self.move(provider=payload.thread_settings.model_provider_id)
            elif row.type == "response_item":
                if not payload.call_id:
                    continue
                if payload.name and payload.name.startswith(_QUESTION):
                    yield from self._question(payload)
                elif payload.call_id == self.question:
                    yield self._turn(row, messages.typed_answers(text_of(payload.output), self.labels, self.asked))
                elif self.uses and payload.name == "spawn_agent":
                    yield from _used(row, payload.call_id, None, True)
                elif not self.itemised:
                    yield from self._legacy_call(row, payload, payload.call_id)
            elif row.type == "turn_context":
                if payload.cwd and payload.cwd != self.scene.cwd:
                    # The header's origin and commit are those of the first folder.
                    yield self.move(cwd=payload.cwd, origin="", commit="")
            elif row.type == "session_meta" and not self.scene.session:  # a later header is a copy of the parent's
                yield from self._header(payload)

    def _is_preamble(self, row: Row, transcript: Transcript) -> bool:
        self.preamble_rows += 1
        kinds = (row.type, row.payload.type, row.payload.role) if row.payload else ()
        is_short = self.preamble_rows <= _PREAMBLE_ROWS and transcript.size <= _PREAMBLE_BYTES
        return is_short and not _PREAMBLE.isdisjoint(kinds)

    def _note_driver(self, *names: object) -> None:
        self.by_exec = "exec" in names
        self.by_schedule = any(isinstance(name, str) and name.startswith("automation") for name in names)

    def _header(self, payload: Payload) -> Iterator[Event]:
        self._note_driver(payload.source, payload.thread_source)
        cwd, url = payload.cwd or "", payload.git and payload.git.repository_url
        origin = canonical_origin(url, cwd) if url and "\0" not in url + cwd else ""
        yield self.move(
            cwd=cwd,
            session=payload.id or "",
            origin=f"ssh://{origin}" if origin and not os.path.isabs(origin) else origin,
            commit=(payload.git and payload.git.commit_hash) or "",
            provider=payload.model_provider or "",
            lineage=payload.forked_from_id or payload.id or "",
            scripted=self.by_exec or self.by_schedule,
            preamble=True,
        )
        if payload.thread_source == "subagent" or (isinstance(payload.source, dict) and "subagent" in payload.source):
            self.delegated = True
            yield Turn()

    def _prompt(self, row: Row, text: str) -> Iterator[Event]:
        scripted, self.by_schedule = self.by_exec or self.by_schedule, False
        if is_automation(text):
            scripted, text = True, text.partition("\n\n")[2]
        if scripted != self.scene.scripted:
            yield self.move(scripted=scripted)
        yield self._turn(row, messages.prompt_words(text, self.labels))

    def _question(self, payload: Payload) -> Iterator[Event]:
        given = loose(Raw(text_of(payload.arguments)))
        questions = objects(given.get("questions")) if isinstance(given, dict) else []
        self.question, self.labels = payload.call_id or "", labels_of(questions)
        self.asked = tuple(str(each.get("id")) for each in questions if not each.get("isSecret"))
        yield Reply(" ".join(str(each.get("question") or each.get("title") or "") for each in questions))

    def _turn(self, row: Row, text: str) -> Turn:
        # Migration rewrites a file and gives its messages ids, so those cannot identify them.
        return Turn(f"{self.scene.lineage} {self.turn or row.timestamp} {text}", text, seconds(row.timestamp))

    def _item(self, row: Row, item: Item) -> Iterator[Event]:
        if item.type == "UserMessage":
            self.itemised = True
            yield from self._prompt(row, text_of(item.content))
        elif item.type == "AgentMessage":
            yield Reply(text_of(item.content))
        elif item.type == "FileChange" and isinstance(item.changes, dict):
            yield from map(self._changed, item.changes)
            if self.uses:
                call = uses.patch_call(uses.as_patch(item.changes), self.scene.cwd)
                yield from _used(row, item.id, call, None if item.status == "declined" else item.status != "failed")
        elif item.type == "CommandExecution":
            ok = None if item.exit_code is None or item.status == "declined" else not item.exit_code
            if ok is not None:
                yield Call(item.id, uses.command_line(item.command))
                yield CallResult(item.id, ok, seconds(row.timestamp), "" if ok else text_of(item.aggregated_output))
            if self.uses and text_of(item.source) != "user_shell":
                yield from _used(row, item.id, uses.shell_call(item.command, loose(item.cwd), self.scene.cwd), ok)

    def _legacy_call(self, row: Row, payload: Payload, call: str) -> Iterator[Event]:
        if payload.name in _SHELLS:
            if isinstance(given := loose(Raw(text_of(payload.arguments))), dict):
                yield Call(call, uses.command_line(command := given.get("cmd") or given.get("command")))
                if self.uses:
                    yield from _used(row, call, uses.shell_call(command, given.get("workdir"), self.scene.cwd))
        elif payload.name == "apply_patch":
            yield from map(self._changed, _PATCHED.findall(patch := text_of(payload.input)))
            if self.uses:
                yield from _used(row, call, uses.patch_call(patch, self.scene.cwd))
        elif payload.type == "function_call_output" or self.uses:  # a patch's is of another type
            code = _EXIT_CODE.search(output := text_of(payload.output))
            # A rule that our own denial quotes may look like an exit code.
            if code and REASON_PREFIX not in output[: code.start()]:
                ok = code[1] == "0"
                yield CallResult(call, ok, seconds(row.timestamp), "" if ok else output.split("Output:\n", 1)[-1])
                if self.uses:
                    yield UseResult(call, ok)

    def _changed(self, path: str) -> Touch:
        return Touch(os.path.join(self.scene.cwd, path), True)


def _used(row: Row, key: str, call: ToolCall | None, ok: bool | None = None) -> Iterator[Event]:
    yield Use(key, call, seconds(row.timestamp))
    if ok is not None:
        yield UseResult(key, ok, True if call and any(edit.old is None for edit in call.edits) else None)


READER = JsonlReader(
    CodexParser,
    Row,
    {"session_meta", "turn_context", "event_msg", "response_item"},
    lambda: [home(name, env=env) for env in environments("codex") for name in PROFILES.sessions],
    3,
)
