"""Whether pi loads AGENTS.md. It takes one file from each folder above the session, whole."""

from updater.agents.loading import why_overridden

REMEDY = "Move the text of AGENTS.override.md into AGENTS.md and delete it."


def why_not_loaded(cwd: str, root: str) -> str:
    return why_overridden(root)
