"""Card files: Markdown that people own, in a checkout's .agents/cards and in the home. We index them, and no more."""

import hashlib
import os
import re
from collections.abc import Collection, Iterator
from typing import Any

from updater.cards import queries
from updater.cards.model import DECLINED, LAPSED, Card
from updater.cards.operations import CARD_FILE, Add, Change, Operation, apply
from updater.cards.wording import fingerprint
from updater.errors import LearnmdError
from updater.safety.redaction import redact
from updater.safety.screen import hazard
from updater.store.database import Store
from updater.store.home import checksum, home_path, is_utf8, stamp
from updater.workspace.checkout import CARD_FOLDER
from updater.workspace.context import Context


def sync_files(ctx: Context) -> list[str]:
    """Follow the files that changed, and return a sentence for each that is broken."""
    root = ctx.checkout.root
    misnamed: list[str] = []
    for checkout, folder in ("", home_path("cards")), (root, os.path.join(root, CARD_FOLDER)):
        known = dict(map(tuple, ctx.store.rows("SELECT path, stamp FROM card_files WHERE checkout = ?", checkout)))
        paths = list(walk(folder))
        found = {path: stamp(path) for path in paths if is_utf8(path)}
        misnamed += [f"Skipped {path!a}: its name is not UTF-8; rename it." for path in paths if path not in found]
        changed = {path: _read(ctx, path, checkout) for path, now in found.items() if known.get(path) != now}
        if not changed and len(known) == len(found):
            continue
        with ctx.store.transaction():
            for path in known.keys() - found.keys():
                apply(ctx.store, _operations(ctx, path, checkout, None), CARD_FILE)
                ctx.store.run("DELETE FROM card_files WHERE path = ?", path)
            for path, (fields, problem) in changed.items():
                apply(ctx.store, _operations(ctx, path, checkout, fields), CARD_FILE)
                row = path, checkout, found[path], problem, fields["checks"] if fields else ""
                ctx.store.run("REPLACE INTO card_files VALUES (?, ?, ?, ?, ?)", *row)
    return [*broken_files(ctx), *misnamed]


def broken_files(ctx: Context) -> list[str]:
    sql = "SELECT path, problem FROM card_files WHERE checkout IN ('', ?) AND problem != '' ORDER BY path"
    return [f"Skipped {path}: {problem}" for path, problem in ctx.store.rows(sql, ctx.checkout.root)]


def forget(store: Store, workspace: int) -> None:
    store.run("DELETE FROM card_files WHERE checkout IN (SELECT root FROM checkouts WHERE workspace = ?)", workspace)


