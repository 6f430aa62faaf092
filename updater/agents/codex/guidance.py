"""Where Codex keeps what it has been told."""

FILES = {"AGENTS.override.md": "instructions"}
