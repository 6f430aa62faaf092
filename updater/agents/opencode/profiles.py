"""OpenCode keeps its logins beside its sessions, in its data folder."""

from updater.agents.adapters import Profiles

PROFILES = Profiles("XDG_DATA_HOME", "~/.local/share", ["opencode"])
