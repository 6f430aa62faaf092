"""The commands that agents are given. They are absolute, since an agent's PATH need not be the user's."""

import os
import shlex
from pathlib import PurePath
from typing import Any

from updater.agents.launch import hook_argv, module_argv
from updater.store.home import home_path

_HOOK_IMPORT = "from updater.hook import learnmd_hook"
# To an agent, a launcher that is gone or fails must not look like a hook that refuses the prompt.
_COMMAND = "/bin/sh {} ; exit 0"


def launcher_path(agent: str) -> str:
    return home_path("hooks", f"learnmd-{agent}")


def launcher(agent: str) -> str:
    """The script that knows where learnmd is installed, so that the agent's settings need not."""
    python, *arguments = (_shell_word(word) for word in hook_argv(agent))
    return (
        f"[ -x {python} ] && [ -d {arguments[-2]} ] && exec {python} {' '.join(arguments)}\n"
        f"command -v learnmd >/dev/null && exec learnmd hook {agent}\n"
        "cat >/dev/null\n"
    )


def hook_command(agent: str) -> str:
    return _COMMAND.format(_shell_word(launcher_path(agent)))


def is_our_hook(command: str) -> bool:
    """Whether it runs our hook and nothing else, from this installation or any other."""
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    if len(words) == 3:
        return PurePath(words[0]).stem == "learnmd" and words[1] == "hook"
    if len(words) > 1 and words == [word.format(words[1]) for word in _COMMAND.split()]:
        return PurePath(words[1]).match("hooks/learnmd-*")
    return len(words) > 3 and _HOOK_IMPORT in words[-3]  # `init` replaces the command of 0.1


def _shell_word(word: str) -> str:
    # Forward slashes suit every shell that an agent uses on Windows.
    return shlex.quote(word.replace(os.sep, "/"))


def mcp_server() -> dict[str, Any]:
    command, *arguments = module_argv()
    server: dict[str, Any] = {"command": command, "args": [*arguments, "mcp"]}
    # Agents start servers with a stripped environment.
    return server | ({"env": {"LEARNMD_HOME": home_path()}} if os.environ.get("LEARNMD_HOME") else {})
