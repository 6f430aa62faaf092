"""Each of pi's agent folders has logins of its own."""

import os
from collections.abc import Mapping

from updater.agents import settings_files
from updater.agents.adapters import Profiles
from updater.agents.pi import home


def chosen_folders(env: Mapping[str, str]) -> list[str]:
    """Where the user has told pi to keep its sessions."""
    configured = settings_files.field(home("settings.json", env=env), "sessionDir")
    folders = env.get("PI_CODING_AGENT_SESSION_DIR"), configured
    return [os.path.expanduser(folder) for folder in folders if folder and isinstance(folder, str)]


PROFILES = Profiles("PI_CODING_AGENT_DIR", "~/.pi/agent", ["sessions"], chosen_folders)
