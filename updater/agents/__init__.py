"""The coding agents. Each is a package of the adapters in adapters.py, and one row in this table."""

from __future__ import annotations

from updater.agents.adapters import Guidance, Hooks, Install, Instructions, Profiles, ProgramBackend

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


def hooks(agent: str) -> Hooks | None:
    found: Hooks | None = _adapter(agent, "hooks")
    return found


def sigil(agent: str) -> str:
    """What a command starts with in this agent's chat."""
    return found.sigil if (found := hooks(agent)) else "/"


def instructions(agent: str) -> Instructions:
    found: Instructions | None = _adapter(agent, "instructions")
    return found or Instructions()


def readers() -> dict[str, Reader]:
    return _adapters("reader")


def installs() -> dict[str, Install]:
    return _adapters("install")


def backends() -> dict[str, ProgramBackend]:
    return _adapters("backend")


def profiles() -> dict[str, Profiles]:
    return _adapters("profiles")


def guidance() -> dict[str, Guidance]:
    return _adapters("guidance")


def guide_globs() -> dict[str, list[str]]:
    """For each agent, the globs of the guides that it loads from a folder."""
    return {
        agent: [glob for glob, form in own.files.items() if form in ("instructions", "rule")]
        for agent, own in guidance().items()
    }


def _adapters(name: str) -> dict[str, Any]:
    return {agent: found for agent in AGENTS if (found := _adapter(agent, name))}


def _adapter(agent: str, name: str) -> Any:
    """The object in one module of an agent's package, imported on use; None if the agent lacks that module."""
    module = f"{__name__}.{agent}.{name}"
    try:
        return vars(__import__(module, fromlist=["_"]))[name.upper()] if agent in AGENTS else None
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        return None
