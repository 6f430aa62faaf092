"""Where Claude Code keeps what it has been told."""

import re

from updater.agents.claude import home

FILES = {
    "CLAUDE.md": "instructions",
    "CLAUDE.local.md": "instructions",
    ".claude/rules/*.md": "rule",
    ".claude/agents/*.md": "definition",
    "projects/*/memory/*.md": "memory",
}


def memory_folder(root: str) -> str:
    return home("projects", re.sub(r"[^A-Za-z0-9]", "-", root), "memory")