def walk(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders.sort()
        for name in sorted(names):
            if name.lower().endswith(".md") and name.lower() != "readme.md" and not name.startswith("."):
                yield os.path.join(parent, name)


def exported_id(path: str) -> str:
    """The card that an exported file is named after; empty for any other file."""
    match = re.search(r"\.([0-9a-f]{8,})\.md$", path)
    return match[1] if match else ""


def _read(ctx: Context, path: str, checkout: str) -> tuple[dict[str, Any] | None, str]:
    """The card's fields, if the file makes a card, and why it is broken, if it is."""
    from updater.cards import file_format

    # A stranger's link could pull any file on this machine into a prompt.
    if checkout and os.path.normcase(os.path.realpath(path)) != os.path.normcase(path):
        return None, "a checkout's card may not be a symlink; replace it with a file."
    try:
        text = file_format.read_text(path)
        fields = file_format.card_fields(*file_format.split_front_matter(text))
    except LearnmdError as error:
        return None, redact(str(error))
    if checkout and file_format.is_as_exported(text) and _is_copy(ctx, path, fields):
        return None, ""
    return fields | {"scope": "workspace" if checkout else "global"}, ""


def _is_copy(ctx: Context, path: str, fields: dict[str, Any]) -> bool:
    """Whether this store holds the card that the file was exported from. That card then speaks for both."""
    where = """workspace = ? AND origin != 'file'
               AND (id = ?2 OR (origin != 'adopted' AND status = 'live' AND ?4 IN ('', checks)))
               AND id IN (SELECT card FROM wordings WHERE fingerprint = ?3)"""
    values = exported_id(path), fingerprint(fields["text"]), fields["checks"]
    return bool(queries.select(ctx.store, where, ctx.workspace, *values))


def exports_of(ctx: Context, cards: Collection[str]) -> list[str]:
    return [path for path in walk(os.path.join(ctx.checkout.root, CARD_FOLDER)) if exported_id(path) in cards]


def _original(ctx: Context, path: str) -> str:
    """The id of the card that a file was exported from, if this store shares such a card."""
    where = "id = ? AND workspace = ? AND scope = 'workspace' AND origin != 'file' AND NOT private"
    return next((card.id for card in queries.select(ctx.store, where, exported_id(path), ctx.workspace)), "")


def _unused_id(store: Store, path: str) -> str:
    """A card keeps its id when its checkout moves, and another file may then take its path."""
    card_id = hashlib.sha256(os.fsencode(path)).hexdigest()[:12]
    return _unused_id(store, card_id) if store.value("SELECT 1 FROM cards WHERE id = ?", card_id) else card_id


def _with_checks(ctx: Context, path: str, fields: dict[str, Any], old: Card | None) -> dict[str, Any]:
    """Checks that the user gave the card stay until the file's own change. New words need a new yes."""
    is_reworded = old is not None and any(getattr(old, name) != fields[name] for name in ("text", "paths", "branch"))
    earlier = ctx.store.value("SELECT checks FROM card_files WHERE path = ?", path) or ""
    if fields["checks"] == earlier and not (earlier and is_reworded):
        return {name: value for name, value in fields.items() if name != "checks"}
    fields = fields | {"checks_wording": checksum(fields["text"])}
    if old:
        return fields | ({"accepted": LAPSED} if is_reworded and old.accepted not in ("", DECLINED) else {})
    # The same words and checks in another worktree, or under another name, need no second answer.
    answered = "workspace = ? AND text = ? AND checks = ? AND checks_wording = ? AND accepted IN (checks, ?)"
    same = queries.select(
        ctx.store, answered, ctx.workspace, *(fields[n] for n in ("text", "checks", "checks_wording")), DECLINED
    )
    narrowed = (each for each in same if (each.paths, each.branch) == (fields["paths"], fields["branch"]))
    return fields | {"accepted": next((each.accepted for each in narrowed), "")}


def _operations(ctx: Context, path: str, checkout: str, fields: dict[str, Any] | None) -> list[Operation]:
    old = next(iter(queries.select(ctx.store, "origin = 'file' AND source = ?", path)), None)
    card_id = old.id if old else _unused_id(ctx.store, path)
    if fields is None:
        gone = old is not None and old.status in ("live", "candidate")
        return [Change(card_id, {"status": "retired", "reason": "file_gone"}, "retired")] if gone else []
    # A line break may end a list item, or only wrap a sentence.
    reason = (hazard(fields["text"]) or hazard(" ".join(fields["text"].split()))) if checkout else ""
    state: dict[str, Any] = {"status": "candidate" if reason else "live", "reason": reason}
    fields = fields | {"workspace": ctx.workspace if checkout else None, "said_at": os.path.getmtime(path)}
    # An edited export overrides its card and does not retire it, since other branches may lack the file.
    state["replaces"] = _original(ctx, path) if checkout and not fields["guide"] else ""
    fields = _with_checks(ctx, path, fields, old)
    if old is None:
        return [Add(Card(id=card_id, origin="file", source=path, checkout=checkout, **fields, **state))]
    if old.text != fields["text"]:
        unjudged = {"confirmed": False, "flag": "", "flag_note": ""}
        return [Change(card_id, fields | state | unjudged, "reworded")]
    # The user's verdict on these words stands, and so do the cues that a model wrote for them.
    if old.reason == "file_gone":
        fields |= {"status": "live", "reason": ""} if old.confirmed else state
    return [Change(card_id, fields | {"cues": fields["cues"] or old.cues}, "updated")]
