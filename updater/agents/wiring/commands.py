"""The commands that agents are given. They are absolute, since an agent's PATH need not be the user's."""

import os
import re
import shlex
from pathlib import PurePath
from typing import Any

from updater.agents.launch import hook_argv, module_argv
from updater.store.home import home_path

# It tries the launcher, then the slower `learnmd hook`, and succeeds even if both are gone: failing refuses the prompt.
_PLAIN_COMMAND = "{} 2>/dev/null || learnmd hook {} 2>/dev/null ; exit 0"
# The same for both sh and PowerShell, since which of them an agent uses can change without `init` being run.
# Cursor adds the event to the line's text, and goes on afterwards, so neither half may exit or end in a comment.
# Gemini CLI first replaces each $name that its environment has, hence the long names.
_COMMAND = (
    # PowerShell keeps here what Cursor pipes into the first command. Only for sh does \'' open a quotation.
    r"set learnmdEvent -Description \''; "
    # Constrained language, as on managed machines, calls no .NET method. It gets the encoding that adds a BOM.
    "$OutputEncoding = try {{ [Text.UTF8Encoding]::new() }} catch {{ [Text.Encoding]::UTF8 }}; "
    "$learnmdFile = {powershell_path}; "
    # With nothing piped, the program inherits stdin, and PowerShell never decodes it.
    "function run($learnmdExe) {{ if ($learnmdEvent) {{ $learnmdEvent | & $learnmdExe @args 2>$null }} "
    "else {{ & $learnmdExe @args 2>$null }} }}; "
    # Windows obeys no #! line, so the launcher's second line names its Python.
    "try {{ $learnmdLines = Get-Content -LiteralPath $learnmdFile -Encoding UTF8 -ErrorAction Stop; "
    "run ($learnmdLines[1].Substring(2)) -IS $learnmdFile; "
    "if ($LASTEXITCODE) {{ throw }} }} catch {{ try {{ run learnmd hook {agent} }} catch {{}} }}; "
    "$global:LASTEXITCODE = 0; "
    # The rest is a comment to PowerShell. To sh it is one group, which gets the here-document that Cursor appends.
    r"if (0) {{ <#'; {{ {sh_path} 2>/dev/null || learnmd hook {agent} 2>/dev/null || : \#>/dev/null; }}"
)
_LAUNCH = re.compile(r"(?:^|<#'; \{ )((?:[^\s'\"]|'[^']*'|\"'\")+) 2>/dev/null \|\| learnmd hook (\w+) ")
_HOOK_IMPORT = "from updater.hook import learnmd_hook"
# Longer first lines are cut short by some kernels.
_LONGEST_SHEBANG = 127


def launcher_path(agent: str) -> str:
    return home_path("hooks", f"learnmd-{agent}")


def launcher(agent: str) -> str:
    """The script that knows where learnmd is installed, so that the agent's settings need not."""
    python, options, _, code = hook_argv(agent)
    python = _with_slashes(python)
    start = f"{shlex.quote(python)} {options}"
    if "'" in start or len(f"#!{start}") > _LONGEST_SHEBANG:  # both sh and Python can read this, and it takes any path
        return f'#!/bin/sh\n# {python}\nr""":"\nexec {start} "$0"\n"""\n{code}'
    return f"#!{start}\n# {python}\n{code}"


def hook_command(agent: str, gets_event_as_text: bool = False) -> str:
    """People review it, so it is the plain one wherever that works."""
    path = _with_slashes(launcher_path(agent))
    is_plain = os.name != "nt" and re.fullmatch(r"[\w./-]+", path, re.A) and not gets_event_as_text
    return _PLAIN_COMMAND.format(path, agent) if is_plain else _command(path, agent)


def is_our_hook(command: str) -> bool:
    """Whether it runs our hook and nothing else, from this installation or any other."""
    if found := _LAUNCH.search(command):
        return command in (_command(shlex.split(found[1])[0], found[2]), _PLAIN_COMMAND.format(*found.groups()))
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    if len(words) == 3:
        return PurePath(words[0]).stem == "learnmd" and words[1] == "hook"
    return len(words) > 3 and _HOOK_IMPORT in words[-3]  # `init` replaces the command of 0.1


def _command(path: str, agent: str) -> str:
    """Neither spelling of the path may end what hides it from the other shell, or hold a $name."""
    escaped = re.sub("[`$'\"“”„]", lambda found: f"$([char]{ord(found[0])})", path)
    sh_path = shlex.quote(path).replace("#>", "#''>").replace("$", "$''")
    return _COMMAND.format(powershell_path=f'"{escaped}"', sh_path=sh_path, agent=agent)


def _with_slashes(path: str) -> str:
    """They suit every shell that an agent uses on Windows."""
    return path.replace(os.sep, "/")


def mcp_server(*options: str) -> dict[str, Any]:
    command, *arguments = module_argv()
    server: dict[str, Any] = {"command": command, "args": [*arguments, "mcp", *options]}
    # Agents start servers with a stripped environment.
    return server | ({"env": {"LEARNMD_HOME": home_path()}} if os.environ.get("LEARNMD_HOME") else {})
