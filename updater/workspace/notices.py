"""Lines for the user, kept until a hook has someone to show them to."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.workspace.context import Context

# Someone who has been away needs the latest news, not all of it.
_MOST_SHOWN = 4


def post(ctx: Context, text: str) -> None:
    if text:
        ctx.store.run("INSERT INTO notices VALUES (?, ?)", ctx.workspace, text)


def post_once(ctx: Context, topic: str, text: str, state: str = "") -> None:
    """Say it only if `state` differs from the last time that this topic came up."""
    if ctx.state(topic) != state:
        with ctx.store.transaction():
            if ctx.state(topic) != state:
                ctx.set_state(topic, state)
                post(ctx, text)


def take(ctx: Context) -> str:
    if not ctx.store.value("SELECT 1 FROM notices WHERE workspace = ?", ctx.workspace):
        return ""
    taken = ctx.store.rows("DELETE FROM notices WHERE workspace = ? RETURNING rowid, text", ctx.workspace)
    lines = dict.fromkeys(f"learnmd: {text}" for _, text in sorted(map(tuple, taken)))
    return "\n".join(list(lines)[-_MOST_SHOWN:])
