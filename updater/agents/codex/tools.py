"""Codex's tools, as its hooks name them."""

from updater.agents.tool_calls import Tools

TOOLS = Tools({"Bash": "shell", "apply_patch": "patch"}, patch=("command",))
