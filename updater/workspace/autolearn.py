"""The switch for automatic learning: `<workspace id>/config.json` in the home."""

from __future__ import annotations

import os

from updater import internals
from updater.store.home import ensure_home, home_path, stamp
from updater.workspace import notices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.workspace.context import Context

_FILE, _KEY = "config.json", "autoLearningEnabled"
_LAST_VALID = "last valid autolearn setting"
_MAX_BYTES = 100_000

# The state that says whether the latest session could learn through a subagent.
SUBAGENT_GATE = "subagent gate"


class Switch:
    def __init__(self, enabled: bool, path: str = "", warning: str = "") -> None:
        self.enabled = enabled
        self.path = path  # empty while the user has not chosen
        self.warning = warning


def read(ctx: Context) -> Switch:
    """On, unless the file says otherwise. An invalid file leaves the last valid setting in force."""
    path = next(filter(os.path.exists, files(ctx)), "")
    enabled, last = _parse(path) if path else True, ctx.state(_LAST_VALID) != 0
    if enabled is not None:
        if enabled != last:
            ctx.set_state(_LAST_VALID, enabled)
        return Switch(enabled, path)
    state = "on" if last else "off"
    warning = f"{path} is not valid, so automatic learning stays {state}; run `learnmd autolearn {state}` to mend it."
    notices.post_once(ctx, "warned of invalid autolearn file", warning, stamp(path))
    return Switch(last, path, warning)


def is_on(ctx: Context) -> bool:
    """Whether anything may be learned here without being asked."""
    return read(ctx).enabled and not (is_excluded(ctx) or ctx.settings.problem)


def was_switched_off(aliases: list[str]) -> bool:
    """For another workspace, by its ids."""
    path = next(filter(os.path.exists, (home_path(alias, _FILE) for alias in aliases)), "")
    return bool(path) and not _parse(path)


def is_excluded(ctx: Context) -> bool:
    if not ctx.settings.exclude:
        return False
    from updater.workspace.exclusion import Exclusion

    return Exclusion.of(ctx).covers(ctx.cwd)


def set_enabled(ctx: Context, enabled: bool) -> None:
    from updater.store.whole_file import write_whole

    path = os.path.realpath(os.path.join(ensure_home(ctx.checkout.alias), _FILE))
    write_whole(path, (internals.dump({"version": 1, _KEY: enabled}) + "\n").encode())
    ctx.set_state(_LAST_VALID, enabled)


def files(ctx: Context) -> list[str]:
    """A workspace keeps the choice made under an earlier id, until one is made under the current id."""
    return [home_path(alias, _FILE) for alias in ctx.aliases()]


def _parse(path: str) -> bool | None:
    try:
        with open(path, "rb") as file:
            saved = internals.load_object(file.read(_MAX_BYTES)) or {}
    except OSError:
        return None
    enabled = saved.get(_KEY)
    return enabled if saved.get("version") == 1 and isinstance(enabled, bool) else None
