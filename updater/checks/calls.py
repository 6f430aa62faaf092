"""A tool call, whichever agent made it, and whether a hook or a transcript told of it."""

from __future__ import annotations

# Every reason that an agent is given holds this, and readers skip what does.
REASON_PREFIX = "[learnmd check]"
# In a command's words and in an edit's text: a part that only running the command would tell.
UNKNOWN = "\0"


class Edit:
    """A change to one file. `old` is the text that `new` replaces, or None if `new` is the whole file."""

    def __init__(self, path: str, old: str | None, new: str) -> None:
        self.path, self.old, self.new = path, old, new  # the path may be relative to the call's folder


class ToolCall:
    def __init__(
        self, cwd: str, command: str = "", edits: list[Edit] | None = None, read: str = "", is_background: bool = False
    ) -> None:
        self.cwd, self.command, self.edits = cwd, command, edits or []
        self.read = read  # the path of a file that it reads
        self.is_background = is_background  # it returns before its command has ended
