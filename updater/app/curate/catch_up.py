"""Sparing the console a sync on each request.

The hook only asks whether anything has changed, in `freshness.py`. This also remembers that the sync succeeded.
"""

import time

from updater.app.curate.sync import sync
from updater.store.home import stamp
from updater.workspace.context import Context

# Card files and stale facts are looked for this often. A change to AGENTS.md is seen at once.
_FRESH_SECONDS = 300


def catch_up(ctx: Context) -> str:
    """Take in what people did. Returns why AGENTS.md could not be read, if it could not."""
    if is_caught_up(ctx):
        return ""
    state = _state(ctx)  # from before the file is read, so that an edit during the sync is not missed
    if not (error := sync(ctx).error):
        ctx.set_state(_name(ctx), state)
    return error


def is_caught_up(ctx: Context) -> bool:
    return bool(ctx.state(_name(ctx)) == _state(ctx))


def note_caught_up(ctx: Context) -> None:
    """The caller has just synced, and any change to AGENTS.md since is its own."""
    ctx.set_state(_name(ctx), _state(ctx))


def _name(ctx: Context) -> str:
    return f"synced: {ctx.checkout.root}"


def _state(ctx: Context) -> str:
    return f"{stamp(ctx.checkout.agents_md)} {time.time() // _FRESH_SECONDS}"
