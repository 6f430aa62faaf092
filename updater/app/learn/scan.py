"""Scanning: from the transcripts on disk to the queue of excerpts."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from updater import agents
from updater.app.learn.unproven import news_of_earlier, unproven, unproven_line
from updater.transcripts import index
from updater.transcripts.index import Entry
from updater.transcripts.membership import Membership, Place
from updater.workspace.context import Context
from updater.workspace.locating import remember_worktrees

if TYPE_CHECKING:
    from updater.transcripts.protocol import Scene
    from updater.transcripts.queue import Excerpt

Progress = Callable[[int, int], None]

# How much `find_turn` reads before it gives up, since an agent is waiting for the answer.
_LOOK_BACK_BYTES = 200_000_000


@dataclass
class ScanReport:
    transcripts: int = 0  # read this time
    queued: int = 0
    broken_lines: int = 0
    warnings: list[str] = field(default_factory=list)
    unproven: str = ""  # a line on the sessions that may be the workspace's, and were not read


def scan(ctx: Context, paths: Sequence[str] = (), reread: bool = False, progress: Progress | None = None) -> ScanReport:
    """Queue what is new in the workspace's transcripts, or in the named paths alone, and credit the cards reused there.

    `progress` hears the bytes done and their total.
    """
    from updater.app.learn import profiles
    from updater.transcripts import excluded

    ctx.settings.require_valid()
    excluded.withdraw(ctx)
    excluded.drop_unchecked_context(ctx)
    members, report = Membership(ctx), ScanReport()
    if paths:
        from updater.app.learn.named import transcripts_in

        named = {entry.transcript.name: entry for path in paths for entry in transcripts_in(path, report.warnings)}
        due = [(entry, 0) for entry in named.values()]
    else:
        entries = discover(ctx, members, report.warnings)
        report.warnings += news_of_earlier(ctx)
        report.unproven = unproven_line(unproven(ctx))
        due = [(entry, 0) for entry in entries] if reread else index.unread(ctx.store, ctx.workspace, entries, members)
    if due:
        _read(ctx, members, due, report, progress, named=bool(paths), again=reread)
    profiles.assign(ctx)
    return report


def mark_read(ctx: Context, paths: Iterable[str]) -> int:
    """Pass over what these transcripts of the workspace hold now, and return how many that affected."""
    members, report, wanted = Membership(ctx), ScanReport(), set(map(os.path.realpath, paths))
    entries = [entry for entry in discover(ctx, members, []) if os.path.realpath(entry.transcript.path) in wanted]
    _read(ctx, members, index.unread(ctx.store, ctx.workspace, entries, members), report, None, discard=True)
    return report.transcripts


def find_turn(ctx: Context, wanted: Callable[[Excerpt], bool]) -> Excerpt | None:
    """The last such human turn in the newest transcript that has one, whether mined or not. Nothing is queued."""
    members, budget = Membership(ctx), _LOOK_BACK_BYTES
    for entry in sorted(discover(ctx, members, []), key=lambda each: -each.transcript.mtime):
        turns = (excerpt for excerpt in _excerpts(entry, members) if excerpt.kind == "turn")
        if latest := deque(filter(wanted, turns), maxlen=1):
            return latest[0]
        if (budget := budget - entry.transcript.size) < 0:
            break
    return None


def transcript_times(ctx: Context) -> dict[str, float]:
    """The workspace's transcripts, and when each last changed."""
    return {entry.transcript.name: entry.transcript.mtime for entry in discover(ctx, Membership(ctx), [])}


def index_summary(ctx: Context) -> dict[str, Any]:
    """`transcripts` read per agent, the number of `broken_lines`, and the paths of `unrecognised` transcripts."""
    return index.summary(ctx.store, ctx.workspace)


def discover(ctx: Context, members: Membership, warnings: list[str]) -> list[Entry]:
    """The workspace's transcripts, once the index and the claims on lost folders are up to date."""
    from updater.app.learn import lost_folders, reused_folders
    from updater.app.setup import profiles

    profiles.catch_up()
    remember_worktrees(ctx.store, ctx.checkout)
    entries = index.refresh(ctx.store, agents.readers(), members, warnings)
    if lapsed := lost_folders.settle(ctx, members, entries, warnings):
        withdraw(ctx, members, [entry for entry in entries if entry.transcript.name in lapsed])
    entries = [entry for entry in entries if members.holds_any(entry.transcript.name, entry.folders)]
    reused_folders.settle(ctx, members, entries)
    return [entry for entry in entries if members.holds_any(entry.transcript.name, entry.folders)]


def withdraw(ctx: Context, members: Membership, entries: Iterable[Entry]) -> int:
    """Take off the queue what these transcripts recorded in folders that are no longer the workspace's."""
    from updater.transcripts import withdrawals

    count = 0
    for entry in entries:
        name, lines = entry.transcript.name, entry.folders.split("\n")
        if gone := [line for line in lines if not members.holds_any(name, line)]:
            keep = [excerpt.id for excerpt in _excerpts(entry, members)] if gone != lines else []
            with ctx.store.transaction():
                count += withdrawals.withdraw(ctx.store, ctx.workspace, name, keep)
                index.pass_over(ctx.store, ctx.workspace, name, gone)
    return count


def _excerpts(entry: Entry, members: Membership) -> Iterator[Excerpt]:
    from updater.transcripts.excerpts import Excerpter
    from updater.transcripts.off_limits import OffLimits
    from updater.transcripts.walk import Walk

    def place_of(scene: Scene, home: str) -> Place | None:
        name = entry.transcript.name
        return members.place(name, scene.cwd, home) if members.holds(name, scene.cwd, scene.origin, home) else None

    unattended, off_limits = members.ctx.settings.unattended, OffLimits.of(members.ctx)
    excerpter = Excerpter(entry.agent, entry.transcript, b"", place_of, unattended=unattended, off_limits=off_limits)
    for page in Walk(agents.readers()[entry.agent], entry.transcript).pages():  # the next scan reports an error
        excerpter.follow(page.events)
        for excerpt in excerpter.excerpts:
            yield replace(excerpt, provider=excerpt.provider or excerpter.notes.scene.provider)
        excerpter.excerpts = []


def _read(
    ctx: Context,
    members: Membership,
    due: list[tuple[Entry, int]],
    report: ScanReport,
    progress: Progress | None,
    **options: bool,
) -> None:
    from updater.app.learn.reading import read
    from updater.transcripts.scanner import Mode

    # Oldest first, so that copied history is credited to the original.
    due, mode = sorted(due, key=lambda each: each[0].transcript.mtime), Mode(**options)
    with closing(read(ctx, members, due, mode, progress or (lambda done, total: None))) as batches:
        for batch in batches:
            report.queued += batch.save(ctx, mode)
            report.transcripts += batch.transcripts
            report.broken_lines += batch.broken_lines
            report.warnings += batch.warnings
