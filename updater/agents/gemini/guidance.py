"""Where Gemini CLI keeps what it has been told."""

FILES = {"GEMINI.md": "instructions", ".gemini/agents/*.md": "definition"}
