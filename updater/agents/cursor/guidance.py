"""Where Cursor keeps what it has been told."""

from updater.agents.adapters import Guidance

GUIDANCE = Guidance(
    {
        ".cursorrules": "instructions",
        "*.mdc": "rule",
        ".cursor/rules/*.mdc": "rule",
        ".cursor/rules/*.md": "rule",
        ".cursor/agents/*.md": "definition",
    }
)
