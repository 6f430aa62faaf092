"""From an agent's own tool and its arguments to a ToolCall. Its hooks and its reader share one `TOOLS`, in tools.py."""

from __future__ import annotations

import os

from updater.checks.calls import Edit, ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    Use = Literal["shell", "read", "edit", "write", "patch"]

_OPENINGS = ("*** Add File: ", "*** Update File: ")


class Tools:
    def __init__(self, uses: dict[str, Use], **fields: tuple[str, ...]) -> None:
        """`uses` is by the tool's name. `fields` has the agent's names for an argument, where they are not ours."""
        self.uses, self._fields = uses, fields

    def names(self, but: Use | None = None) -> str:
        """As alternatives, for the matcher of a hook."""
        return "|".join([name for name, use in self.uses.items() if use != but])

    def call(self, name: str, given: object, cwd: str) -> ToolCall | None:
        """None for a tool that no check or card is about."""
        use = self.uses.get(name)
        if use is None or not isinstance(given, dict):
            return None
        path = os.path.expanduser(self._text(given, "path"))
        if use == "shell":
            folder = os.path.join(cwd, os.path.expanduser(self._text(given, "folder")))
            is_background = any(given.get(each) is True for each in self._fields.get("background", ()))
            return ToolCall(os.path.normpath(folder), self._text(given, "command"), is_background=is_background)
        if use == "patch":
            return ToolCall(cwd, edits=patch_edits(self._text(given, "patch")))
        if not path:
            return None
        if use == "read":
            return ToolCall(cwd, read=path)
        if use == "write":
            return ToolCall(cwd, edits=[Edit(path, None, self._text(given, "content"))])
        listed = given.get("edits")
        parts = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else [given]
        return ToolCall(cwd, edits=[Edit(path, self._text(each, "old"), self._text(each, "new")) for each in parts])

    def _text(self, given: dict[str, Any], field: str) -> str:
        for name in self._fields.get(field, (field,)):
            if isinstance(value := given.get(name), str):
                return value.encode(errors="replace").decode()  # JavaScript may cut an emoji in half
        return ""


def patch_edits(patch: str) -> list[Edit]:
    """The files that a patch in the `*** Begin Patch` format adds or updates."""
    files: list[tuple[str, bool, list[str], list[str]]] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        if line.startswith(_OPENINGS):
            files.append((line.partition(": ")[2].strip(), line.startswith(_OPENINGS[0]), [], []))
        elif files and line.startswith("*** Move to: "):
            files[-1] = line.partition(": ")[2].strip(), *files[-1][1:]
        elif files and line.startswith(("+", "-", " ")):
            for side, other in (files[-1][2], "+"), (files[-1][3], "-"):
                side += [line[1:]] * (line[0] != other)
    return [Edit(path, None if is_new else "\n".join(old), "\n".join(new)) for path, is_new, old, new in files]
