"""pi."""

import os


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent"), *parts)
