"""Gemini CLI."""

import os


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser(os.environ.get("GEMINI_CLI_HOME") or "~"), ".gemini", *parts)
