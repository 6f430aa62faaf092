"""Claude Code's transcripts: no header, and the cwd on every row of the conversation."""

from collections.abc import Iterator
from typing import Any, Generic

from msgspec import Raw, Struct, convert

from updater.agents.claude import home, messages
from updater.agents.claude.hooks import SCHEDULED, SCRIPTED
from updater.agents.claude.tools import TOOLS
from updater.agents.known_profiles import environments
from updater.checks.calls import REASON_PREFIX
from updater.transcripts.jsonl import JsonlReader, Parser
from updater.transcripts.lines import Given, Whole, decode_whole, text_of
from updater.transcripts.options import labels_of, typed_part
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

_CONVERSATION = frozenset(("user", "assistant", "attachment", "system"))
_ROUTE = "api-request-route"
_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "MultiEdit", "Write")
_DELEGATES = ("Agent", "Task")
_USED = frozenset((*_DELEGATES, *(name for name, use in TOOLS.uses.items() if use != "read")))
_QUESTION = "AskUserQuestion"
_CLOUDS = {"msg_bdrk_": "bedrock", "msg_vrtx_": "vertex"}
_REFUSED = "The user doesn't want to"
_NOT_RUN = ("<tool_use_error>", "Permission ", "[Request interrupted", "PreToolUse:", "Hook PreToolUse:")
_WRITTEN = {"File created ": True, "The file ": False}
_ROLES = ("You are a ", "You are an ", "You are the ", "You're a ", "You're an ")
_OPEN_CALLS = 64


class Input(Struct, gc=False):
    command: Any = None
    file_path: Any = None
    run_in_background: Any = None
    questions: Any = None


