"""Where Codex keeps what it has been told."""

from updater.agents.adapters import Guidance

GUIDANCE = Guidance({"AGENTS.override.md": "instructions"})
