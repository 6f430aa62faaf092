"""OpenCode's events, as extension/opencode.js passes them on."""

from updater.agents.hook_protocol import parse_shim, render_shim

MAX_CHARACTERS = 100_000

parse, render = parse_shim, render_shim
