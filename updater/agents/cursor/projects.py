"""Which folder a Cursor project stands for. Its transcripts do not say, and its name is a lossy form of the path."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from updater.agents import settings_files
from updater.store.home import is_within

_MAX_DEPTH = 16


def trusted_folder(project: Path) -> str:
    """The folder that Cursor's CLI noted, if it did."""
    folder = settings_files.field(project / ".workspace-trusted", "workspacePath")
    return folder if isinstance(folder, str) else ""


def possible_folders(project: Path, checkouts: Sequence[str]) -> set[str]:
    """The folders that the project may stand for; none unless one of them is in a known checkout."""
    if folder := trusted_folder(project):
        return {folder}
    name = _encoded(project.name)
    near = [root for root in checkouts if name.startswith(_encoded(root))]
    # `my-app`, `my_app` and `my/app` share a name, so every folder that has it is a rival, known or not.
    folders = {root for root in near if _encoded(root) == name}
    for top in {Path(root).anchor for root in near}:
        folders.update(_folders_named(name, top, _MAX_DEPTH))
    return folders if any(is_within(folder, root) for folder in folders for root in near) else set()


def _encoded(path: str) -> str:
    """Each word ends in a dash, so that a folder's form starts with that of its parent."""
    return "".join(f"{word}-" for word in re.findall(r"[a-z0-9]+", path.lower()))


def _folders_named(name: str, folder: str, depth: int) -> Iterator[str]:
    if _encoded(folder) == name:
        yield folder
        return
    try:
        with os.scandir(folder) as listing:
            inner = [e.path for e in listing if name.startswith(_encoded(e.path)) and e.is_dir(follow_symlinks=False)]
    except OSError:
        return
    for path in inner if depth else ():
        yield from _folders_named(name, path, depth - 1)
