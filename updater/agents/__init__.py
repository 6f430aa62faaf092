"""The coding agents. Each is a package of parts (reader, backend, hooks, install) and one row in this table."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from updater.transcripts.protocol import Reader

AGENTS = {
    "claude": "Claude Code",
    "codex": "Codex",
    "pi": "pi",
    "cursor": "Cursor",
    "gemini": "Gemini CLI",
    "opencode": "OpenCode",
}

# Several agents read this file only while there is no AGENTS.md, so an AGENTS.md that we create points to it.
FALLBACK_FILE = "CLAUDE.md"
FALLBACK_POINTER = f"Also read and follow [{FALLBACK_FILE}]({FALLBACK_FILE})."


def part(agent: str, name: str) -> Any:
    """One module of an agent's package, imported on use; None if the agent lacks that part."""
    module = f"{__name__}.{agent}.{name}"
    try:
        return __import__(module, fromlist=["_"])
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        return None


def parts(name: str) -> dict[str, Any]:
    """That part of every agent that has it."""
    return {agent: module for agent in AGENTS if (module := part(agent, name))}


def readers() -> dict[str, Reader]:
    return {agent: module.READER for agent, module in parts("reader").items()}
