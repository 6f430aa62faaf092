"""Reading config.toml. A fault in it is named, and what can still be read applies."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from updater import internals
from updater.errors import LearnmdError
from updater.store.home import home_path, read
from updater.store.whole_file import write_whole
from updater.workspace.settings import SETTINGS, Setting, Settings, config_path

_MAX_BYTES = 1024 * 1024
# The settings as last understood. They stand in for what cannot be read, so that a typo does not lift `exclude`.
_LAST_READ = "config.last-read.json"

# By workspace id, or '' for the top level: each setting's value as text.
Tables = dict[str, dict[str, str]]


def load_settings(aliases: Sequence[str] = ()) -> Settings:
    """For the workspace with these ids. It keeps the settings made under earlier ones; those under the first win."""
    tables, problem = _tables()
    top = tables.get("", {})
    own = {name: text for alias in reversed(aliases) for name, text in tables.get(alias, {}).items()}
    saved = top | own
    # An entry names its own place, so it holds whichever table it is in.
    if lists := [table["exclude"] for table in tables.values() if "exclude" in table]:
        saved["exclude"] = "\n".join(lists)
    variable = SETTINGS["exclude"].variable
    try:
        checked_value(SETTINGS["exclude"], os.environ.get(variable, ""), variable)
    except LearnmdError as error:
        problem = problem or str(error)
    return Settings(saved, problem, frozenset(own))


def checked_value(setting: Setting, text: str, label: str) -> Any:
    """`Setting.parse`, with the checks that a hook cannot afford."""
    value = setting.parse(text, label)
    if setting.name == "exclude" and value:
        from updater.workspace.exclude_entry import check

        for entry in value:
            check(entry, label)
    return value


def plain_name(name: str) -> str:
    """A person may have written `Confirm-At`."""
    return name.lower().replace("-", "_")


def find_setting(name: str, where: str = "") -> Setting:
    setting = SETTINGS.get(plain_name(name))
    if setting is None:
        raise LearnmdError(f"There is no setting named {name!r}{where}; use one of {', '.join(SETTINGS)}.")
    return setting


def _tables() -> tuple[Tables, str]:
    path, last_path = config_path(), home_path(_LAST_READ)
    last: Tables = internals.load_object(read(last_path)) or {}
    try:
        written = parse_config(path) if os.path.exists(path) else {}
    except LearnmdError as error:
        # With nothing to go by, an `exclude` that cannot be read covers every folder.
        blind = not last and os.path.isfile(path) and os.path.getsize(path) <= _MAX_BYTES and b"exclude" in read(path)
        return {"": {"exclude": os.path.abspath(os.sep)}} if blind else last, str(error)
    tables: Tables = {}
    problem = ""
    for scope, table in written.items():
        for name, value in table.items():
            text = "\n".join(map(str, value)) if isinstance(value, list) else str(value)
            try:
                setting = find_setting(name, f" (in {path})")
                checked_value(setting, text, f"{name} in {path}")
                tables.setdefault(scope, {})[setting.name] = text
            except LearnmdError as error:
                problem = problem or str(error)
                if plain_name(name) == "exclude":  # its sound entries hold, and so do the earlier ones
                    tables.setdefault(scope, {})["exclude"] = f"{last.get(scope, {}).get('exclude', '')}\n{text}"
    if problem:  # the faulty line may be what once set any of them
        return {scope: last.get(scope, {}) | tables.get(scope, {}) for scope in last | tables}, problem
    if tables != last:
        with suppress(OSError):
            write_whole(last_path, internals.dump(tables).encode(), 0o600)
    return tables, ""


def parse_config(path: str) -> dict[str, dict[str, Any]]:
    import tomllib

    if not os.path.isfile(path) or os.path.getsize(path) > _MAX_BYTES:
        raise LearnmdError(f"{path} is not a file of at most {_MAX_BYTES // 1024} KiB; shorten or remove it.")
    try:
        with open(path, encoding="utf-8-sig") as file:
            top = tomllib.loads(file.read())
    except OSError as error:
        raise LearnmdError(f"{path} cannot be read ({error.strerror}); fix its permissions.") from None
    except (ValueError, RecursionError) as error:
        raise LearnmdError(f"{path} is not valid UTF-8 TOML ({error}); fix that and try again.") from None
    workspaces = top.pop("workspace", {})
    if not isinstance(workspaces, dict) or not all(isinstance(table, dict) for table in workspaces.values()):
        raise LearnmdError(f'{path} has a stray `workspace` entry; write it as a [workspace."<id>"] table.')
    return {"": top, **workspaces}
