"""Claude Code's hooks."""

from __future__ import annotations

import os

from updater.agents.adapters import Hooks
from updater.agents.claude import home
from updater.agents.hook_protocol import (
    Event,
    find_command,
    parse_command_hook,
    parse_tool_hook,
    render_command_hook,
    skill_or_command,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.agents.hook_protocol import Payload

# Timeouts in seconds. The hook keeps its own, shorter deadlines; only `/learn` comes near a minute.
EVENTS = {
    "SessionStart": 15,
    "UserPromptSubmit": 60,
    "Stop": 15,
    "SessionEnd": 3,
    "SubagentStart": 15,
    "PreToolUse": 6,
    "PostToolUse": 6,
    "PostToolUseFailure": 6,
}
# The entry points that no person types through. An app's, such as `sdk-ts`, have one behind them.
SCRIPTED = ("sdk-cli", "claude-code-github-action")
SCHEDULED, NOTIFICATION = "<scheduled-task", "<task-notification"
# Explore and Plan do not load the guide, and any other subagent's definition may leave it out.
_READS_GUIDE = ("general-purpose", "claude")
# A command may count as no error though it was stopped, is still running, or exited with 1, as `diff` does.
_NO_SUCCESS = ("interrupted", "backgroundTaskId", "returnCodeInterpretation")


def parse(payload: Payload) -> Event | None:
    if "cursor_version" in payload:  # Cursor runs Claude Code's hooks too
        return None
    event = _parse_tool(payload) if "tool_name" in payload else _parse_turn(payload)
    if event:
        event.project = os.environ.get("CLAUDE_PROJECT_DIR", "")
        event.attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
        entrypoint = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "")
        event.scripted = entrypoint in SCRIPTED or event.prompt.startswith(SCHEDULED)
        # An app on the SDK may have no dialog, and then the question is a denial.
        event.can_ask &= event.attended and not event.scripted and not entrypoint.startswith("sdk")
        folders = home(), os.path.join(event.project or event.cwd, ".claude")
        find_command(event, "/", lambda name: skill_or_command(name, folders))
    return event


def _parse_turn(payload: Payload) -> Event | None:
    if payload.get("agent_type") == "fork" and payload.get("agent_id"):  # it has the conversation, with its cards
        return None
    if event := parse_command_hook(payload, "prompt_id"):
        event.reads_guide = payload.get("agent_type") in _READS_GUIDE
        event.machine |= event.prompt.startswith(NOTIFICATION)
    return event


def _parse_tool(payload: Payload) -> Event | None:
    from updater.agents.claude.tools import TOOLS

    event = parse_tool_hook(payload, TOOLS)
    if event and event.kind == "before tool":
        # A subagent may run in the background, where nobody is asked.
        event.can_ask = not event.caller and payload.get("permission_mode") != "dontAsk"
    elif event:
        result = payload.get("tool_response")
        fell_short = isinstance(result, dict) and any(map(result.get, _NO_SUCCESS))
        event.completed = payload["hook_event_name"] == "PostToolUse" and not fell_short
    return event


HOOKS = Hooks(parse, render_command_hook, max_characters=10_000)
