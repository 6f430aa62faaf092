"""Each of Claude Code's configuration folders has a login of its own."""

from updater.agents.adapters import Profiles

PROFILES = Profiles("CLAUDE_CONFIG_DIR", "~/.claude", ["projects"])
