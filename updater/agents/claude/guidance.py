"""Where Claude Code keeps what it has been told."""

import re

from updater.agents.adapters import Guidance
from updater.agents.claude import home


def memory_folder(root: str) -> str:
    return home("projects", re.sub(r"[^A-Za-z0-9]", "-", root), "memory")


GUIDANCE = Guidance(
    {
        "CLAUDE.md": "instructions",
        ".claude/CLAUDE.md": "instructions",
        "CLAUDE.local.md": "instructions",
        ".claude/rules/*.md": "rule",
        ".claude/agents/*.md": "definition",
        "projects/*/memory/*.md": "memory",
    },
    memory_folder,
)
