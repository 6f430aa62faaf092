"""Codex's hooks."""

from __future__ import annotations

import os

from updater.agents.adapters import Hooks
from updater.agents.codex import home
from updater.agents.hook_protocol import Event, find_command, parse_command_hook, render_command_hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.agents.hook_protocol import Payload

# Timeouts in seconds. Codex asks the user to trust a hook again whenever one changes.
EVENTS = {"SessionStart": 15, "UserPromptSubmit": 60, "Stop": 15, "SessionEnd": 3}


def parse(payload: Payload) -> Event | None:
    event = parse_command_hook(payload, "turn_id")
    if event:
        folders = home(), os.path.expanduser("~/.agents"), os.path.join(event.cwd, ".agents")
        find_command(event, "$", lambda name: [os.path.join(each, "skills", name, "SKILL.md") for each in folders])
    return event


# Codex cuts at about 10,000 bytes, and a character may take several.
HOOKS = Hooks(parse, render_command_hook, max_characters=8_000)
