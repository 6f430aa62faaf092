"""Codex's hooks."""

from __future__ import annotations

import os

from updater.agents.adapters import Hooks
from updater.agents.codex import home
from updater.agents.hook_protocol import (
    Event,
    Reply,
    find_command,
    parse_command_hook,
    parse_tool_hook,
    render_command_hook,
    tail,
    text_at,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.agents.hook_protocol import Payload

# Timeouts in seconds. Codex asks the user to trust a hook again whenever one changes.
EVENTS = {
    "SessionStart": 15,
    "UserPromptSubmit": 60,
    "Stop": 15,
    "SessionEnd": 3,
    "SubagentStart": 15,
    "PreToolUse": 6,
    "PostToolUse": 6,
}
_SIGIL = "$"
_TRIGGER = b'"turn_trigger":"'
_HEAD_BYTES, _TAIL_BYTES, _LONG_TAIL_BYTES = 4 << 10, 256 << 10, 16 << 20
_FROM_SCRIPT = "exec-"  # how the id of a call begins in code mode


def parse(payload: Payload) -> Event | None:
    event = _parse_tool(payload) if "tool_name" in payload else _parse_turn(payload)
    if event and event.kind in ("before tool", "stop"):
        event.has_failed = lambda call: _has_failed(text_at(payload, "transcript_path"), call, _LONG_TAIL_BYTES)
    return event


def render(event: Event, reply: Reply) -> Payload:
    if reply.denial and event.id.startswith(_FROM_SCRIPT):  # the script may catch the denial, and hide its reason
        reply = Reply(denial=reply.denial, notice=reply.notice, context=f"{reply.denial}\n{reply.context}".strip())
    return render_command_hook(event, reply)


def _parse_tool(payload: Payload) -> Event | None:
    """No event follows a patch that fails, or a command while it is still running."""
    from updater.agents.codex.tools import TOOLS

    event = parse_tool_hook(payload, TOOLS)
    if event and event.call:
        event.cwd = text_at(payload, "workspace_cwd") or event.cwd
        if event.kind == "after tool" and event.call.command:
            # `has_failed` will look again, but in its own caller's transcript, and each subagent has another.
            reach = _LONG_TAIL_BYTES if event.caller else _TAIL_BYTES
            event.completed = not _has_failed(text_at(payload, "transcript_path"), event.id, reach)
    return event


def _has_failed(transcript: str, call: str, reach: int) -> bool:
    """Only the transcript has a command's exit status. Without that row, as in older versions, it counts as good."""
    opening = f'"type":"CommandExecution","id":"{call}"'.encode()
    for size in _HEAD_BYTES, reach:  # usually it is the last row
        text = tail(transcript, size)
        if (at := text.rfind(opening)) >= 0:
            status = text[at:].partition(b"\n")[0].partition(b'"status":"')[2]
            return bool(status) and not status.startswith(b'completed"')
    return False


def _parse_turn(payload: Payload) -> Event | None:
    event = parse_command_hook(payload, "turn_id")
    if event and event.kind == "subagent":
        from updater.agents.loading import peek

        # A fork has the whole conversation, with its cards. Only the header of its own transcript tells.
        header = peek(text_at(payload, "transcript_path")).partition(b"\n")[0]
        is_own = f'"id":"{text_at(payload, "agent_id")}"'.encode() in header
        return None if is_own and b'"forked_from_id":"' in header else event
    if event:
        if event.kind == "start":
            event.scripted = _is_exec(text_at(payload, "transcript_path"), payload.get("source") == "startup")
        else:
            event.scripted = is_automation(event.prompt)
        folders = home(), os.path.expanduser("~/.agents"), os.path.join(event.cwd, ".agents")
        find_command(event, _SIGIL, lambda name: [os.path.join(each, "skills", name, "SKILL.md") for each in folders])
    return event


def is_automation(prompt: str) -> bool:
    return prompt.startswith("Automation:") and prompt.partition("\n")[2].startswith("Automation ID:")


def _is_exec(transcript: str, is_new: bool) -> bool:
    """Whether `codex exec` runs the session now. Only the transcript tells: by the latest turn, or by its header."""
    if not is_new:
        return tail(transcript, _TAIL_BYTES).rpartition(_TRIGGER)[2].startswith(b'exec"')
    from updater.agents.loading import peek  # not for tool calls, which must start fast

    return b'"source":"exec"' in peek(transcript, _HEAD_BYTES)


# Codex cuts at about 10,000 bytes, and a character may take several.
HOOKS = Hooks(parse, render, max_characters=8_000, sigil=_SIGIL)
