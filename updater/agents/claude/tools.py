"""Claude Code's tools."""

from updater.agents.tool_calls import Tools

TOOLS = Tools(
    {
        "Bash": "shell",
        "PowerShell": "shell",
        "Read": "read",
        "Edit": "edit",
        "MultiEdit": "edit",
        "Write": "write",
        "NotebookEdit": "edit",
    },
    path=("file_path", "notebook_path"),
    old=("old_string",),
    new=("new_string", "new_source"),
    background=("run_in_background",),
)
