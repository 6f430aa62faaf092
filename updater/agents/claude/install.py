"""What `init` adds to Claude Code."""

import os
from collections.abc import Mapping
from pathlib import Path

from updater.agents import settings_files
from updater.agents.adapters import Install
from updater.agents.claude import home
from updater.agents.claude.hooks import EVENTS
from updater.agents.claude.tools import TOOLS
from updater.agents.wiring import usual
from updater.agents.wiring.parts import Part


def wanted(env: Mapping[str, str]) -> list[Part]:
    state = home(".claude.json", env=env) if env.get("CLAUDE_CONFIG_DIR") else os.path.expanduser("~/.claude.json")
    commands = home("commands", "NAME.md", env=env)
    after = TOOLS.names(but="read")
    matchers = {"PreToolUse": TOOLS.names(), "PostToolUse": after, "PostToolUseFailure": after}
    return [
        *usual.hooks(home("settings.json", env=env), "claude", EVENTS, matchers=matchers),
        usual.mcp(state, extra={"type": "stdio"}),
        *usual.skills(home("skills", env=env), usual.COMMAND_SKILLS + usual.SESSION_SKILLS, commands),
    ]


def why_hooks_idle(root: str, env: Mapping[str, str]) -> tuple[str, str] | None:
    project = Path(root, ".claude")
    for path in project / "settings.local.json", project / "settings.json", Path(home("settings.json", env=env)):
        if (disabled := settings_files.read(path).get("disableAllHooks")) is not None:
            return (f"{path} turns all hooks off", "Remove `disableAllHooks` from it.") if disabled else None
    return None


INSTALL = Install(("claude",), home, wanted, why_hooks_idle=why_hooks_idle)
