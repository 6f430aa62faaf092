"""Where OpenCode keeps what it has been told."""

from updater.agents.adapters import Guidance

GUIDANCE = Guidance({".opencode/agent/*.md": "definition", ".opencode/agents/*.md": "definition"})
