"""Where OpenCode keeps what it has been told."""

FILES = {".opencode/agent/*.md": "definition", ".opencode/agents/*.md": "definition"}