class Block(Struct, Generic[Given], gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Given | str | None = None
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = Raw()


class Message(Struct, Generic[Given], gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[Block[Given]] = ""


class Origin(Struct, gc=False):
    kind: str = "human"


class Attachment(Struct, gc=False, rename="camel"):
    type: str = ""
    prompt: Raw = Raw()
    origin: Origin | str | None = None
    command_mode: str = "prompt"
    is_meta: bool | None = None


class Row(Struct, Generic[Given], gc=False, rename="camel"):
    type: str = ""
    uuid: str = ""
    session_id: str = ""
    timestamp: str | None = None
    cwd: str = ""
    entrypoint: str = ""
    provider: str = ""
    message: Message[Given] | str | None = None
    attachment: Attachment | None = None
    origin: Origin | None = None
    prompt_source: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    plan_content: str | None = None
    user_feedback: str | None = None
    tool_denial_kind: str | None = None
    tool_use_result: Raw = Raw()


class WholeRow(Row[Whole], gc=False, rename="camel"):
    git_branch: str | None = None


class Annotation(Struct, gc=False):
    notes: str | None = None


class Answers(Struct):
    """The result of a question. Apps do not always record it."""

    questions: Any = None
    answers: dict[str, Any] = {}
    annotations: dict[str, Annotation] | None = None

    def given(self) -> list[tuple[str, str, str]]:
        """Question, answer and notes."""
        notes = {question: each.notes or "" for question, each in (self.annotations or {}).items()}
        return [(asked, said, notes.get(asked, "")) for asked, said in self.answers.items() if isinstance(said, str)]


class ClaudeParser(Parser):
    tools: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it): the name of each call that awaits its result
    labels: set[int] = set()  # noqa: RUF012 (likewise): of the options that were last offered
    prompted: bool = False

    def events(self, rows: list[Row[Any]], transcript: Transcript) -> Iterator[Event]:
        for row in rows:
            kind, message = row.type, row.message
            if kind not in _CONVERSATION:
                if kind == _ROUTE and row.provider != self.scene.provider.partition("/")[0]:
                    yield self.move(provider=row.provider)
                continue
            if row.cwd and (row.cwd != self.scene.cwd or row.session_id != self.scene.session):
                scripted = self.scene.scripted if self.prompted else _is_scripted(row)
                yield self.move(cwd=row.cwd, session=row.session_id, scripted=scripted)
            if row.is_sidechain:
                yield Turn()
            elif type(message) is not Message:
                if row.attachment and _is_queued_by_human(row.attachment):
                    yield from self._prompt(row, text_of(row.attachment.prompt))
            elif kind == "assistant":
                yield from self._assistant(row, message)
            elif kind == "user":
                content = message.content
                if isinstance(content, str):
                    yield from self._prompt(row, content)
                elif len(content) == 1 and content[0].type == "tool_result":  # most rows
                    yield from self._result(row, content[0])
                else:
                    yield from self._blocks(row, content)

    def _blocks(self, row: Row[Any], content: list[Block[Any]]) -> Iterator[Event]:
        results = [block for block in content if block.type == "tool_result"]
        texts = [block.text for block in content if block.text]
        if not results:
            yield from self._prompt(row, *texts)
        # A note typed while approving a call follows its result. So does the notice that a tool was loaded.
        elif texts and _is_human(row) and self.tools.get(results[0].tool_use_id) != "ToolSearch":
            yield _turn(row, messages.prompt_words(texts, None), "note")
        for block in results:
            yield from self._result(row, block)

    def _prompt(self, row: Row[Any], *texts: str) -> Iterator[Event]:
        # A plan that is handed over has an origin of its own, and may end in the person's words.
        if not (row.plan_content or _is_human(row)):
            yield Turn()
            return
        if words := messages.prompt_words(texts, row.plan_content):
            text = texts[0]
            # A program that drives the SDK opens by giving the model a role.
            cast = not self.prompted and row.entrypoint.startswith("sdk") and text.startswith(_ROLES)
            scripted = cast or _is_scripted(row) or text.lstrip().startswith(SCHEDULED)
            self.prompted = True
            if scripted != self.scene.scripted:
                yield self.move(scripted=scripted)
        yield _turn(row, messages.with_line_breaks(words))

    def _assistant(self, row: Row[Any], message: Message[Any]) -> Iterator[Event]:
        if message.model == "<synthetic>":  # an error notice
            return
        if message.model and "claude" not in message.model.lower():  # older versions record no route
            if (provider := f"customEndpoint/{message.model}") != self.scene.provider:
                yield self.move(provider=provider)
        elif not self.scene.provider and message.id and (cloud := _CLOUDS.get(message.id[:9])):
            yield self.move(provider=cloud)
        if isinstance(message.content, str):
            yield Reply(message.content)
            return
        for block in message.content:
            if block.type == "text":
                yield Reply(block.text)
            elif block.type == "tool_use" and isinstance(given := block.input, (Input, dict)):
                if len(self.tools) > _OPEN_CALLS:
                    self.tools.clear()
                self.tools[block.id] = block.name
                if isinstance(given, dict):
                    yield from self._use(row, block)
                    given = convert(given, Input)
                if block.name == _QUESTION:
                    self.labels = labels_of(given.questions)
                elif isinstance(given.file_path, str):
                    yield Touch(given.file_path, block.name in _EDITORS)
                elif block.name in _SHELLS and isinstance(given.command, str) and not given.run_in_background:
                    yield Call(block.id, given.command)

    def _use(self, row: Row[Any], block: Block[Any]) -> Iterator[Event]:
        call = TOOLS.call(block.name, block.input, self.scene.cwd)
        branch = row.git_branch if isinstance(row, WholeRow) and row.git_branch != "HEAD" else None  # if detached
        if block.name in _DELEGATES or (call and not call.read):
            yield Use(block.id, call, seconds(row.timestamp), branch or "")

    def _result(self, row: Row[Any], block: Block[Any]) -> Iterator[Event]:
        tool = self.tools.pop(block.tool_use_id, "")
        error = text_of(block.content) if block.is_error else ""
        if row.user_feedback or row.tool_denial_kind or error.startswith(_REFUSED):
            # Older versions keep the feedback only in the error, which a server's could imitate.
            feedback = row.user_feedback or ("" if tool.startswith("mcp__") else messages.refusal_reason(error))
            if tool == _QUESTION and (answers := messages.answers_so_far(feedback)) is not None:
                feedback = "\n".join(typed_part(answer, self.labels) for answer in answers).strip()
            if feedback:
                yield _turn(row, feedback)
        elif not (error and (error.startswith(_NOT_RUN) or REASON_PREFIX in error)):
            if tool in _SHELLS:
                yield CallResult(block.tool_use_id, not block.is_error, seconds(row.timestamp), error)
            elif tool == _QUESTION and not block.is_error:
                yield from self._answers(row, block)
            if self.uses and tool in _USED:
                yield UseResult(block.tool_use_id, not block.is_error, _created(block) if tool == "Write" else None)

    def _answers(self, row: Row[Any], block: Block[Any]) -> Iterator[Event]:
        result = decode_whole(row.tool_use_result, Answers) or Answers()
        labels = self.labels | labels_of(result.questions)
        for question, answer, notes in result.given() or messages.reported_answers(text_of(block.content)):
            if typed := "\n".join(dict.fromkeys((typed_part(answer, labels), notes))).strip():
                yield Reply(question)
                yield _turn(row, typed, question)


def _turn(row: Row[Any], text: str, part: str = "") -> Turn:
    return Turn((row.uuid or f"{row.timestamp} {text}") + part, text, seconds(row.timestamp))


def _created(result: Block[Any]) -> bool | None:
    report = text_of(result.content)
    return next((is_new for opening, is_new in _WRITTEN.items() if report.startswith(opening)), None)


def _is_human(row: Row[Any]) -> bool:
    marked = row.is_meta or row.is_compact_summary or row.prompt_source == "system"
    return not marked and (not row.origin or row.origin.kind == "human")


def _is_scripted(row: Row[Any]) -> bool:
    """An app may drive `claude -p` too, and then says that a person is the origin."""
    return row.entrypoint in SCRIPTED and not (row.origin and row.origin.kind == "human")


def _is_queued_by_human(attachment: Attachment) -> bool:
    if attachment.type != "queued_command" or attachment.command_mode != "prompt" or attachment.is_meta:
        return False
    return not isinstance(attachment.origin, Origin) or attachment.origin.kind == "human"


def _session_folders() -> list[str]:
    return [home("projects", env=env) for env in environments("claude")]


# Subagents' files lie deeper, and are never listed.
READER = JsonlReader(
    ClaudeParser, Row[Input], {"user", "assistant", "attachment", _ROUTE}, _session_folders, 1, WholeRow
)
