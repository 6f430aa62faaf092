"""Where Gemini CLI keeps what it has been told."""

from updater.agents.adapters import Guidance

GUIDANCE = Guidance({"GEMINI.md": "instructions", ".gemini/agents/*.md": "definition"})
