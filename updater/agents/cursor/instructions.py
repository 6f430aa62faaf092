"""Whether Cursor loads AGENTS.md. It is documented to read the one in the folder that is open."""

import os

from updater.agents.adapters import Instructions
from updater.agents.loading import MISSING

_REMEDY = "Open the top folder of the checkout in Cursor."


def why_not_loaded(cwd: str, root: str) -> str:
    if not os.path.isfile(os.path.join(root, "AGENTS.md")):
        return MISSING
    return "" if os.path.realpath(cwd) == os.path.realpath(root) else "Cursor may not look above the open folder"


INSTRUCTIONS = Instructions(why_not_loaded, _REMEDY)
