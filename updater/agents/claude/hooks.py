"""Claude Code's hooks."""

from __future__ import annotations

import os

from updater.agents.adapters import Hooks
from updater.agents.claude import home
from updater.agents.hook_protocol import Event, find_command, parse_command_hook, render_command_hook, skill_or_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.agents.hook_protocol import Payload

# Timeouts in seconds. The hook keeps its own, shorter deadlines; only `/learn` comes near a minute.
EVENTS = {"SessionStart": 15, "UserPromptSubmit": 60, "Stop": 15, "SessionEnd": 3, "SubagentStart": 15}
# The entry points that no person types through. An app's, such as `sdk-ts`, have one behind them.
SCRIPTED = ("sdk-cli", "claude-code-github-action")
SCHEDULED, NOTIFICATION = "<scheduled-task", "<task-notification"
# Explore and Plan do not load the guide, and any other subagent's definition may leave it out.
_READS_GUIDE = ("general-purpose", "claude")


def parse(payload: Payload) -> Event | None:
    # Cursor runs Claude Code's hooks too, and a fork has the whole conversation, with its cards.
    if "cursor_version" in payload or (payload.get("agent_type") == "fork" and payload.get("agent_id")):
        return None
    if event := parse_command_hook(payload, "prompt_id"):
        event.reads_guide = payload.get("agent_type") in _READS_GUIDE
        event.project = os.environ.get("CLAUDE_PROJECT_DIR", "")
        event.attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
        entrypoint = os.environ.get("CLAUDE_CODE_ENTRYPOINT")
        event.scripted = entrypoint in SCRIPTED or event.prompt.startswith(SCHEDULED)
        event.machine |= event.prompt.startswith(NOTIFICATION)
        folders = home(), os.path.join(event.project or event.cwd, ".claude")
        find_command(event, "/", lambda name: skill_or_command(name, folders))
    return event


HOOKS = Hooks(parse, render_command_hook, max_characters=10_000)
