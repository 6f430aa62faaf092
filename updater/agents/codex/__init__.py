"""Codex."""

import os


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex"), *parts)
