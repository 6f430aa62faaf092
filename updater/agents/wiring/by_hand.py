"""The same parts for settings that only their owner may change: entries to paste, and files to copy."""

import os
from collections.abc import Sequence
from contextlib import suppress

from updater.agents.wiring import changes
from updater.agents.wiring.parts import Edit, File, Part
from updater.errors import LearnmdError
from updater.store.home import checksum, ensure_home
from updater.store.whole_file import write_whole


def instructions(parts: Sequence[Part]) -> str:
    """For the parts of one file. What they rely on in learnmd's own home is written now."""
    first = parts[0]
    if isinstance(first, File) and first.is_launcher:
        changes.apply(changes.plan(parts))
        return ""
    holds_ours = False
    with suppress(LearnmdError):  # the file need not be readable
        now = changes.plan(parts)
        if now.declined:
            return f"Keep your own {first.path}; {first.what} is left out."
        holds_ours = not now.untouched
    if not isinstance(first, File):
        entries = changes.alone([part for part in parts if isinstance(part, Edit)])
        earlier = f"First remove the entries for learnmd that {first.path} has now.\n" if holds_ours else ""
        return f"{earlier}Add to {first.path}, after any entries of your own:\n\n{entries}"
    if (content := first.content()) is None:
        return f"Remove {first.path}, which is no longer needed." if holds_ours else ""
    copy = os.path.join(ensure_home("to-copy"), f"{checksum(first.path)}-{os.path.basename(first.path)}")
    write_whole(copy, content)
    return f"Copy {copy} to {first.path} ({first.what})."
