"""The parts that most agents want."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from updater.agents.launch import bundled, hook_argv
from updater.agents.wiring.commands import hook_command, launcher, launcher_path, mcp_server
from updater.agents.wiring.parts import Entry, File, Hooks, Part

COMMAND_SKILLS = ("learn", "autolearn")
SESSION_SKILLS = ("continual-learning", "agents-memory-updater")


def hooks(
    path: str, agent: str, timeouts: Mapping[str, int], gets_event_as_text: bool = False, **options: Any
) -> list[Part]:
    """`timeouts` has each event's, in the agent's own unit."""
    command = hook_command(agent, gets_event_as_text)
    handlers = {event: {"type": "command", "command": command, "timeout": limit} for event, limit in timeouts.items()}
    return [
        File(launcher_path(agent), "the script that starts the hook", launcher(agent), "# {}", is_launcher=True),
        Hooks(path, f"hooks for {', '.join(timeouts)}", handlers, **options),
    ]


def mcp(path: str, table: str = "mcpServers", extra: Mapping[str, Any] | None = None, **options: bool) -> Entry:
    return Entry(path, "the MCP server", (table, "learnmd"), {**mcp_server(), **(extra or {})}, **options)


def skills(folder: str, names: Sequence[str], elsewhere: str = "") -> list[File]:
    """`elsewhere` is another path, with NAME in it, at which the user may have a command that ours would shadow."""
    files = []
    for name in names:
        path, theirs = os.path.join(folder, name, "SKILL.md"), name.join(elsewhere.rsplit("NAME", 1))
        if os.path.isfile(theirs) and not os.path.exists(path):
            path = theirs
        files.append(File(path, f"the {name} skill", Path(bundled("skills"), name, "SKILL.md").read_text("utf-8")))
    return files


def shim(path: str, what: str, agent: str, source: str) -> File:
    """A script from extension/, told how to call the hook."""
    text = Path(bundled("extension"), source).read_text("utf-8")
    return File(path, what, text.replace("__LEARNMD_HOOK_ARGV__", json.dumps(hook_argv(agent))), "// {}")
