"""OpenCode, 1.x and 2.x."""

import os

SETTINGS_NAMES = ("opencode.json", "opencode.jsonc")


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser(os.environ.get("XDG_CONFIG_HOME") or "~/.config"), "opencode", *parts)


def data(*parts: str) -> str:
    return os.path.join(os.path.expanduser(os.environ.get("XDG_DATA_HOME") or "~/.local/share"), "opencode", *parts)
