"""Codex's hooks."""

from __future__ import annotations

import os

from updater.agents.codex import home
from updater.agents.hook_protocol import Event, find_command, parse_command_hook, render_command_hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.agents.hook_protocol import Payload

# Timeouts in seconds. Codex asks the user to trust a hook again whenever one changes.
EVENTS = {"SessionStart": 15, "UserPromptSubmit": 60, "Stop": 15, "SessionEnd": 3}
# Codex cuts at about 10,000 bytes, and a character may take several.
MAX_CHARACTERS = 8_000

render = render_command_hook


def parse(payload: Payload) -> Event | None:
    event = parse_command_hook(payload, "turn_id")
    if event:
        folders = home(), os.path.expanduser("~/.agents"), os.path.join(event.cwd, ".agents")
        find_command(event, "$", lambda name: [os.path.join(each, "skills", name, "SKILL.md") for each in folders])
    return event
