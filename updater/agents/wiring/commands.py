"""The commands that agents are given. They are absolute, since an agent's PATH need not be the user's."""

import os
import shlex
from pathlib import PurePath
from typing import Any

from updater.agents.launch import hook_argv, module_argv
from updater.store.home import home_path

_HOOK_IMPORT = "from updater.hook import learnmd_hook"


def hook_command(agent: str) -> str:
    # Forward slashes suit every shell that an agent uses on Windows.
    return shlex.join(word.replace(os.sep, "/") for word in hook_argv(agent))


def is_our_hook(command: str) -> bool:
    """Whether it runs our hook and nothing else, from this installation or any other."""
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    if len(words) == 3:
        return PurePath(words[0]).stem == "learnmd" and words[1] == "hook"
    return len(words) > 3 and _HOOK_IMPORT in words[-3]


def mcp_server() -> dict[str, Any]:
    command, *arguments = module_argv()
    server: dict[str, Any] = {"command": command, "args": [*arguments, "mcp"]}
    # Agents start servers with a stripped environment.
    return server | ({"env": {"LEARNMD_HOME": home_path()}} if os.environ.get("LEARNMD_HOME") else {})
