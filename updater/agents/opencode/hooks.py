"""OpenCode's events, as extension/opencode.js passes them on."""

from __future__ import annotations

from updater.agents.adapters import Hooks
from updater.agents.hook_protocol import parse_shim, render_shim

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.agents.tool_calls import Tools


def _tools() -> Tools:
    from updater.agents.opencode.tools import TOOLS

    return TOOLS


# A plugin can show an answer only as a message of the session.
HOOKS = Hooks(
    lambda payload: parse_shim(payload, _tools), render_shim, max_characters=100_000, model_reads_answers=True
)
