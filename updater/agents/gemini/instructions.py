"""Whether Gemini CLI loads AGENTS.md. It reads only GEMINI.md, unless its settings or that file name it."""

import os

from updater.agents.adapters import Instructions
from updater.agents.gemini import home
from updater.agents.loading import MISSING, peek

_REMEDY = 'Add "AGENTS.md" to `context.fileName` in Gemini CLI\'s settings.'


def why_not_loaded(cwd: str, root: str) -> str:
    agents_md, own = os.path.join(root, "AGENTS.md"), os.path.join(root, "GEMINI.md")
    if not os.path.isfile(agents_md):
        return MISSING
    if os.path.realpath(own) == os.path.realpath(agents_md) or _imports_it(own):
        return ""
    names = _file_names(os.path.join(cwd, ".gemini", "settings.json")) or _file_names(home("settings.json"))
    return "" if b'"AGENTS.md"' in names else "Gemini CLI is not set to read AGENTS.md"


def _imports_it(path: str) -> bool:
    prose = b"".join(peek(path).removeprefix(b"\xef\xbb\xbf").split(b"`")[::2])
    return any(word in (b"@AGENTS.md", b"@./AGENTS.md") for word in prose.split())


def _file_names(settings: str) -> bytes:
    """The text of `context.fileName`, which is one name or a list."""
    lines = (line for line in peek(settings).split(b"\n") if not line.lstrip().startswith(b"//"))
    value = b"".join(lines).partition(b'"fileName"')[2].lstrip(b": \t\r")
    return value.partition(b"]" if value.startswith(b"[") else b",")[0]


INSTRUCTIONS = Instructions(why_not_loaded, _REMEDY)
