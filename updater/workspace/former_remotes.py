"""Remembering that a clone had an excluded remote, since git keeps no trace of one that is changed or removed."""

import json
import os
import time

from updater.workspace.checkout import main_checkout
from updater.workspace.context import Context, clear_everywhere
from updater.workspace.exclusion import Exclusion

# The clone's folder follows. With another origin it may be another workspace, so every workspace's state is read.
_STATE = "excluded remotes of "


def remember(ctx: Context, exclusion: Exclusion) -> None:
    if ctx.checkout.common_dir and exclusion.entries:
        clone = main_checkout(ctx.checkout.common_dir)
        if remotes := exclusion.covered_remotes(clone):
            _save(ctx, clone, remotes, 0)


def excluded_until(ctx: Context, exclusion: Exclusion) -> dict[str, float]:
    """The clones that have lost a remote which is still excluded, each with the latest time at which it had it."""
    found = {}
    for name, saved in ctx.store.rows("SELECT name, value FROM workspace_state WHERE name GLOB ?", f"{_STATE}*"):
        clone, (remotes, until) = name.removeprefix(_STATE), json.loads(saved)
        if any(map(exclusion.covers_remote, remotes)) and not exclusion.covered_remotes(clone):
            if not until:
                config = os.path.join(clone, ".git", "config")
                until = os.path.getctime(config) if os.path.exists(config) else time.time()
                _save(ctx, clone, remotes, until)
            found[clone] = until
    return found


def _save(ctx: Context, clone: str, remotes: list[str], until: float) -> None:
    if ctx.state(name := _STATE + clone) != (value := json.dumps([remotes, until])):
        with ctx.store.transaction():
            clear_everywhere(ctx.store, name)
            ctx.set_state(name, value)
