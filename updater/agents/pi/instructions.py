"""Whether pi loads a guide. It takes one file from each folder above the session, whole."""

from updater.agents.adapters import Instructions
from updater.agents.loading import why_not_first

_REMEDY = "Keep the bullets in the folder's first of AGENTS.override.md, AGENTS.md and CLAUDE.md, or link it to theirs."


def why_not_loaded(cwd: str, root: str, folder: str, path: str) -> str:
    return why_not_first("pi", folder, path, ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"])


INSTRUCTIONS = Instructions(why_not_loaded, _REMEDY)
