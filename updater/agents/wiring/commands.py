"""The commands that agents are given. They are absolute, since an agent's PATH need not be the user's."""

import os
import shlex
from pathlib import PurePath
from typing import Any

from updater.agents.launch import hook_argv, module_argv
from updater.store.home import home_path

_HOOK_IMPORT = "from updater.hook import learnmd_hook"
# The launcher goes with the home, and then the slower way serves. If both are gone, the prompt must not be refused.
_COMMAND = "{launcher} 2>/dev/null || learnmd hook {agent} 2>/dev/null ; exit 0"
# Longer first lines are cut short by some kernels.
_LONGEST_SHEBANG = 127


def launcher_path(agent: str) -> str:
    return home_path("hooks", f"learnmd-{agent}")


def launcher(agent: str) -> str:
    """The script that knows where learnmd is installed, so that the agent's settings need not."""
    python, options, _, code = hook_argv(agent)
    shebang = f"#!{_shell_word(python)} {options}"
    if "'" in shebang or len(shebang) > _LONGEST_SHEBANG:  # both sh and Python can read this, and it takes any path
        shebang = f'#!/bin/sh\nr""":"\nexec {_shell_word(python)} {options} "$0"\n"""'
    return f"{shebang}\n{code}"


def hook_command(agent: str) -> str:
    return _COMMAND.format(launcher=_shell_word(launcher_path(agent)), agent=agent)


def is_our_hook(command: str) -> bool:
    """Whether it runs our hook and nothing else, from this installation or any other."""
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    if len(words) == 3:
        return PurePath(words[0]).stem == "learnmd" and words[1] == "hook"
    if len(words) > 5 and words == [word.format(launcher=words[0], agent=words[5]) for word in _COMMAND.split()]:
        return True
    return len(words) > 3 and _HOOK_IMPORT in words[-3]  # `init` replaces the command of 0.1


def _shell_word(word: str) -> str:
    # Forward slashes suit every shell that an agent uses on Windows.
    return shlex.quote(word.replace(os.sep, "/"))


def mcp_server() -> dict[str, Any]:
    command, *arguments = module_argv()
    server: dict[str, Any] = {"command": command, "args": [*arguments, "mcp"]}
    # Agents start servers with a stripped environment.
    return server | ({"env": {"LEARNMD_HOME": home_path()}} if os.environ.get("LEARNMD_HOME") else {})
