"""Cursor's hooks. It also runs those of Claude Code, with these payloads, so each event may arrive twice."""

from __future__ import annotations

import os

from updater.agents.adapters import Hooks
from updater.agents.cursor import home, roots
from updater.agents.hook_protocol import TOOL_KINDS, Event, Reply, find_command, skill_or_command, text_at
from updater.internals import load_object
from updater.store.home import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.agents.hook_protocol import Kind, Payload

# Timeouts in seconds.
EVENTS = {
    "sessionStart": 15,
    "beforeSubmitPrompt": 60,
    "preCompact": 15,
    "stop": 15,
    "sessionEnd": 3,
    "preToolUse": 6,
    "postToolUse": 6,
    "postToolUseFailure": 6,
}

_KINDS: dict[str, Kind] = {
    "sessionStart": "start",
    "preCompact": "start",
    "beforeSubmitPrompt": "prompt",
    "stop": "stop",
    "sessionEnd": "end",
    "preToolUse": "before tool",
    "postToolUse": "after tool",
    "postToolUseFailure": "after tool",
}


def is_host(payload: Payload) -> bool:
    return "cursor_version" in payload


def parse(payload: Payload) -> Event | None:
    name, folders = text_at(payload, "hook_event_name"), _folders(payload)
    if name not in _KINDS or not folders:  # a window may have no folder open
        return None
    event = Event(_KINDS[name], text_at(payload, "conversation_id"), folders[0])
    event.subagents, event.attended = True, False  # no reply of a hook is shown in passing
    if event.kind in TOOL_KINDS:
        return _with_call(event, payload, folders)
    event.id, event.prompt = text_at(payload, "generation_id"), text_at(payload, "prompt")
    event.compacted = name == "preCompact"
    event.injects = not event.compacted
    event.completed = payload.get("status", "completed") == "completed"
    event.machine = bool(payload.get("loop_count"))
    places = home(), os.path.join(event.cwd, ".cursor")
    find_command(event, "/", lambda name: skill_or_command(name, places))
    if event.kind in ("stop", "end") and len(folders) == 1:  # with several, a turn may be about any of them
        roots.note(event.session, event.cwd)
    return event


def _with_call(event: Event, payload: Payload, folders: list[str]) -> Event | None:
    from updater.agents.cursor.tools import TOOLS

    cwd = text_at(payload, "cwd") or event.cwd
    event.call = call = TOOLS.call(text_at(payload, "tool_name"), payload.get("tool_input"), cwd)
    if call is None:
        return None
    place = os.path.join(call.cwd, call.edits[0].path if call.edits else call.read)
    event.cwd = next((folder for folder in folders if is_within(place, folder)), event.cwd)
    event.id = text_at(payload, "tool_use_id")
    event.injects = event.kind == "before tool"  # it is documented for afterwards, but reported to work only here
    result = load_object(text_at(payload, "tool_output").encode()) if call.command else None
    event.completed = payload["hook_event_name"] != "postToolUseFailure" and not (result or {}).get("exitCode")
    return event


def render(event: Event, reply: Reply) -> Payload:
    if reply.denial:  # the command-line program gives the model only the user's message
        return {"permission": "deny", "user_message": reply.denial, "agent_message": reply.denial}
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
