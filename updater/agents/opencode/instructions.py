"""Whether OpenCode loads AGENTS.md. Both lines read each one from the session's folder up to the checkout's top."""

import os

from updater.agents import FALLBACK_FILE
from updater.agents.adapters import Instructions
from updater.agents.loading import MISSING, hidden_by_ours

_SWITCH = "OPENCODE_DISABLE_PROJECT_CONFIG"
_REMEDY = f"Unset {_SWITCH}."


def why_not_loaded(cwd: str, root: str) -> str:
    if not os.path.isfile(os.path.join(root, "AGENTS.md")):
        return MISSING
    return f"{_SWITCH} is set" if os.environ.get(_SWITCH, "").lower() in ("1", "true") else ""


def hidden_file(cwd: str, root: str) -> str:
    """From 1.x; 2.x never reads it."""
    return "" if why_not_loaded(cwd, root) else hidden_by_ours(root, [FALLBACK_FILE])


INSTRUCTIONS = Instructions(why_not_loaded, _REMEDY, hidden_file, shim_restores=True)
