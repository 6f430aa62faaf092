"""Gemini CLI's tools."""

from updater.agents.tool_calls import Tools

TOOLS = Tools(
    {"run_shell_command": "shell", "read_file": "read", "replace": "edit", "write_file": "write"},
    path=("file_path",),
    old=("old_string",),
    new=("new_string",),
    folder=("dir_path",),
    background=("is_background",),
)
