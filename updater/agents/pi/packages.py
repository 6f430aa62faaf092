"""What `pi install` has installed."""

import os
import re
from pathlib import Path

from updater.agents import settings_files


def source_of(name: str, folder: str) -> str:
    """The source under which the settings in `folder` list the package of this name; empty if they do not."""
    listed = settings_files.field(Path(folder, "settings.json"), "packages")
    for entry in listed if isinstance(listed, list) else []:
        if isinstance(entry, dict):
            entry = None if entry.get("extensions") == [] else entry.get("source")
        if isinstance(entry, str) and _is_package(entry, name, folder):
            return entry
    return ""


def _is_package(source: str, name: str, folder: str) -> bool:
    if re.match(r"npm:|git[:@]|\w+://", source):
        return bool(re.search(rf"[/:]{re.escape(name)}(\.git)?/?([@#].*)?$", source))
    named = settings_files.field(Path(folder, os.path.expanduser(source), "package.json"), "name")
    return str(named).rpartition("/")[2] == name
