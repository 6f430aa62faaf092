"""Whether OpenCode loads a guide. Both lines read each AGENTS.md above the session, and only 1.x a CLAUDE.md."""

import os

from updater.agents.adapters import Instructions
from updater.agents.loading import why_not_first

_SWITCH = "OPENCODE_DISABLE_PROJECT_CONFIG"
_REMEDY = f"OpenCode needs the bullets in an AGENTS.md, or a link of that name, and {_SWITCH} unset."


def why_not_loaded(cwd: str, root: str, folder: str, path: str) -> str:
    if os.environ.get(_SWITCH, "").lower() in ("1", "true"):
        return f"{_SWITCH} is set"
    return why_not_first("OpenCode 2", folder, path, ["AGENTS.md"])


INSTRUCTIONS = Instructions(why_not_loaded, _REMEDY)
