"""OpenCode keeps its logins beside its sessions, in its data folder."""

from updater.agents.adapters import Profiles
from updater.agents.opencode import database

PROFILES = Profiles("XDG_DATA_HOME", "~/.local/share", ["opencode"], database.paths, "XDG_CONFIG_HOME")
