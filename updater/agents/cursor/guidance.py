"""Where Cursor keeps what it has been told."""

FILES = {
    ".cursorrules": "instructions",
    "*.mdc": "rule",
    ".cursor/rules/*.md": "rule",
    ".cursor/agents/*.md": "definition",
}
