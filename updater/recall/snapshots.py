"""Writing the snapshots that hooks read. Each can be lost, since it is made from the store and the settings."""

import json
import os
import shutil
import sqlite3
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from updater import internals
from updater.errors import LearnmdError
from updater.recall import watching
from updater.recall.deliver import START_TOKENS
from updater.recall.hit import Hit
from updater.recall.packing import Block
from updater.recall.precedence import is_narrowed
from updater.recall.ranking import standing
from updater.recall.scope import ALWAYS, EVERY, FILLER, IN_VIEW, Scope
from updater.recall.snapshot import FORMAT, Snapshot, excluded_by_environment
from updater.store.database import Store
from updater.store.home import checksum, ensure_home, home_path, inode, stamp, store_path
from updater.store.whole_file import write_whole
from updater.workspace import autolearn, cadence, former_remotes, freshness
from updater.workspace.context import Context
from updater.workspace.exclusion import Exclusion
from updater.workspace.globs import compile_glob
from updater.workspace.locating import known_checkout
from updater.workspace.naming import naming_files
from updater.workspace.sessions import as_held
from updater.workspace.settings import config_path

# More than fill the budget at session start.
_CONSIDERED_AT_START = 100
# With more cards than this, a session is taken never to hold them all.
_MOST_LISTED = 200

# Bullets that the user has since spoken against. One that was retired as a duplicate is still true.
_OUTDATED = """
    SELECT id, file, placements.text, iif(reason = 'replaced', 'replaced', 'rejected') AS fate,
        (SELECT id FROM cards s WHERE s.replaces = cards.id AND s.replaces != '' AND s.status = 'live') AS successor
    FROM placements JOIN cards ON id = card
    WHERE placements.checkout = ? AND place IN ('preference', 'fact')
        AND (status = 'rejected' OR (status = 'retired' AND reason IN ('replaced', 'withdrawn')))
    ORDER BY position"""
_PLACED = """SELECT card, placements.text, file, folder, iif(status = 'live', cards.text, NULL) AS rule
             FROM placements JOIN cards ON id = card WHERE placements.checkout = ? AND place != 'absent'"""
_NARROWED = f"""SELECT id, always, paths, triggers, paths || language != '' AS narrowed FROM cards
                WHERE {IN_VIEW} AND status = 'live' AND paths || language || triggers != ''"""


def refresh(store: Store, workspace: int | None) -> None:
    """Call it with any change to what the hooks of a workspace, or of all, should deliver."""
    with store.transaction():
        freshness.advance(store)
        if (key := f"snapshots of {workspace}") not in store.after_commit:
            roots = freshness.outdate_snapshots(store, workspace)
            store.after_commit[key] = lambda: _rewrite(store, roots)


def write(ctx: Context) -> None:
    """This checkout's. Under the write lock, so that an older state cannot be written over a newer one."""
    if not ctx.is_dry_run:
        with suppress(OSError), ctx.store.transaction():
            _write(ctx.store, ctx.checkout.root)


def write_provisional(ctx: Context) -> None:
    """Without waiting for the lock, and so marked as outdated: something to deliver while the store is busy."""
    if (old := Snapshot.read(ctx.checkout.root)) is None or old.changes():
        _write(ctx.store, ctx.checkout.root, freshness.OUTDATED)


def unsaved(ctx: Context) -> Snapshot:
    """As a hook would find it."""
    head, *rest = _lines(ctx, Exclusion.of(ctx), {})
    return Snapshot(json.loads(head), rest, is_outdated=False)


def discard_all() -> None:
    """Each is written again when a hook next needs it."""
    shutil.rmtree(home_path(freshness.SNAPSHOTS), ignore_errors=True)


def _rewrite(store: Store, roots: list[str]) -> None:
    for root in roots:
        try:
            with store.transaction():
                _write(store, root)
        except (OSError, LearnmdError, sqlite3.OperationalError):  # it must not keep a forgotten card's text
            with suppress(OSError):
                os.unlink(freshness.snapshot_path(root))


def _write(store: Store, root: str, ending: bytes = b"") -> None:
    checkout = known_checkout(store, root)
    if checkout is None or not os.path.isdir(root):
        raise FileNotFoundError(root)
    stamps = {config_path(): stamp(config_path())}  # before the files are read
    ctx = Context(store, root, checkout)
    stamps |= {path: stamp(path) for path in autolearn.files(ctx)}
    stamps |= {path: stamp(path) for path in naming_files() if ctx.settings.exclude}
    exclusion = Exclusion.of(ctx)
    if not ending:  # a provisional one is written without the lock
        former_remotes.remember(ctx, exclusion)
    data = b"".join(line + b"\n" for line in _lines(ctx, exclusion, stamps))
    ensure_home(freshness.SNAPSHOTS)
    write_whole(freshness.snapshot_path(root), data + ending, 0o600)
    cadence.copy_for_hooks(ctx)


