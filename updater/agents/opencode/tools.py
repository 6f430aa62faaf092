"""OpenCode's tools, in 1.x and 2.x."""

from updater.agents.tool_calls import Tools

TOOLS = Tools(
    {
        "bash": "shell",
        "shell": "shell",
        "read": "read",
        "edit": "edit",
        "write": "write",
        "apply_patch": "patch",
        "patch": "patch",
    },
    path=("filePath", "path"),
    old=("oldString",),
    new=("newString",),
    folder=("workdir",),
    patch=("patchText",),
    background=("background",),
)
