"""A whole store as one file, to take to another machine. It holds private cards and quotes."""

import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from updater.app.curate.sync import catch_up
from updater.app.transfer import aspects
from updater.app.transfer.sources import DUMP_NAME, checkout_of
from updater.cards import files, queries
from updater.cards.model import Card, Evidence, Kind
from updater.cards.operations import IMPORT
from updater.errors import LearnmdError
from updater.store import schema_1
from updater.store.database import Store
from updater.store.home import home_path
from updater.store.whole_file import write_whole
from updater.transcripts import links
from updater.transcripts.links import Link
from updater.workspace.context import Context
from updater.workspace.git import git

MAX_BYTES = 512 * 1024 * 1024
# A card file's card is made afresh from the file, wherever that now is. A guide's rule is compiled anew.
_TRAVELS = "origin != 'file' AND guide = ''"


class Entry(msgspec.Struct):
    card: Card
    evidence: list[Evidence]
    history: list[queries.Event]
    wordings: list[str]
    published: tuple[Kind, str, float] | None
    decided: dict[str, float] = {}  # when, by aspect
    other_ids: list[str] = []

    @property
    def ids(self) -> list[str]:
        return [self.card.id, *self.other_ids]

    @property
    def is_taken_back(self) -> bool:
        """An import brought it, and was undone or discarded."""
        steps = ((event.actor, event.action) for event in reversed(self.history) if "status" in event.after)
        only_staged = self.card.origin == "imported" and all(e.after.get("status") != "live" for e in self.history)
        return self.card.reason == "undone" and (only_staged or next(steps, None) == (IMPORT.name, "undone"))


class Workspace(msgspec.Struct):
    id: int
    alias: str
    source: str
    aliases: list[str]
    first_commits: list[str]  # what a repository with no remote is known by at another path
    links: list[Link] = []


class Dump(msgspec.Struct):
    format: Literal["learnmd-store-2"]
    workspaces: list[Workspace]
    entries: list[Entry]
    home_files: dict[str, bytes]  # the card files in the home, by their path there
    forgotten: dict[str, float] = {}  # when, by id
    last_write: float = 0  # to any guide


@dataclass(frozen=True)
class DumpFile:
    path: str
    needs_consent: bool  # it lies among files that may be a stranger's


@dataclass(frozen=True)
class Dumped:
    path: str
    cards: int
    workspaces: int


def export_all(ctx: Context, folder: str) -> Dumped:
    if root := checkout_of(folder):
        raise LearnmdError(f"{folder} is in the git checkout {root}, and a dump is private; name a folder outside git.")
    catch_up(ctx)  # a bullet may have just been deleted
    with ctx.store.transaction():
        entries = [entry for entry in load_entries(ctx.store) if not entry.is_taken_back]
    linked = ctx.store.column("SELECT workspace FROM links")
    used = sorted({*linked, *(entry.card.workspace for entry in entries if entry.card.workspace is not None)})
    home = home_path("cards")
    own = {
        Path(path).relative_to(home).as_posix(): Path(path).read_bytes()
        for path in files.walk(home)
        if os.path.isfile(path)
    }
    workspaces = [_workspace(ctx, workspace) for workspace in used]
    dump = Dump("learnmd-store-2", workspaces, entries, own, load_forgotten(ctx.store), last_write(ctx.store))
    path = Path(folder, DUMP_NAME).absolute()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_whole(path, msgspec.json.encode(dump), 0o600)
    return Dumped(str(path), len(entries), len(used))


def named_dump(path: str) -> DumpFile | None:
    """The dump that a path names: the file, or its folder unless that is a repository."""
    given = Path(path).absolute()
    file = given / DUMP_NAME if given.is_dir() and not (given / ".git").exists() else given
    if file.name != DUMP_NAME or not file.is_file():
        return None
    in_git = any(checkout_of(str(folder)) for folder in (*file.parents, file.resolve().parent))
    among_others = file != given and any(each != file and not each.name.startswith(".") for each in given.iterdir())
    return DumpFile(str(file), in_git or among_others)


