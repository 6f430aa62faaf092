"""pi's events, as extension/pi.ts passes them on."""

from __future__ import annotations

from updater.agents.adapters import Hooks
from updater.agents.hook_protocol import Event, parse_shim, render_shim, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.agents.hook_protocol import Payload
    from updater.agents.tool_calls import Tools


SUBAGENT_TOOLS = ("subagent", "agent-start", "task")
_STARTING = ("spawn", "launch", "start", "delegat")
_DENYING = ("not", "never", "cannot", "t", "without")  # the t of "doesn't"
# "Delegates a well-defined task to a specialised subagent" has seven words between the two.
_REACH = 9


def parse(payload: Payload) -> Event | None:
    event = parse_shim(payload, _tools)
    if event and isinstance(tools := payload.get("tools"), list):
        event.subagents = any(isinstance(tool, dict) and starts_subagents(tool) for tool in tools)
    return event


def _tools() -> Tools:
    from updater.agents.pi.tools import TOOLS

    return TOOLS


def starts_subagents(tool: Payload) -> bool:
    """Stock pi has no such tool, and extensions name theirs as they like."""
    if text_at(tool, "name").lower() in SUBAGENT_TOOLS:
        return True
    description = text_at(tool, "description").lower()
    return "agent" in description and any(map(_says_so, description.replace("\n", ".").replace(";", ".").split(".")))


def _says_so(sentence: str) -> bool:
    plain = " ".join("".join(c if c.isalnum() else " " for c in sentence).split())
    words = plain.replace("sub agent", "subagent").replace("child agent", "subagent").split()
    return any(
        word.startswith(_STARTING)
        and not any(before in _DENYING for before in words[max(0, at - 2) : at])
        and any(after.startswith("subagent") for after in words[at + 1 : at + 1 + _REACH])
        for at, word in enumerate(words)
    )


HOOKS = Hooks(parse, render_shim, max_characters=100_000)
