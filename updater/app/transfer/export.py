"""Writing the cards that AGENTS.md has no room for as card files, for a team to commit."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from updater.app.curate.lookup import find_card
from updater.app.curate.sync import catch_up
from updater.cards import file_format, files, queries
from updater.cards.model import Card
from updater.errors import LearnmdError
from updater.safety.personal import is_personal
from updater.safety.redaction import PLACEHOLDER
from updater.store import locks
from updater.store.whole_file import write_whole
from updater.workspace import freshness
from updater.workspace.checkout import CARD_FOLDER
from updater.workspace.context import Context

_NAME_LENGTH = 48


@dataclass(frozen=True)
class Export:
    written: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)  # unedited exports of cards that no longer belong there
    notes: list[str] = field(default_factory=list)


def export(ctx: Context, names: Sequence[str] = ()) -> Export:
    """The named cards, or all that may be shared, and are enforced or not in AGENTS.md."""
    folder = Path(ctx.checkout.root, CARD_FOLDER)
    if folder.resolve() != folder:
        raise LearnmdError(f"{folder} is reached through a symlink; replace the link with a folder.")
    result = Export()
    with locks.writer_lock(ctx.workspace):
        catch_up(ctx)
        shown = queries.in_guides(ctx)
        existing = {files.exported_id(path): Path(path) for path in files.walk(str(folder))}
        named = [find_card(ctx, name) for name in names]
        for card in named:
            if objection := _objection(ctx, card, shown):
                raise LearnmdError(f"Card {card.id} is not for export, as it {objection}.")
        carriers = queries.select(ctx.store, "workspace = ? AND guide != '' AND origin != 'file'", ctx.workspace)
        for card in named or [*queries.all_cards(ctx), *carriers]:
            if not _objection(ctx, card, shown):
                path = existing.get(card.id) or folder / _file_name(card)
                _write(_as_written(card, shown), path, result, ctx.is_dry_run)
            elif card.id in existing:
                _remove(existing[card.id], result, ctx.is_dry_run)
        if not ctx.is_dry_run:
            result.notes.extend(files.sync_files(ctx))
    return result


def withdraw(ctx: Context, paths: Sequence[str]) -> list[str]:
    """Remove those of these exports that are unedited, and whose cards are no longer the team's. Returns notes."""
    result = Export()
    for path in paths:
        card = queries.get(ctx.store, files.exported_id(path))
        if card.private or card.status != "live":
            _remove(Path(path), result, ctx.is_dry_run)
    return [f"Removed {path}." for path in result.removed]


def _objection(ctx: Context, card: Card, shown: dict[str, str]) -> str:
    if card.status != "live":
        return f"is {card.status}; approve or restore it first"
    if card.private or card.scope == "global":
        return "is yours alone; run `learnmd cards share` on it first"
    if card.kind == "preference" and ctx.settings.preferences != "shared":
        return "is a preference and those are private here; set preferences to shared first"
    if card.origin == "file" or ((card.origin == "adopted" or card.id in shown) and not card.is_enforced):
        return "is already in a file; commit that instead"
    if card.guide and card.id not in freshness.last_look(ctx).said:
        return f"is no longer in {card.guide}; put it back first"
    if card.flag:
        return "is waiting for `learnmd review`; answer that first"
    if PLACEHOLDER in card.text or len(card.text) > file_format.MAX_CARD_TEXT:
        return "held a secret or is too long for a card file; edit it first"
    return ""


def _as_written(card: Card, shown: dict[str, str]) -> Card:
    """A rule that a guide gives is exported for its checks alone."""
    return replace(card, guide=shown.get(card.id, card.guide)) if card.is_enforced else card


def _file_name(card: Card) -> str:
    words = "-".join(re.findall(r"[a-z0-9]+", card.text.lower()))
    slug = words if len(words) <= _NAME_LENGTH else words[:_NAME_LENGTH].rpartition("-")[0]
    return f"{slug or 'card'}.{card.id}.md"


def _write(card: Card, path: Path, result: Export, dry_run: bool) -> None:
    text = file_format.render(card, [cue for cue in card.cues if PLACEHOLDER not in cue and not is_personal(cue)])
    old = _untouched_text(path)
    if old == text:
        result.unchanged.append(str(path))
    elif old is None and os.path.lexists(path):
        result.notes.append(f"Left {path} alone, as someone has edited it.")
    else:
        if not dry_run:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, text.encode())
        result.written.append(str(path))


def _remove(path: Path, result: Export, dry_run: bool) -> None:
    if _untouched_text(path) is not None:
        if not dry_run:
            path.unlink()
        result.removed.append(str(path))


def _untouched_text(path: Path) -> str | None:
    try:
        text = file_format.read_text(str(path))
    except LearnmdError:
        return None
    return text if file_format.is_as_exported(text) and not path.is_symlink() else None
