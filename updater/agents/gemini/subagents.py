"""Gemini CLI has no event for a subagent's start, but a hook may change the task with which one is called."""

from __future__ import annotations

import os

from updater.agents.gemini import home
from updater.agents.hook_protocol import Event, text_at
from updater.agents.loading import peek

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.agents.hook_protocol import Payload

_BUILT_IN = ("generalist", "codebase_investigator")


class Call(Event):
    def __init__(self, payload: Payload) -> None:
        super().__init__("subagent", text_at(payload, "session_id"), text_at(payload, "cwd"))
        self.arguments: Payload = payload["tool_input"]

    def with_cards(self, cards: str) -> Payload:
        """Every argument, since the answer replaces them all."""
        arguments = self.arguments | {"prompt": f"{self.arguments['prompt']}\n\n{cards}"}
        return {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": arguments}}


def parse_call(payload: Payload) -> Call | None:
    arguments = payload.get("tool_input")
    if not (isinstance(arguments, dict) and text_at(arguments, "prompt")):
        return None
    return Call(payload) if _is_local(text_at(arguments, "agent_name"), text_at(payload, "cwd")) else None


def _is_local(name: str, cwd: str) -> bool:
    """A remote agent is somebody else's server, so one that is not known to run here gets no cards."""
    folders = filter(os.path.isdir, (home("agents"), os.path.join(cwd, ".gemini", "agents")))
    files = (os.path.join(folder, file) for folder in folders for file in os.listdir(folder) if file.endswith(".md"))
    headers = (peek(file).decode(errors="replace").partition("\n---")[0].lower() for file in files)
    own = [header for header in headers if name.lower() in _names_in(header)]
    return bool(own or name in _BUILT_IN) and not any("agent_card" in header for header in own)


def _names_in(header: str) -> list[str]:
    fields = (line.partition(":") for line in header.split("\n"))
    return [value.partition("#")[0].strip("\"' \t\r") for key, _, value in fields if key.strip("-\"' \t") == "name"]
