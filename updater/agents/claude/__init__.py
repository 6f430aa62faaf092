"""Claude Code."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.agents.adapters import Env


def home(*parts: str, env: Env = os.environ) -> str:
    return os.path.join(os.path.expanduser(env.get("CLAUDE_CONFIG_DIR") or "~/.claude"), *parts)
