"""Cursor's hooks. It also runs those of Claude Code, with these payloads, so each event may arrive twice."""

from __future__ import annotations

import os

from updater.agents.adapters import Hooks
from updater.agents.cursor import home, roots
from updater.agents.hook_protocol import Event, Reply, find_command, skill_or_command, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.agents.hook_protocol import Kind, Payload

# Timeouts in seconds.
EVENTS = {"sessionStart": 15, "beforeSubmitPrompt": 60, "preCompact": 15, "stop": 15, "sessionEnd": 3}

_KINDS: dict[str, Kind] = {
    "sessionStart": "start",
    "preCompact": "start",
    "beforeSubmitPrompt": "prompt",
    "stop": "stop",
    "sessionEnd": "end",
}


def is_host(payload: Payload) -> bool:
    return "cursor_version" in payload


def parse(payload: Payload) -> Event | None:
    name, folders = text_at(payload, "hook_event_name"), _folders(payload)
    if name not in _KINDS or not folders:  # a window may have no folder open
        return None
    event = Event(_KINDS[name], text_at(payload, "conversation_id"), folders[0])
    event.id, event.prompt = text_at(payload, "generation_id"), text_at(payload, "prompt")
    event.compacted = name == "preCompact"
    event.injects = not event.compacted
    event.completed = payload.get("status", "completed") == "completed"
    event.machine = bool(payload.get("loop_count"))
    event.subagents, event.attended = True, False  # no reply of a hook is shown in passing
    places = home(), os.path.join(event.cwd, ".cursor")
    find_command(event, "/", lambda name: skill_or_command(name, places))
    if event.kind in ("stop", "end") and len(folders) == 1:  # with several, a turn may be about any of them
        roots.note(event.session, event.cwd)
    return event


def render(event: Event, reply: Reply) -> Payload:
    if reply.answer:
        return {"continue": False, "user_message": reply.answer}
    if event.kind == "stop":
        return {"followup_message": reply.follow_up} if reply.follow_up else {}
    context = reply.follow_up or reply.context
    return ({"continue": True} if event.kind == "prompt" else {}) | {"additional_context": context} if context else {}


def _folders(payload: Payload) -> list[str]:
    listed = payload.get("workspace_roots")
    folders = [folder for folder in listed if isinstance(folder, str)] if isinstance(listed, list) else []
    return [folder.lstrip("/") if os.name == "nt" and folder[2:3] == ":" else folder for folder in folders]


HOOKS = Hooks(parse, render, max_characters=10_000, is_host=is_host)
