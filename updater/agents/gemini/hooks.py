"""Gemini CLI's hooks: Claude Code's dialect, under other names."""

from __future__ import annotations

import os

from updater.agents.adapters import Hooks
from updater.agents.gemini import home
from updater.agents.hook_protocol import (
    COMMANDS,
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

# Timeouts in milliseconds.
EVENTS = {
    "SessionStart": 15_000,
    "BeforeAgent": 60_000,
    "AfterAgent": 15_000,
    "SessionEnd": 3_000,
    "BeforeTool": 15_000,  # a subagent's start comes this way too
    "AfterTool": 6_000,
}
SUBAGENT_TOOL = "invoke_agent"
# The hook sees a command only after its expansion, so ours expand to this.
COMMAND_OPENING, COMMAND_CLOSING = '<learnmd command="{}">', "</learnmd>"
ATTACHMENTS = "--- Content from referenced files ---"

_USUAL_NAMES = {
    "BeforeAgent": "UserPromptSubmit",
    "AfterAgent": "Stop",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
}
# Only the text for the model tells how a command ended: by its first words, or by the lines after the output.
_UNFINISHED = ("Command was ", "Command moved to background", "Command is running in background")
_FAILED, _NEUTRAL = ("Exit Code: ", "Signal: "), ("Background PIDs: ", "Process Group PGID: ", "</untrusted_context>")
_TAIL_BYTES = 1 << 20


def parse(payload: Payload) -> Event | None:
    name = text_at(payload, "hook_event_name")
    if name == "BeforeTool" and payload.get("tool_name") == SUBAGENT_TOOL:
        from updater.agents.gemini.subagents import parse_call

        return parse_call(payload)
    payload = payload | {"hook_event_name": _USUAL_NAMES.get(name, name)}
    if "tool_name" in payload:
        return _parse_tool(payload)
    event = parse_command_hook(payload, "timestamp")
    if event is None:
        return None
    # Without a terminal, Gemini would put a start's context in front of the prompt, and then no command expands.
    event.injects = event.kind != "start"
    if event.kind == "prompt":
        event.scripted = is_headless(event.prompt)
        event.prompt = event.prompt.rpartition("</hook_context>")[2].partition(ATTACHMENTS)[0].strip()
        event.compacted = _was_compressed(text_at(payload, "transcript_path"))
        folders = home(), os.path.join(event.cwd, ".gemini")
        find_command(event, "/", lambda name: [os.path.join(each, "commands", f"{name}.toml") for each in folders])
        for command in COMMANDS:
            if event.prompt.startswith(opening := COMMAND_OPENING.format(command)):
                event.command, event.prompt = (
                    command,
                    event.prompt[len(opening) :].partition(COMMAND_CLOSING)[0].strip(),
                )
    return event


def _parse_tool(payload: Payload) -> Event | None:
    """A call has no id, and a subagent's looks like any other. A question would hang a headless session."""
    from updater.agents.gemini.tools import TOOLS

    event = parse_tool_hook(payload, TOOLS)
    if event and event.call:
        event.injects = event.kind == "after tool"
        if isinstance(result := payload.get("tool_response"), dict):
            fell_short = event.call.command and _fell_short(text_at(result, "llmContent"))
            event.completed = not (result.get("error") or fell_short)
    return event


def _fell_short(report: str) -> bool:
    last = [line for line in report.rsplit("\n", len(_NEUTRAL) + 1) if not line.startswith(_NEUTRAL)][-1:]
    return report.removeprefix("<untrusted_context>\n").startswith(_UNFINISHED) or "".join(last).startswith(_FAILED)


def is_headless(prompt: str) -> bool:
    """Only `gemini -p` puts the context of a start's hook in front of the prompt. It leaves no other trace."""
    return prompt.startswith("<hook_context>")


def render(event: Event, reply: Reply) -> Payload:
    if event.kind == "subagent":
        from updater.agents.gemini.subagents import Call

        return event.with_cards(reply.context) if isinstance(event, Call) and reply.context else {}
    if reply.denial:
        return render_command_hook(event, Reply(notice=reply.notice)) | {"decision": "deny", "reason": reply.denial}
    output = render_command_hook(event, reply)
    if "hookSpecificOutput" in output:
        output["hookSpecificOutput"]["hookEventName"] = "AfterTool" if event.call else "BeforeAgent"
    return output


def _was_compressed(transcript: str) -> bool:
    """Whether the history was compressed after the last injection. PreCompress fires whether or not it will be."""
    text = tail(transcript, _TAIL_BYTES)
    snapshot = text.rfind(b"<state_snapshot>")
    end = text.find(b'\n{"$patch"', snapshot) if snapshot >= 0 else -1
    return end >= 0 and text.find(b"<hook_context>", text.find(b"\n", end + 1)) < 0


HOOKS = Hooks(parse, render, max_characters=100_000)
