"""Taking a dump into this store. What is already here stays as it is."""

import dataclasses
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from updater.agents_md import baseline
from updater.app.transfer.dump import Dump, Entry, Workspace, first_commits
from updater.cards import files, queries, runs
from updater.cards.model import Card
from updater.cards.operations import Actor, Change, Restore, Sight, apply
from updater.cards.wording import fingerprint
from updater.errors import LearnmdError
from updater.safety import SCREENED_WITH
from updater.store import locks
from updater.store.home import ensure_home
from updater.store.whole_file import write_whole
from updater.transcripts import links
from updater.workspace import identity
from updater.workspace.context import Context, clear_everywhere


@dataclass(frozen=True)
class Restored:
    cards: int
    already_here: int
    home_files: int
    unplaced: list[str]  # workspaces that were known by a path, and whose folder has not been found here


def describe(dump: Dump) -> str:
    """What a person should know before agreeing to restore it."""
    live = Counter(entry.card.scope for entry in dump.entries if entry.card.status == "live")
    everywhere = live["global"] + len(dump.home_files)
    cards = f"{live['workspace']:,} live cards in {len(dump.workspaces):,} workspaces, and {everywhere:,} global ones"
    linked = [link.path for workspace in dump.workspaces for link in workspace.links if link.belongs]
    return f"{cards}, with links to the sessions under {', '.join(linked)}" if linked else cards


def restore(ctx: Context, dump: Dump, this_is: str = "") -> Restored:
    """One run. `this_is` is the id that the current workspace had where the dump was made."""
    if this_is and all(workspace.alias != this_is for workspace in dump.workspaces):
        known = ", ".join(workspace.alias for workspace in dump.workspaces) or "none"
        raise LearnmdError(f"The dump has no workspace {this_is}; name one of its own ({known}).")
    store = ctx.store
    with locks.writer_lock(ctx.workspace), runs.recorded(ctx, "import") as actor, store.transaction():
        named = {
            each.id: identity.workspace_named(store, each.alias, each.source, each.aliases) for each in dump.workspaces
        }
        places = {each.id: _place(ctx, each, named[each.id], this_is) for each in dump.workspaces}
        for workspace in dump.workspaces:
            for link in workspace.links:
                links.restore(store, places[workspace.id], link)
        here = {card.id: card for card in queries.select(store, "origin != 'file'")}
        twins = {_identity(card): card for card in here.values() if card.reason != "undone"}
        restored = 0
        for entry in dump.entries:
            old = entry.card.workspace
            card = dataclasses.replace(entry.card, workspace=None if old is None else places[old])
            if existing := here.get(card.id):
                restored += _bring_back(ctx, existing, card, None if old is None else named[old], actor)
            elif twin := twins.get(_identity(card)):
                apply(store, [Sight(twin.id, each) for each in entry.evidence], actor)
            else:
                _add(ctx, card, entry, actor)
                restored += 1
        written = sum(_write_home_file(name, data) for name, data in dump.home_files.items())
        files.sync_files(ctx)
        clear_everywhere(store, SCREENED_WITH)  # the dump may have been made under laxer screens
    seen = set(store.column("SELECT workspace FROM checkouts"))
    unplaced = [each.alias for each in dump.workspaces if places[each.id] not in seen and _is_path(each.source)]
    return Restored(restored, len(dump.entries) - restored, written, unplaced)


def _is_path(source: str) -> bool:
    return source.startswith(("/", "\\")) or source[1:2] == ":"


def _place(ctx: Context, workspace: Workspace, named: int, this_is: str) -> int:
    if workspace.alias == this_is:
        return ctx.workspace
    if not workspace.first_commits:
        return named
    rows = ctx.store.rows("SELECT root, workspace, source FROM checkouts")
    # A repository with a remote of its own may be a fork, or made from the same template.
    local = [(root, other) for root, other, source in rows if _is_path(source) and os.path.isdir(root)]
    related = {other for root, other in local if first_commits(root) == workspace.first_commits}
    return int(related.pop()) if len(related) == 1 else named


def _identity(card: Card) -> tuple[object, ...]:
    place = None if card.scope == "global" else card.workspace
    return place, fingerprint(card.text), card.branch, card.language, card.paths


def _bring_back(ctx: Context, existing: Card, card: Card, named: int | None, actor: Actor) -> bool:
    """A card that an earlier restore brought may have been undone, or be waiting for its checkout."""
    fields: dict[str, object] = {}
    if existing.reason == "undone" != card.reason:
        fields |= {name: getattr(card, name) for name in ("status", "reason", "reason_detail", "said_at")}
    if existing.workspace == named != card.workspace:
        fields["workspace"] = card.workspace
    apply(ctx.store, [Change(card.id, fields, "restored")], actor)
    return bool(fields)


def _add(ctx: Context, card: Card, entry: Entry, actor: Actor) -> None:
    if entry.published:  # its turn is not here for a model to see, and its bullet must not be dropped for that
        card = dataclasses.replace(card, draft=False)
    apply(ctx.store, [Restore(card, tuple(entry.evidence), entry.history, entry.wordings)], actor)
    if entry.published:
        baseline.restore_published(ctx.store, card.id, *entry.published)


def _write_home_file(name: str, data: bytes) -> bool:
    path = Path(ensure_home("cards"), name)
    if os.path.lexists(path):
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, data, 0o600)
    return True
