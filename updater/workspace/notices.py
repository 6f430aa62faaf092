"""Lines for the user, kept in a file until a hook has someone to show them to."""

from __future__ import annotations

import os

from updater.store.home import append, home_path, read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.workspace.checkout import Checkout
    from updater.workspace.context import Context

_FOLDER = "notices"
# Someone who has been away needs the latest news, not all of it.
_MOST_SHOWN = 4


def post(checkout: Checkout, text: str) -> None:
    if text:
        append(_FOLDER, checkout.alias, f"{text}\0".encode(errors="replace"))


def post_once(ctx: Context, topic: str, text: str, state: str = "") -> None:
    """Say it only if `state` differs from the last time that this topic came up."""
    if ctx.state(topic) != state and not ctx.is_dry_run:
        with ctx.store.transaction():
            if ctx.state(topic) != state:
                ctx.set_state(topic, state)
                post(ctx.checkout, text)


def take(alias: str) -> list[str]:
    taken = home_path(_FOLDER, f"{alias}.{os.getpid()}")
    try:
        os.replace(home_path(_FOLDER, alias), taken)
    except OSError:  # there are none, or another session has them
        return []
    texts = read(taken).decode(errors="replace").split("\0")[:-1]
    os.unlink(taken)
    return list(dict.fromkeys(texts))[-_MOST_SHOWN:]
