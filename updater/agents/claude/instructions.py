"""Whether Claude Code loads AGENTS.md. By default any CLAUDE.md at or above the session's folder hides it."""

import os

from updater.agents.claude import home
from updater.agents.loading import MISSING, folders_up, peek

REMEDY = "Add the line `@AGENTS.md` to the CLAUDE.md beside AGENTS.md."
_OWN_FILES = ("CLAUDE.md", "CLAUDE.local.md", os.path.join(".claude", "CLAUDE.md"))
_BOTH, _FALLBACK = b"claude-md-and-agents-md", b"claude-md-or-agents-md"


def why_not_loaded(cwd: str, root: str) -> str:
    agents_md = os.path.join(root, "AGENTS.md")
    if not os.path.isfile(agents_md):
        return MISSING
    candidates = (os.path.join(folder, name) for folder in folders_up(cwd) for name in _OWN_FILES)
    own = [path for path in candidates if os.path.isfile(path) and not _same(path, home("CLAUDE.md"))]
    mode = _mode()
    if mode == _BOTH or any(_same(path, agents_md) or _imports(path, agents_md, cwd) for path in own):
        return ""
    if mode != _FALLBACK:
        return "Claude Code's `instructionFiles` setting leaves out AGENTS.md"
    return f"{os.path.relpath(own[0], root)} hides AGENTS.md" if own else ""


def _same(one: str, other: str) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _mode() -> bytes:
    _, found, rest = peek(home("settings.json")).partition(b'"instructionFiles"')
    return rest.partition(b'"')[2].partition(b'"')[0] if found else _FALLBACK


def _imports(path: str, agents_md: str, cwd: str) -> bool:
    """Only an import on a line of its own is taken as certain."""
    if not _same(cwd, os.path.dirname(agents_md)):  # one from outside the session's folder needs the user's approval
        return False
    fenced = commented = False
    for line in peek(path).decode("utf-8-sig", "replace").split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if "<!--" in line or "-->" in line:
            commented = line.rfind("<!--") > line.rfind("-->")
        elif line.startswith("@") and line.rstrip().endswith("AGENTS.md") and not (fenced or commented or "\0" in line):
            if _same(os.path.join(os.path.dirname(path), line[1:].rstrip()), agents_md):
                return True
    return False
