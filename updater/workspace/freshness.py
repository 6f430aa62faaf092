"""Noticing, for the price of a few stats, that AGENTS.md, HEAD or a card file has changed since the last sync."""

from __future__ import annotations

import os
import time

from updater.store.home import home_path, is_utf8, stamp
from updater.workspace.checkout import CARD_FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.workspace.context import Context

# An edit in place leaves a folder's stamp alone. A prompt checks this many files of each card folder, and where there
# are more, a sync in the background checks them all now and then.
_FILES_PER_PROMPT = 200
_SWEEP_SECONDS = 120

_FILES = "SELECT path, stamp FROM card_files WHERE path > ?1 || ?2 AND path < ?1 || char(unicode(?2) + 1) LIMIT ?3"


def needs_sync(ctx: Context) -> bool:
    """True once for each change, so that a sync which fails is not started again with every prompt."""
    look = ctx.store.row("SELECT * FROM looks WHERE checkout = ?", ctx.checkout.root)
    files = (file for folder in _tops(ctx) for file in ctx.store.rows(_FILES, folder, os.sep, _FILES_PER_PROMPT))
    edited = "".join(f"{now}\n" for path, seen in files if (now := stamp(path)) != seen)
    if look and look["stamps"] == _stamps(ctx, look["folders"].split("\n")) and edited in ("", look["edited"]):
        return False
    record(ctx, edited)
    return bool(look or edited) or any(map(stamp, (ctx.checkout.agents_md, *_tops(ctx))))


def needs_sweep(ctx: Context) -> bool:
    """True now and then, if there are more card files than a prompt checks."""
    now, root = time.time(), ctx.checkout.root
    overdue = "checkout = ?1 AND abs(?2 - at) > ?3"
    return bool(
        ctx.store.value(f"SELECT 1 FROM looks WHERE {overdue}", root, now, _SWEEP_SECONDS)
        and any(ctx.store.row(f"{_FILES} OFFSET ?4", top, os.sep, 1, _FILES_PER_PROMPT) for top in _tops(ctx))
        and ctx.store.run(f"UPDATE looks SET at = ?2 WHERE {overdue}", root, now, _SWEEP_SECONDS)
    )


def record(ctx: Context, edited: str = "") -> None:
    """Call it just before a sync, so that a change during the sync is still noticed."""
    folders = [folder for top in _tops(ctx) for folder in [parent for parent, _, _ in os.walk(top)] or [top]]
    folders = list(filter(is_utf8, folders))
    values = ctx.checkout.root, time.time(), "\n".join(folders), _stamps(ctx, folders), edited
    ctx.store.run("INSERT OR REPLACE INTO looks VALUES (?, ?, ?, ?, ?)", *values)


def _tops(ctx: Context) -> tuple[str, str]:
    return home_path("cards"), os.path.join(ctx.checkout.root, CARD_FOLDER)


def _stamps(ctx: Context, folders: list[str]) -> str:
    head = [os.path.join(ctx.checkout.git_dir, "HEAD")] if ctx.checkout.git_dir else []
    return " ".join(map(stamp, (ctx.checkout.agents_md, *head, *folders)))
