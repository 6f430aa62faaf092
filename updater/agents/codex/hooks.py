"""Codex's hooks."""

from __future__ import annotations

import os

from updater.agents.adapters import Hooks
from updater.agents.codex import home
from updater.agents.hook_protocol import Event, find_command, parse_command_hook, render_command_hook, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.agents.hook_protocol import Payload

# Timeouts in seconds. Codex asks the user to trust a hook again whenever one changes.
EVENTS = {"SessionStart": 15, "UserPromptSubmit": 60, "Stop": 15, "SessionEnd": 3, "SubagentStart": 15}
_SIGIL = "$"
_TRIGGER = b'"turn_trigger":"'
_HEAD_BYTES, _TAIL_BYTES = 4 << 10, 256 << 10


def parse(payload: Payload) -> Event | None:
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
    try:
        if not os.path.isfile(transcript):
            return False
        with open(transcript, "rb") as file:
            if is_new:
                return b'"source":"exec"' in file.read(_HEAD_BYTES)
            file.seek(max(0, os.path.getsize(transcript) - _TAIL_BYTES))
            return file.read(_TAIL_BYTES).rpartition(_TRIGGER)[2].startswith(b'exec"')
    except (OSError, ValueError):
        return False


# Codex cuts at about 10,000 bytes, and a character may take several.
HOOKS = Hooks(parse, render_command_hook, max_characters=8_000, sigil=_SIGIL)
