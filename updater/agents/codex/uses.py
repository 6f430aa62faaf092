"""Codex's records of commands and patches, as the calls that its hooks would have been told of."""

import os
import shlex
from collections.abc import Mapping
from urllib.parse import urlsplit

from msgspec import Raw, Struct

from updater.agents.codex.tools import TOOLS
from updater.checks.calls import ToolCall
from updater.transcripts.lines import decode_whole


class Change(Struct, gc=False):
    type: str = ""
    content: str = ""
    unified_diff: str = ""
    move_path: str | None = None


def command_line(command: object) -> str:
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = list(map(str, command))
    return words[-1] if len(words) > 2 and words[-2] in ("-lc", "-c", "-Command") else shlex.join(words)


def shell_call(command: object, folder: object, cwd: str) -> ToolCall | None:
    """`folder` is a path or a file URL, if the call names one."""
    folder = folder if isinstance(folder, str) else ""
    if folder.startswith("file:"):
        from urllib.request import url2pathname  # slow to import, and a scan has no use for it

        folder = url2pathname(urlsplit(folder).path)
    if isinstance(command, list) and command[:1] == ["apply_patch"]:
        return patch_call(str(command[-1]), os.path.join(cwd, folder))
    return TOOLS.call("Bash", {"command": command_line(command)}, os.path.join(cwd, folder))


def patch_call(patch: str, cwd: str) -> ToolCall | None:
    return TOOLS.call("apply_patch", {"command": patch}, cwd)


def as_patch(changes: Mapping[str, Raw]) -> str:
    """An item has only what its patch did to each file."""
    lines: list[str] = []
    for path, recorded in changes.items():
        change = decode_whole(recorded, Change) or Change()
        if change.type == "add":
            lines += [f"*** Add File: {path}", *(f"+{line}" for line in change.content.removesuffix("\n").split("\n"))]
        elif change.type == "update":
            lines += [f"*** Update File: {change.move_path or path}", "@@" + change.unified_diff.partition("@@")[2]]
    return "\n".join(lines)