def read_dump(path: str) -> Dump:
    if os.path.getsize(path) > MAX_BYTES:
        raise LearnmdError(f"{path} is over {MAX_BYTES >> 20} MiB, so it is no dump; check the path.")
    try:
        dump = msgspec.convert(_upgraded(msgspec.json.decode(Path(path).read_bytes())), Dump)
        _check(dump)
        for entry in dump.entries:  # the first format has only the history to go by
            entry.decided = entry.decided or aspects.decided(entry.card, entry.history, entry.evidence, {})
    except (ValueError, LookupError, TypeError, AttributeError, msgspec.DecodeError, RecursionError) as error:
        raise LearnmdError(f"{path} is damaged or from another version ({error}); export it again.") from None
    return dump


def load_entries(store: Store) -> list[Entry]:
    evidence = queries.evidence_by_card(store, _TRAVELS)
    published = {row[0]: tuple(row[1:]) for row in store.rows("SELECT card, kind, text, since FROM published")}
    wordings, other_ids = _by_card(store, "fingerprint FROM wordings"), _by_card(store, "id FROM other_ids")
    history, noted = defaultdict(list), aspects.load_noted(store)
    for event in queries.events(store, "1"):
        history[event.card].append(event)
    entries = []
    for card in queries.select(store, _TRAVELS):
        key, quotes = card.id, evidence.get(card.id, [])
        decided = aspects.decided(card, history[key], quotes, noted.get(key, {}))
        entries.append(Entry(card, quotes, history[key], wordings[key], published.get(key), decided, other_ids[key]))
    return entries


def load_forgotten(store: Store) -> dict[str, float]:
    return dict(map(tuple, store.rows("SELECT id, at FROM forgotten")))


def last_write(store: Store) -> float:
    return float(store.value("SELECT coalesce(max(finished_at), 0) FROM runs WHERE patch IS NOT NULL"))


def first_commits(root: str) -> list[str]:
    return sorted(git(root, "rev-list", "--max-parents=0", "HEAD", "--").split()) if checkout_of(root) == root else []


def _upgraded(dump: Any) -> Any:
    if dump["format"] == "learnmd-store-1":
        dump["format"] = "learnmd-store-2"
        for entry in dump["entries"]:
            for fields in entry["card"], *(event[side] for event in entry["history"] for side in ("before", "after")):
                if "reason" in fields:
                    fields["reason"], fields["reason_detail"] = schema_1.reason(fields["reason"])
    return dump


def _check(dump: Dump) -> None:
    workspaces = {None, *(workspace.id for workspace in dump.workspaces)}
    if len({entry.card.id for entry in dump.entries}) < len(dump.entries):
        raise ValueError("it holds a card twice")
    for entry in dump.entries:
        card = entry.card
        changed = {name for event in entry.history for name in (*event.before, *event.after)}
        sound = card.id.isascii() and card.id.isalnum() and card.origin != "file" and changed <= set(queries.FIELDS)
        sound = sound and entry.decided.keys() in (set(), aspects.FIELDS.keys())
        if not sound or card.workspace not in workspaces:
            raise ValueError(f"card {card.id!r} is malformed")
    for name in dump.home_files:
        if Path(name).anchor or ".." in Path(name).parts or not name.lower().endswith(".md"):
            raise ValueError(f"{name!r} is no card file's name")


def _by_card(store: Store, column_and_table: str) -> dict[str, list[str]]:
    found = defaultdict(list)
    for card, value in store.rows(f"SELECT card, {column_and_table}"):
        found[card].append(value)
    return found


def _workspace(ctx: Context, workspace: int) -> Workspace:
    alias, source = ctx.store.rows("SELECT alias, source FROM workspaces WHERE id = ?", workspace)[0]
    aliases = ctx.store.column("SELECT alias FROM aliases WHERE workspace = ?", workspace)
    roots = (
        ctx.store.column("SELECT root FROM checkouts WHERE workspace = ?", workspace) if os.path.isabs(source) else []
    )
    commits: list[str] = next(filter(None, map(first_commits, roots)), [])
    return Workspace(workspace, alias, source, aliases, commits, links.of(ctx.store, workspace))
