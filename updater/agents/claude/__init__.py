"""Claude Code."""

import os


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"), *parts)
