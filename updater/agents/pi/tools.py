"""pi's tools."""

from updater.agents.tool_calls import Tools

TOOLS = Tools(
    {"bash": "shell", "powershell": "shell", "read": "read", "edit": "edit", "write": "write"},
    old=("oldText",),
    new=("newText",),
)
