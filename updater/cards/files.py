"""Card files: Markdown that people own, in a checkout's .agents/cards and in the home. We index them, and no more."""

import hashlib
import os
from collections.abc import Iterator
from typing import Any

from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import CARD_FILE, Add, Change, Operation, apply
from updater.cards.screen import hazard
from updater.core.context import Context
from updater.core.errors import LearnmdError
from updater.core.home import home_path, stamp

FOLDER = os.path.join(".agents", "cards")
GONE = "its file is gone or broken"


def sync_files(ctx: Context) -> list[str]:
    """Follow the files that changed, and return a sentence for each that is broken."""
    root = ctx.checkout.root
    for checkout, folder in ("", home_path("cards")), (root, os.path.join(root, FOLDER)):
        known = dict(map(tuple, ctx.store.rows("SELECT path, stamp FROM card_files WHERE checkout = ?", checkout)))
        found = {path: stamp(path) for path in _walk(folder)}
        changed = {path: _read(path, checkout) for path, now in found.items() if known.get(path) != now}
        if not changed and len(known) == len(found):
            continue
        with ctx.store.transaction():
            for path in known.keys() - found.keys():
                apply(ctx.store, _operations(ctx, path, checkout, None), CARD_FILE)
                ctx.store.run("DELETE FROM card_files WHERE path = ?", path)
            for path, (fields, problem) in changed.items():
                apply(ctx.store, _operations(ctx, path, checkout, fields), CARD_FILE)
                ctx.store.run("REPLACE INTO card_files VALUES (?, ?, ?, ?)", path, checkout, found[path], problem)
    return broken_files(ctx)


def broken_files(ctx: Context) -> list[str]:
    sql = "SELECT path, problem FROM card_files WHERE checkout IN ('', ?) AND problem != '' ORDER BY path"
    return [f"Skipped {path}: {problem}" for path, problem in ctx.store.rows(sql, ctx.checkout.root)]


def _walk(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders.sort()
        for name in sorted(names):
            if name.lower().endswith(".md") and name.lower() != "readme.md" and not name.startswith("."):
                yield os.path.join(parent, name)


def _read(path: str, checkout: str) -> tuple[dict[str, Any] | None, str]:
    from updater.cards.file_format import read_card

    # A stranger's link could pull any file on this machine into a prompt.
    if checkout and os.path.realpath(path) != path:
        return None, "a checkout's card may not be a symlink; replace it with a file."
    try:
        fields = read_card(path)
    except LearnmdError as error:
        return None, str(error)
    return fields | {"scope": "workspace" if checkout else "global"}, ""


def _operations(ctx: Context, path: str, checkout: str, fields: dict[str, Any] | None) -> list[Operation]:
    card_id = hashlib.sha256(os.fsencode(path)).hexdigest()[:12]
    old = next(iter(queries.select(ctx.store, "id = ?", card_id)), None)
    if fields is None:
        gone = old is not None and old.status in ("live", "candidate")
        return [Change(card_id, {"status": "retired", "reason": GONE}, "retired")] if gone else []
    reason = hazard(fields["text"]) if checkout else ""
    state: dict[str, Any] = {"status": "candidate" if reason else "live", "reason": reason}
    fields = fields | {"workspace": ctx.workspace if checkout else None, "said_at": os.path.getmtime(path)}
    if old is None:
        return [Add(Card(id=card_id, origin="file", source=path, checkout=checkout, **fields, **state))]
    if old.text != fields["text"]:
        return [Change(card_id, fields | state | {"confirmed": False, "flag": "", "flag_note": ""}, "reworded")]
    # The user's verdict on these words stands, and so do the cues that a model wrote for them.
    if old.reason == GONE:
        fields |= {"status": "live", "reason": ""} if old.confirmed else state
    return [Change(card_id, fields | {"cues": fields["cues"] or old.cues}, "updated")]
