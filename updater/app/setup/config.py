"""Reading and saving settings. Saving keeps the file's comments and layout."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from updater.errors import LearnmdError
from updater.recall import snapshots
from updater.store.home import ensure_home, stamp
from updater.store.whole_file import write_whole
from updater.workspace.config_file import checked_value, find_setting, load_settings, parse_config, plain_name
from updater.workspace.context import Context
from updater.workspace.settings import SETTINGS, config_path

# None of these chooses where text is sent, which program runs or what is read from disk.
SAFE = (
    *("write", "preferences", "confirm_at", "ratings"),
    *("calls_per_run", "calls_per_day", "dollars_per_run", "dollars_per_day", "model_timeout"),
)


def current(ctx: Context, everywhere: bool = False) -> list[dict[str, Any]]:
    """Every setting as it applies here, or `everywhere` that has none of its own, and where its value comes from."""
    settings = load_settings() if everywhere else ctx.read_settings()

    def origin(name: str) -> str:
        if os.environ.get(SETTINGS[name].variable):
            return SETTINGS[name].variable
        return "this workspace" if name in settings.own else "config.toml" if name in settings.saved else "default"

    return [
        {"name": name, "value": getattr(settings, name), "from": origin(name), "about": setting.about}
        for name, setting in SETTINGS.items()
    ]


def revision() -> str:
    """Changes whenever config.toml does."""
    return stamp(config_path())


def save_safe(
    ctx: Context, values: Mapping[str, str | None], workspace_only: bool, seen: str
) -> Callable[[Context], None]:
    """Like `save`, for a front that may change only the safe settings. Returns a function that undoes it."""
    for name in values:
        if name not in SAFE:
            raise LearnmdError(f"{name} cannot be changed from here; use `learnmd config set`.")

    def in_file(ctx: Context) -> dict[str, str | None]:
        settings = ctx.read_settings() if workspace_only else load_settings()
        own = settings.own if workspace_only else settings.saved
        return {name: settings.saved[name] if name in own else None for name in values}

    before = in_file(ctx)
    save(ctx, values, workspace_only, seen)
    after = in_file(ctx)

    def undo(ctx: Context) -> None:
        seen = revision()
        if in_file(ctx) != after:
            raise LearnmdError(f"{', '.join(values)} has been changed again since, so nothing was undone.")
        save(ctx, before, workspace_only, seen)

    return undo


def save(ctx: Context, values: Mapping[str, str | None], workspace_only: bool, seen: str | None = None) -> None:
    """Set each to the value that its text spells, or unset it for None.

    Nothing is saved if any is invalid, or if the file is no longer at the revision `seen`.
    """
    import tomlkit
    from filelock import FileLock

    path = Path(os.path.realpath(config_path()))
    with FileLock(os.path.join(ensure_home("locks"), "config")):
        if seen not in (None, revision()):
            raise LearnmdError("config.toml changed after you opened it, so nothing was saved; look at it again first.")
        if path.exists():
            parse_config(str(path))  # or what cannot be read would be lost
        document = tomlkit.parse(path.read_bytes().decode("utf-8-sig") if path.exists() else "")
        tables: list[Any] = [document]
        if workspace_only:
            workspaces = document.setdefault("workspace", tomlkit.table(is_super_table=True))
            alias, *earlier = ctx.aliases()
            tables = [workspaces.setdefault(alias, tomlkit.table())]
            tables += [workspaces[each] for each in earlier if each in workspaces]
        for name, text in values.items():
            if text is None:
                keys = [(table, key) for table in tables for key in _spellings(table, name)]
                if not keys:  # one that is there may go whatever it is, since it may be a typo
                    find_setting(name)
                for table, key in keys:
                    del table[key]
            else:
                setting = find_setting(name)
                value = checked_value(setting, text, setting.name)
                for key in _spellings(tables[0], name) or [setting.name]:
                    tables[0][key] = list(value) if isinstance(value, tuple) else value
        write_whole(path, tomlkit.dumps(document).encode())
    ctx.settings = ctx.read_settings()
    snapshots.refresh(ctx.store, None)


def _spellings(table: Mapping[str, object], name: str) -> list[str]:
    return [key for key in table if key != "workspace" and plain_name(key) == plain_name(name)]
