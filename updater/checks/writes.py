"""The files that a simple command plainly writes. What a script or a generator writes cannot be seen."""

from __future__ import annotations

import os

from updater.checks.arguments import has_flag
from updater.checks.calls import UNKNOWN, Edit
from updater.checks.gate import EDITORS, is_in_place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.checks.shell import Command


def edits_of(command: Command) -> list[Edit]:
    """A file that gets a program's output has UNKNOWN as its new text."""
    words, program = command.words, command.program
    edits = [Edit(path, "" if appends else None, command.printed) for path, appends in command.outputs]
    operands = [word for word in words[1:] if word and not word.startswith("-")]
    if program == "tee":
        edits += (Edit(path, "" if has_flag(words, "-a") else None, command.stdin) for path in operands)
    elif program == "touch":
        edits += (Edit(path, "", UNKNOWN) for path in operands)
    elif program in ("cp", "mv") and len(operands) > 1 and not has_flag(words, "-t"):
        *sources, target = operands
        is_folder = target.endswith(("/", ".")) or len(sources) > 1
        paths = [os.path.join(target, os.path.basename(each)) for each in sources] if is_folder else [target]
        edits += (Edit(path, "", "") for path in paths)
    elif program in EDITORS and any(map(is_in_place, words)):
        scripts = [word for before, word in zip(words, words[1:], strict=False) if before == "-e"] or operands[:1]
        edits += (Edit(path, UNKNOWN, "") for path in operands if path not in scripts)
    return edits
