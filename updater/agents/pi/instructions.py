"""Whether pi loads AGENTS.md. It takes one file from each folder above the session, whole."""

from updater.agents import FALLBACK_FILE
from updater.agents.loading import hidden_by_ours, why_overridden

REMEDY = "Move the text of AGENTS.override.md into AGENTS.md and delete it."
SHIM_RESTORES = True


def why_not_loaded(cwd: str, root: str) -> str:
    return why_overridden(root)


def hidden_file(cwd: str, root: str) -> str:
    return "" if why_overridden(root) else hidden_by_ours(root, [FALLBACK_FILE])
