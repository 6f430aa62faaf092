"""Parsing config.toml. Runs only when the file has changed."""

import os
import tomllib
from collections.abc import Iterator
from pathlib import Path

from updater.errors import LearnmdError
from updater.workspace.settings import SETTINGS, Setting

_MAX_BYTES = 1024 * 1024


def read_config(path: str) -> list[tuple[str, str, str]]:
    """Every (workspace id or '', name, value as text) in the file, checked."""
    if os.path.getsize(path) > _MAX_BYTES:
        raise LearnmdError(f"{path} is larger than {_MAX_BYTES // 1024} KiB; shorten or remove it.")
    try:
        top = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise LearnmdError(f"{path} is not valid UTF-8 TOML ({error}); fix that and try again.") from None
    workspaces = top.pop("workspace", {})
    if not isinstance(workspaces, dict) or not all(isinstance(table, dict) for table in workspaces.values()):
        raise LearnmdError(f'{path} has a stray `workspace` entry; write it as a [workspace."<id>"] table.')
    return [row for scope, table in {"": top, **workspaces}.items() for row in _rows(path, scope, table)]


def find_setting(name: str, where: str = "") -> Setting:
    setting = SETTINGS.get(name.lower().replace("-", "_"))
    if setting is None:
        raise LearnmdError(f"There is no setting named {name!r}{where}; use one of {', '.join(SETTINGS)}.")
    return setting


def _rows(path: str, scope: str, table: dict[str, object]) -> Iterator[tuple[str, str, str]]:
    for name, value in table.items():
        setting = find_setting(name, f" (in {path})")
        text = "\n".join(map(str, value)) if isinstance(value, list) else str(value)
        setting.parse(text, f"{name} in {path}")
        yield scope, setting.name, text
