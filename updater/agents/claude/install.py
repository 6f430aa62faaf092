"""What `init` adds to Claude Code."""

import os
from pathlib import Path

from updater.agents import settings_files
from updater.agents.adapters import Install
from updater.agents.claude import home
from updater.agents.claude.hooks import EVENTS
from updater.agents.wiring import usual
from updater.agents.wiring.parts import Part


def wanted() -> list[Part]:
    state = home(".claude.json") if os.environ.get("CLAUDE_CONFIG_DIR") else os.path.expanduser("~/.claude.json")
    return [
        *usual.hooks(home("settings.json"), "claude", EVENTS),
        usual.mcp(state, extra={"type": "stdio"}),
        *usual.skills(home("skills"), usual.COMMAND_SKILLS + usual.SESSION_SKILLS, home("commands", "NAME.md")),
    ]


def why_hooks_idle(root: str) -> tuple[str, str] | None:
    project = Path(root, ".claude")
    for path in project / "settings.local.json", project / "settings.json", Path(home("settings.json")):
        if (disabled := settings_files.read(path).get("disableAllHooks")) is not None:
            return (f"{path} turns all hooks off", "Remove `disableAllHooks` from it.") if disabled else None
    return None


INSTALL = Install(("claude",), home, wanted, why_hooks_idle=why_hooks_idle)
