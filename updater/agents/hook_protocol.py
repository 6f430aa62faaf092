"""What the hook and an agent's `hooks` module say to each other, and the two dialects that several agents share."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, Literal

    from updater.agents.tool_calls import Tools
    from updater.checks.calls import ToolCall

    Kind = Literal["start", "prompt", "stop", "end", "subagent", "before tool", "after tool"]
    Payload = dict[str, Any]

COMMANDS = ("learn", "autolearn")
TOOL_KINDS = ("before tool", "after tool")
_MAX_COMMAND_FILE = 100_000


class Event:
    """A session started, a prompt was submitted, a turn stopped, a session ended or started a subagent, or a tool is
    about to run or has run."""

    id = ""  # the same when one event is delivered twice, and before and after a tool call; empty if there is none
    prompt = ""
    command = ""  # one of COMMANDS; `prompt` is then its argument
    compacted = False  # the session starts again without what it was given
    machine = False  # a hook or an extension began this turn
    completed = True  # the turn, or the tool call, was not aborted and did not fail
    injects = True  # the reply's context will reach the model; otherwise a start's waits for the first prompt
    continues = True  # the reply to a stop may hold a follow-up
    attended = True  # someone will see a notice
    scripted = False  # a script or a schedule drives it; what a start says holds until the next start
    subagents = False  # at a start: the session has a subagent tool
    reads_guide = True  # the subagent loads the guide if its session does
    project = ""  # the folder in which the session began, if the agent says
    call: ToolCall | None = None
    caller = ""  # the subagent that makes the call; `session` is the top one all the same
    can_ask = False  # the reply may put a question to the user, and someone is there to answer
    # For an agent that tells only later how a call ended: whether the one with this id failed.
    has_failed: Callable[[str], bool] | None = None

    def __init__(self, kind: Kind, session: str, cwd: str) -> None:
        self.kind, self.session, self.cwd = kind, session, cwd


class Reply:
    def __init__(
        self,
        *,
        context: str = "",
        answer: str = "",
        follow_up: str = "",
        notice: str = "",
        denial: str = "",
        question: str = "",
    ) -> None:
        self.context = context  # for the model
        self.answer = answer  # for the user, in place of a model turn
        self.follow_up = follow_up  # for the model to act on now
        self.notice = notice  # for the user, in passing
        self.denial = denial  # for the model: why the call may not run
        self.question = question  # for the user: the call runs only if they agree


def text_at(payload: Payload, name: str) -> str:
    """A field as text that can be stored: JavaScript may cut an emoji in half."""
    value = payload.get(name)
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def tail(path: str, size: int) -> bytes:
    """The end of a transcript; empty for anything but a regular file, such as a pipe that would block."""
    try:
        if os.path.isfile(path):
            with open(path, "rb", 0) as file:
                file.seek(max(0, os.path.getsize(path) - size))
                return file.read(size)
    except (OSError, ValueError):
        pass
    return b""


def find_command(event: Event, sigil: str, definitions: Callable[[str], Iterable[str]]) -> None:
    """Note if the prompt calls one of our commands. `definitions` gives the files where another tool's may be."""
    if not event.prompt.lstrip().startswith(sigil):
        return
    word, *argument = event.prompt.split(None, 1)
    name = word.removeprefix(sigil).removeprefix("learnmd:")
    if name in COMMANDS and ("learnmd:" in word or not any(map(_is_foreign, definitions(name)))):
        event.command, event.prompt = name, "".join(argument).strip()


def skill_or_command(name: str, folders: Iterable[str]) -> list[str]:
    """The `definitions` of an agent that keeps skills and Markdown commands in each of these folders."""
    places = ("skills", name, "SKILL.md"), ("commands", f"{name}.md")
    return [os.path.join(folder, *place) for folder in folders for place in places]


def _is_foreign(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return b"learnmd" not in file.read(_MAX_COMMAND_FILE)
    except OSError:
        return False


# Command hooks, as Claude Code defined them.

_KINDS: dict[str, Kind] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
    "SessionEnd": "end",
    "SubagentStart": "subagent",
    "PreToolUse": "before tool",
    "PostToolUse": "after tool",
    "PostToolUseFailure": "after tool",
}


def parse_command_hook(payload: Payload, id_field: str) -> Event | None:
    kind = _KINDS.get(text_at(payload, "hook_event_name"))
    if kind is None or kind in TOOL_KINDS or (payload.get("agent_id") and kind != "subagent"):
        return None
    event = Event(kind, text_at(payload, "session_id"), text_at(payload, "cwd"))
    event.id, event.prompt = text_at(payload, id_field), text_at(payload, "prompt")
    event.compacted = payload.get("source") in ("compact", "clear")
    event.machine = bool(payload.get("stop_hook_active"))
    event.subagents = True
    return event


def parse_tool_hook(payload: Payload, tools: Tools) -> Event | None:
    """The event before the call is the one that injects. Whether the call succeeded is for each agent to add."""
    kind, cwd = _KINDS.get(text_at(payload, "hook_event_name")), text_at(payload, "cwd")
    call = tools.call(text_at(payload, "tool_name"), payload.get("tool_input"), cwd)
    if kind is None or call is None:
        return None
    event = Event(kind, text_at(payload, "session_id"), cwd)
    event.call, event.id, event.caller = call, text_at(payload, "tool_use_id"), text_at(payload, "agent_id")
    event.injects = kind == "before tool"
    return event


def render_command_hook(event: Event, reply: Reply) -> Payload:
    output: Payload = {"systemMessage": reply.notice} if reply.notice else {}
    if reason := reply.answer or (event.kind == "stop" and reply.follow_up):
        return output | {"decision": "block", "reason": reason}
    specific = {}
    if reason := reply.denial or reply.question:
        specific = {"permissionDecision": "deny" if reply.denial else "ask", "permissionDecisionReason": reason}
    if context := reply.follow_up or reply.context:
        specific["additionalContext"] = context
    if specific:
        name = next(name for name, kind in _KINDS.items() if kind == event.kind)
        output["hookSpecificOutput"] = {"hookEventName": name, **specific}
    return output


# Our own shims in extension/, which speak in the names of Event and Reply.


def parse_shim(payload: Payload, tools: Callable[[], Tools]) -> Event | None:
    """A call comes as the agent's own `tool` and `input`. `tools` imports them, which other events are spared."""
    if payload.get("kind") not in _KINDS.values():
        return None
    event = Event(payload["kind"], text_at(payload, "session"), text_at(payload, "cwd"))
    if event.kind in TOOL_KINDS:
        event.call = tools().call(text_at(payload, "tool"), payload.get("input"), event.cwd)
        if event.call is None:
            return None
        event.caller, event.can_ask = text_at(payload, "caller"), bool(payload.get("can_ask"))
    event.id, event.prompt = text_at(payload, "id"), text_at(payload, "prompt")
    event.command = payload["command"] if payload.get("command") in COMMANDS else ""
    for name in "compacted", "machine", "completed", "injects", "continues", "attended", "scripted", "subagents":
        setattr(event, name, bool(payload.get(name, getattr(event, name))))
    return event


def render_shim(event: Event, reply: Reply) -> Payload:
    return {name: text for name, text in vars(reply).items() if text}
