"""What `init` adds to Gemini CLI."""

import json
from collections.abc import Mapping
from pathlib import Path

from updater.agents import settings_files
from updater.agents.adapters import Install
from updater.agents.gemini import home
from updater.agents.gemini.hooks import COMMAND_CLOSING, COMMAND_OPENING, EVENTS, SUBAGENT_TOOL
from updater.agents.gemini.tools import TOOLS
from updater.agents.launch import bundled
from updater.agents.wiring import usual
from updater.agents.wiring.parts import Default, File, Part


def wanted(env: Mapping[str, str]) -> list[Part]:
    settings = home("settings.json", env=env)
    names = ["GEMINI.md", "AGENTS.md"]  # Gemini saves its own memories to the first
    # Anchored, or `replace` would match an MCP server's `find_and_replace`.
    matchers = {"BeforeTool": f"^({SUBAGENT_TOOL}|{TOOLS.names()})$", "AfterTool": f"^({TOOLS.names()})$"}
    return [
        *usual.hooks(settings, "gemini", EVENTS, comments=True, matchers=matchers),
        usual.mcp(settings, comments=True),
        Default(settings, "AGENTS.md as a context file", ("context", "fileName"), names, comments=True),
        *(_command(name, env) for name in usual.COMMAND_SKILLS),
    ]


def why_hooks_idle(root: str, env: Mapping[str, str]) -> tuple[str, str] | None:
    for path in Path(root, ".gemini", "settings.json"), Path(home("settings.json", env=env)):
        settings = settings_files.read(path, comments=True)
        if (enabled := settings_files.value(settings, "hooksConfig", "enabled")) is not None:
            return None if enabled else (f"{path} turns all hooks off", "Remove `hooksConfig.enabled` from it.")
    return None


def _command(name: str, env: Mapping[str, str]) -> File:
    """The skill of that name, as a custom command."""
    _, header, body = Path(bundled("skills"), name, "SKILL.md").read_text("utf-8").split("---\n", 2)
    description = header.partition("description: ")[2].partition("\n")[0]
    prompt = f"{COMMAND_OPENING.format(name)}{{{{args}}}}{COMMAND_CLOSING}\n{body}"
    text = f"description = {json.dumps(description)}\nprompt = '''\n{prompt}'''"
    return File(home("commands", f"{name}.toml", env=env), f"the /{name} command", text, "# {}")


INSTALL = Install(("gemini",), home, wanted, why_hooks_idle=why_hooks_idle)
