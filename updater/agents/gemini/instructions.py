"""Whether Gemini CLI loads a guide. It reads only GEMINI.md, unless its settings or that file name it."""

import os

from updater.agents.adapters import Instructions
from updater.agents.gemini import home
from updater.agents.loading import is_same, peek

_REMEDY = "Add the file's name to `context.fileName` in Gemini CLI's settings."


def why_not_loaded(cwd: str, root: str, folder: str, path: str) -> str:
    own, name = os.path.join(folder, "GEMINI.md"), path[len(folder) :].lstrip(os.sep).replace(os.sep, "/")
    if is_same(own, path) or _imports(own, name.encode()):
        return ""
    names = _file_names(os.path.join(cwd, ".gemini", "settings.json")) or _file_names(home("settings.json"))
    return "" if f'"{name}"'.encode() in names else f"Gemini CLI is not set to read {name}"


def _imports(path: str, name: bytes) -> bool:
    prose = b"".join(peek(path).removeprefix(b"\xef\xbb\xbf").split(b"`")[::2])
    return any(word in (b"@" + name, b"@./" + name) for word in prose.split())


def _file_names(settings: str) -> bytes:
    """The text of `context.fileName`, which is one name or a list."""
    lines = (line for line in peek(settings).split(b"\n") if not line.lstrip().startswith(b"//"))
    value = b"".join(lines).partition(b'"fileName"')[2].lstrip(b": \t\r")
    return value.partition(b"]" if value.startswith(b"[") else b",")[0]


INSTRUCTIONS = Instructions(why_not_loaded, _REMEDY)
