"""Whether pi loads AGENTS.md. It takes one file from each folder above the session, whole."""

from updater.agents import FALLBACK_FILE
from updater.agents.adapters import Instructions
from updater.agents.loading import hidden_by_ours, why_overridden

_REMEDY = "Move the text of AGENTS.override.md into AGENTS.md and delete it."


def why_not_loaded(cwd: str, root: str) -> str:
    return why_overridden(root)


def hidden_file(cwd: str, root: str) -> str:
    return "" if why_overridden(root) else hidden_by_ours(root, [FALLBACK_FILE])


INSTRUCTIONS = Instructions(why_not_loaded, _REMEDY, hidden_file, shim_restores=True)
