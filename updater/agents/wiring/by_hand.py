"""The same parts for settings that only their owner may change: entries to paste, and files to copy."""

import os
from collections.abc import Sequence

from updater.agents.wiring import changes
from updater.agents.wiring.parts import Edit, File, Part
from updater.store.home import checksum, ensure_home
from updater.store.whole_file import write_whole


def instructions(parts: Sequence[Part]) -> str:
    """For the parts of one file. What they rely on in learnmd's own home is written now."""
    first = parts[0]
    if not isinstance(first, File):
        entries = changes.alone([part for part in parts if isinstance(part, Edit)])
        return f"Add to {first.path}, after any entries of your own:\n\n{entries}"
    if first.is_launcher:
        changes.apply(changes.plan(parts))
        return ""
    if (content := first.content()) is None:
        return ""
    copy = os.path.join(ensure_home("to-copy"), f"{checksum(first.path)}-{os.path.basename(first.path)}")
    write_whole(copy, content)
    return f"Copy {copy} to {first.path} ({first.what})."