def _lines(ctx: Context, exclusion: Exclusion, stamps: dict[str, str]) -> list[bytes]:
    store, root, scope = ctx.store, ctx.checkout.root, Scope(ctx)
    placed = store.rows(_PLACED, root)
    head = {
        "of": [FORMAT, root, inode(store_path())],
        "version": f"{freshness.revision(store)} {scope.view[2]}",
        "branch": scope.view[2],
        "checkout": vars(ctx.checkout),
        "stamps": stamps,
        "look": vars(freshness.last_look(ctx)),
        "settings": ctx.settings.saved,
        "excluded": _excluded(exclusion, root),
        "environment": excluded_by_environment(),
        "problem": ctx.settings.file_problem,
        "autolearn": autolearn.read(ctx).enabled,
        "guides": _guides(root, placed),
        "every_card": _every_card(scope),
    }
    narrowed = store.rows(_NARROWED, ctx.workspace, root)
    watch, checks = watching.watched(scope, narrowed)
    objects = head, _standing(scope, placed, narrowed), _globs(root, watch.get("places", ())), watch
    return [*(json.dumps(each).encode() for each in objects), "\t".join(map(json.dumps, checks)).encode()]


def _guides(root: str, placed: list[sqlite3.Row]) -> list[tuple[str, str, list[str], str]]:
    by_guide: dict[tuple[str, str], list[sqlite3.Row]] = {}
    for row in placed:
        by_guide.setdefault((row["folder"], row["file"]), []).append(row)
    return [
        (
            str(Path(root, folder)),
            str(Path(root, name)),
            [checksum(row["text"]) for row in rows],
            as_held({checksum(row["rule"]): row["card"] for row in rows if row["rule"]}),
        )
        for (folder, name), rows in by_guide.items()
    ]


def _excluded(exclusion: Exclusion, root: str) -> bool | dict[str, Any]:
    """The verdict on the whole checkout, or what a hook needs to reach one on a folder in it."""
    if not exclusion.entries or exclusion.covers(root):
        return bool(exclusion.entries)
    return {"pattern": internals.compile_pattern(exclusion.folder_pattern), "tops": sorted(set(exclusion.places(root)))}


def _every_card(scope: Scope) -> dict[str, str] | None:
    if scope.size > _MOST_LISTED:
        return None
    return {hit.id: hit.checksum for hit in standing(scope, EVERY, _MOST_LISTED)}


def _standing(scope: Scope, placed: list[sqlite3.Row], narrowed: list[sqlite3.Row]) -> dict[str, Any]:
    """Which narrowed cards apply depends on the session's folder, so all of them go in."""
    outdated = scope.store.rows(_OUTDATED, scope.ctx.checkout.root)
    local = [card["id"] for card in narrowed if card["always"] and card["narrowed"]]
    also = [*local, *(row["card"] for row in placed), *(row["successor"] for row in outdated if row["successor"])]
    first = standing(scope, ALWAYS, _CONSIDERED_AT_START + len(local), also)
    cards, fillers = [hit.row for hit in first], [hit.row for hit in _fillers(scope, first, placed)]
    rivals = scope.rivals(cards + fillers)
    return {"cards": cards, "fillers": fillers, "rivals": rivals, "outdated": list(map(list, outdated))}


def _fillers(scope: Scope, first: list[Hit], placed: list[sqlite3.Row]) -> list[Hit]:
    """Only those that some session could have room for, since each one slows every start."""
    block, said = Block(START_TOKENS, sys.maxsize), {row["text"] for row in placed}

    def may_fit(hit: Hit) -> bool:
        if is_narrowed(hit.row) or hit.row["contested"] or hit.text in said:  # a session may not need room for it
            return hit.tokens < block.tokens
        said.add(hit.text)
        return block.add_card(hit)

    for hit in first:
        if hit.row["always"]:
            may_fit(hit)
    return list(filter(may_fit, standing(scope, EVERY, _MOST_LISTED, where=FILLER)))


def _globs(root: str, globs: Collection[str]) -> dict[str, str]:
    compiled = old.globs() if globs and (old := Snapshot.read(root)) else {}
    return {glob: compiled.get(glob) or compile_glob(glob) for glob in globs}
