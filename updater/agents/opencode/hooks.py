"""OpenCode's events, as extension/opencode.js passes them on."""

from updater.agents.adapters import Hooks
from updater.agents.hook_protocol import parse_shim, render_shim

# A plugin can show an answer only as a message of the session.
HOOKS = Hooks(parse_shim, render_shim, max_characters=100_000, model_reads_answers=True)
