"""Cursor's tools."""

from updater.agents.tool_calls import Tools

TOOLS = Tools(
    {"Shell": "shell", "Read": "read", "Write": "write"},
    path=("file_path", "path"),
    folder=("cwd", "working_directory"),
)
