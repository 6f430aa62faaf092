"""Claude Code's transcripts: no header, and the cwd on every row of the conversation."""

from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct

from updater.agents.claude import home
from updater.transcripts.jsonl import JsonlReader, Parser
from updater.transcripts.lines import loose, text_of
from updater.transcripts.protocol import Call, CallResult, Event, Reply, Touch, Transcript, Turn, seconds

_CONVERSATION = frozenset(("user", "assistant", "attachment", "system"))
_ROUTE = "api-request-route"
_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "MultiEdit", "Write")
_QUESTION = "AskUserQuestion"
_CLOUDS = {"msg_bdrk_": "bedrock", "msg_vrtx_": "vertex"}
_REFUSED, _FEEDBACK = "The user doesn't want to", "the user said:\n"
_OPEN_CALLS = 64


class Input(Struct, gc=False):
    command: Any = None
    file_path: Any = None
    run_in_background: Any = None


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Input | str | None = None
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = Raw()


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[Block] = ""


class Origin(Struct, gc=False):
    kind: str = "human"


class Attachment(Struct, gc=False, rename="camel"):
    type: str = ""
    prompt: Raw = Raw()
    origin: Origin | str | None = None
    command_mode: str = "prompt"
    is_meta: bool | None = None


class Row(Struct, gc=False, rename="camel"):
    type: str = ""
    uuid: str = ""
    session_id: str = ""
    timestamp: str | None = None
    cwd: str = ""
    entrypoint: str = ""
    provider: str = ""
    message: Message | str | None = None
    attachment: Attachment | None = None
    origin: Origin | None = None
    prompt_source: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    user_feedback: str | None = None
    tool_denial_kind: str | None = None
    tool_use_result: Raw = Raw()


class ClaudeParser(Parser):
    tools: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it): the name of each call that awaits its result

    def events(self, rows: list[Row], transcript: Transcript) -> Iterator[Event]:
        for row in rows:
            kind, message = row.type, row.message
            if kind not in _CONVERSATION:
                if kind == _ROUTE and row.provider != self.scene.provider.partition("/")[0]:
                    yield self.move(provider=row.provider)
                continue
            if row.cwd and (row.cwd != self.scene.cwd or row.session_id != self.scene.session):
                yield self.move(cwd=row.cwd, session=row.session_id, headless=row.entrypoint.startswith("sdk"))
            if row.is_sidechain:
                yield Turn()
            elif type(message) is not Message:
                if row.attachment and _is_queued_by_human(row.attachment):
                    yield _turn(row, text_of(row.attachment.prompt))
            elif kind == "assistant":
                yield from self._assistant(message)
            elif kind == "user":
                content = message.content
                if isinstance(content, str):
                    yield _prompt(row, content)
                elif results := [block for block in content if block.type == "tool_result"]:
                    for block in results:
                        yield from self._result(row, block)
                else:
                    yield _prompt(row, "\n".join(b.text for b in content if not b.text.startswith("<ide_")))

    def _assistant(self, message: Message) -> Iterator[Event]:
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
            elif block.type == "tool_use" and type(given := block.input) is Input:
                if len(self.tools) > _OPEN_CALLS:
                    self.tools.clear()
                self.tools[block.id] = block.name
                if isinstance(given.file_path, str):
                    yield Touch(given.file_path, block.name in _EDITORS)
                elif block.name in _SHELLS and isinstance(given.command, str) and not given.run_in_background:
                    yield Call(block.id, given.command)

    def _result(self, row: Row, block: Block) -> Iterator[Event]:
        tool = self.tools.pop(block.tool_use_id, "")
        error = text_of(block.content) if block.is_error else ""
        if row.user_feedback:
            yield _turn(row, row.user_feedback)
        elif row.tool_denial_kind or error.startswith(_REFUSED):
            # Older versions keep the feedback only here, where a server's error could imitate it.
            if _FEEDBACK in error and not tool.startswith("mcp__"):
                yield _turn(row, error.partition(_FEEDBACK)[2].partition("\n\nNote: The user's next message")[0])
        elif tool in _SHELLS:
            if not error.startswith(("<tool_use_error>", "Permission ", "[Request interrupted")):
                yield CallResult(block.tool_use_id, not block.is_error, seconds(row.timestamp), error)
        elif tool == _QUESTION:
            yield from _answers(row)


def _turn(row: Row, text: str, part: str = "") -> Turn:
    return Turn((row.uuid or f"{row.timestamp} {text}") + part, text, seconds(row.timestamp))


def _prompt(row: Row, text: str) -> Turn:
    human = not (row.is_meta or row.is_compact_summary or row.prompt_source == "system")
    # Some terminals type a line break as backslash and Enter. Other backslashes suggest a Windows path.
    if "\\" in text and text.count("\\") == text.count("\\\n"):
        text = text.replace("\\\n", "\n")
    return _turn(row, text) if human and (not row.origin or row.origin.kind == "human") else Turn()


def _is_queued_by_human(attachment: Attachment) -> bool:
    if attachment.type != "queued_command" or attachment.command_mode != "prompt" or attachment.is_meta:
        return False
    return not isinstance(attachment.origin, Origin) or attachment.origin.kind == "human"


def _answers(row: Row) -> Iterator[Event]:
    """Typed answers only: the label of a picked option is the assistant's wording."""
    result: Any = loose(row.tool_use_result)
    try:
        labels = {option["label"] for question in result["questions"] for option in question.get("options", ())}
        answers = [(question, answer) for question, answer in result["answers"].items() if isinstance(answer, str)]
        for question, answer in answers:
            if answer not in labels:
                for label in labels:  # several picks are joined by commas
                    answer = f", {answer}, ".replace(f", {label}, ", ", ")[2:-2]
                yield Reply(question)
                yield _turn(row, answer, question)
    except (TypeError, KeyError, AttributeError):
        return


# Subagents' files lie deeper, and are never listed.
READER = JsonlReader(ClaudeParser, Row, {"user", "assistant", "attachment", _ROUTE}, lambda: [home("projects")], 1)
