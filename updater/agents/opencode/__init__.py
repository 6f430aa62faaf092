"""OpenCode, 1.x and 2.x."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.agents.adapters import Env

SETTINGS_NAMES = ("opencode.json", "opencode.jsonc")


def home(*parts: str, env: Env = os.environ) -> str:
    return os.path.join(os.path.expanduser(env.get("XDG_CONFIG_HOME") or "~/.config"), "opencode", *parts)


def data(*parts: str, env: Env = os.environ) -> str:
    return os.path.join(os.path.expanduser(env.get("XDG_DATA_HOME") or "~/.local/share"), "opencode", *parts)
