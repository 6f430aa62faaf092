"""Whether Claude Code loads a guide. By default any CLAUDE.md at or above the session's folder hides AGENTS.md."""

import os

from updater.agents.adapters import Instructions
from updater.agents.claude import home
from updater.agents.loading import is_same, peek
from updater.store.home import folders_up, is_within

_REMEDY = "Import the file in a CLAUDE.md beside it, with a line such as `@AGENTS.md`."
_OWN_FILES = ("CLAUDE.md", "CLAUDE.local.md", os.path.join(".claude", "CLAUDE.md"))
_BOTH, _FALLBACK = b"claude-md-and-agents-md", b"claude-md-or-agents-md"
_FIRST_VERSION = [2, 1, 277]
# Support for AGENTS.md was announced without these.
_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")


def why_not_loaded(cwd: str, root: str, folder: str, path: str) -> str:
    own = _own_files(folders_up(cwd))
    # An import from outside the session's folder needs the user's approval.
    if any(is_same(each, path) or (is_within(path, cwd) and _imports(each, path)) for each in own):
        return ""
    if not is_same(os.path.join(folder, "AGENTS.md"), path):
        return f"Claude Code does not read {os.path.relpath(path, root)}"
    if _lacks_support():
        return "this version or provider of Claude Code may not read AGENTS.md"
    if (mode := _mode()) == _BOTH:
        return ""
    if mode != _FALLBACK:
        return "Claude Code's `instructionFiles` setting leaves out AGENTS.md"
    return f"{os.path.relpath(own[0], root)} hides AGENTS.md" if own else ""


def missing_import(folder: str, path: str) -> tuple[str, str] | None:
    shared = [each for each in _own_files([folder]) if not each.endswith(".local.md")]
    if not shared or any(is_same(each, path) or _imports(each, path) or peek(each) == peek(path) for each in shared):
        return None
    return shared[0], "@" + os.path.relpath(path, os.path.dirname(shared[0])).replace(os.sep, "/")


def _own_files(folders: list[str]) -> list[str]:
    candidates = [os.path.join(folder, name) for folder in folders for name in _OWN_FILES]
    return [path for path in candidates if os.path.isfile(path) and not is_same(path, home("CLAUDE.md"))]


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


def _imports(own: str, path: str) -> bool:
    names = (word[1:] for word in _prose(own) if word.startswith("@"))
    return any(is_same(os.path.join(os.path.dirname(own), name), path) for name in names)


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


INSTRUCTIONS = Instructions(why_not_loaded, _REMEDY, missing_import)
