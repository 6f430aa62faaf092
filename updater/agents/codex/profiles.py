"""Each of Codex's homes has a login of its own."""

from updater.agents.adapters import Profiles

PROFILES = Profiles("CODEX_HOME", "~/.codex", ["sessions", "archived_sessions"])
