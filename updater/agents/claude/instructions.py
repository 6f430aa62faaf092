"""Whether Claude Code loads AGENTS.md. By default any CLAUDE.md at or above the session's folder hides it."""

import os

from updater.agents.adapters import Instructions
from updater.agents.claude import home
from updater.agents.loading import MISSING, peek
from updater.store.home import folders_up

_REMEDY = "Put the line `@AGENTS.md` in a CLAUDE.md beside AGENTS.md."
_OWN_FILES = ("CLAUDE.md", "CLAUDE.local.md", os.path.join(".claude", "CLAUDE.md"))
_BOTH, _FALLBACK = b"claude-md-and-agents-md", b"claude-md-or-agents-md"
_FIRST_VERSION = [2, 1, 277]
# Support for AGENTS.md was announced without these.
_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")


def why_not_loaded(cwd: str, root: str) -> str:
    agents_md = os.path.join(root, "AGENTS.md")
    if not os.path.isfile(agents_md):
        return MISSING
    candidates = (os.path.join(folder, name) for folder in folders_up(cwd) for name in _OWN_FILES)
    own = [path for path in candidates if os.path.isfile(path) and not _same(path, home("CLAUDE.md"))]
    if any(_same(path, agents_md) or _imports(path, agents_md, cwd) for path in own):
        return ""
    if _lacks_support():
        return "this version or provider of Claude Code may not read AGENTS.md"
    if (mode := _mode()) == _BOTH:
        return ""
    if mode != _FALLBACK:
        return "Claude Code's `instructionFiles` setting leaves out AGENTS.md"
    return f"{os.path.relpath(own[0], root)} hides AGENTS.md" if own else ""


def _same(one: str, other: str) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _lacks_support() -> bool:
    if any(os.environ.get(name, "") not in ("", "0", "false") for name in _CLOUDS):
        return True
    if not os.environ.get("CLAUDECODE"):  # only its own children are told the version
        return False
    version = os.environ.get("AI_AGENT", "").removeprefix("claude-code_").partition("_")[0]
    return [int(number) for number in version.split("-") if number.isdecimal()] < _FIRST_VERSION


def _mode() -> bytes:
    _, found, rest = peek(home("settings.json")).partition(b'"instructionFiles"')
    return rest.partition(b'"')[2].partition(b'"')[0] if found else _FALLBACK


def _imports(path: str, agents_md: str, cwd: str) -> bool:
    if not _same(cwd, os.path.dirname(agents_md)):  # one from outside the session's folder needs the user's approval
        return False
    names = (word[1:] for word in _prose(path) if word.startswith("@") and word.endswith("AGENTS.md"))
    return any("\0" not in name and _same(os.path.join(os.path.dirname(path), name), agents_md) for name in names)


def _prose(path: str) -> list[str]:
    """The words outside code and comments."""
    words, fenced, commented = [], False, False
    for line in peek(path).decode("utf-8-sig", "replace").split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if "<!--" in line or "-->" in line:
            commented = line.rfind("<!--") > line.rfind("-->")
        elif not (fenced or commented or line.startswith(("    ", "\t"))):
            words += "`".join(line.split("`")[::2]).split()
    return words


INSTRUCTIONS = Instructions(why_not_loaded, _REMEDY)
