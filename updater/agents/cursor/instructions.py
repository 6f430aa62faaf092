"""Whether Cursor loads a guide. It is documented to read the AGENTS.md in the folder that is open."""

from updater.agents.adapters import Instructions
from updater.agents.loading import is_same, why_not_first

_REMEDY = "Cursor needs the bullets in the open folder's AGENTS.md, or a link of that name."


def why_not_loaded(cwd: str, root: str, folder: str, path: str) -> str:
    if not is_same(cwd, folder):
        return "Cursor may not look above the open folder"
    return why_not_first("Cursor", folder, path, ["AGENTS.md"])


INSTRUCTIONS = Instructions(why_not_loaded, _REMEDY)
