"""Scanning: from the transcripts on disk to the queue of excerpts."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from updater import agents
from updater.errors import LearnmdError
from updater.transcripts import index
from updater.transcripts.index import Entry
from updater.transcripts.membership import Membership, Place
from updater.workspace.checkout import remember_worktrees
from updater.workspace.context import Context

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


def scan(ctx: Context, paths: Sequence[str] = (), reread: bool = False, progress: Progress | None = None) -> ScanReport:
    """Queue what is new in the workspace's transcripts, or in the named files alone, and credit the cards reused there.

    `progress` hears the bytes done and their total.
    """
    ctx.settings.require_valid()
    members, report = Membership(ctx), ScanReport()
    if paths:
        due = [(entry, 0) for path in paths for entry in _claim(path)]
    else:
        entries = _discover(ctx, members, report.warnings)
        due = [(entry, 0) for entry in entries] if reread else index.unread(ctx.store, ctx.workspace, entries, members)
    if due:
        _read(ctx, members, due, report, progress, named=bool(paths), again=reread)
    return report


def mark_read(ctx: Context, paths: Iterable[str]) -> int:
    """Pass over what these transcripts of the workspace hold now, and return how many that affected."""
    members, report, wanted = Membership(ctx), ScanReport(), set(map(os.path.realpath, paths))
    entries = [entry for entry in _discover(ctx, members, []) if os.path.realpath(entry.transcript.path) in wanted]
    _read(ctx, members, index.unread(ctx.store, ctx.workspace, entries, members), report, None, discard=True)
    return report.transcripts


def find_turn(ctx: Context, wanted: Callable[[Excerpt], bool]) -> Excerpt | None:
    """The last such human turn in the newest transcript that has one, whether mined or not. Nothing is queued."""
    members, budget = Membership(ctx), _LOOK_BACK_BYTES
    for entry in sorted(_discover(ctx, members, []), key=lambda each: -each.transcript.mtime):
        if latest := deque(filter(wanted, _turns(entry, members, ctx.settings.unattended)), maxlen=1):
            return latest[0]
        if (budget := budget - entry.transcript.size) < 0:
            break
    return None


def transcript_times(ctx: Context) -> dict[str, float]:
    """The workspace's transcripts, and when each last changed."""
    return {entry.transcript.name: entry.transcript.mtime for entry in _discover(ctx, Membership(ctx), [])}


def index_summary(ctx: Context) -> dict[str, Any]:
    """`transcripts` read per agent, the number of `broken_lines`, and the paths of `unrecognised` transcripts."""
    return index.summary(ctx.store, ctx.workspace)


def _discover(ctx: Context, members: Membership, warnings: list[str]) -> list[Entry]:
    remember_worktrees(ctx.store, ctx.checkout)
    return index.discover(ctx.store, agents.readers(), members, warnings)


def _turns(entry: Entry, members: Membership, unattended: bool) -> Iterator[Excerpt]:
    from updater.transcripts.excerpts import Excerpter
    from updater.transcripts.walk import Walk

    def place_of(scene: Scene, home: str) -> Place | None:
        return members.place(scene.cwd, home) if members.holds(scene.cwd, scene.origin, home) else None

    excerpter = Excerpter(entry.agent, entry.transcript, b"", place_of, unattended=unattended)
    for page in Walk(agents.readers()[entry.agent], entry.transcript).pages():  # the next scan reports an error
        excerpter.follow(page.events)
        for excerpt in excerpter.excerpts:
            if excerpt.kind == "turn":
                yield replace(excerpt, provider=excerpt.provider or excerpter.notes.scene.provider)
        excerpter.excerpts = []


def _claim(path: str) -> list[Entry]:
    readers, real = agents.readers(), os.path.realpath(path)
    if not os.path.isfile(real):
        problem = "is not a regular file" if os.path.exists(real) else "does not exist"
        raise LearnmdError(f"{path} {problem}; name a transcript file, or none to find them all.")
    try:
        real.encode()
        for agent, reader in readers.items():
            if transcripts := reader.claim(real):
                return [Entry(agent, transcript, "") for transcript in transcripts]
    except UnicodeError:
        raise LearnmdError(f"The name {path!a} is not UTF-8; rename the file.") from None
    except OSError as error:
        raise LearnmdError(f"Cannot read {path} ({error.strerror or error}); check the file and its mode.") from None
    known = ", ".join(agents.AGENTS[agent] for agent in readers)
    raise LearnmdError(f"{path} is not a transcript in a known format; name a session file of one of: {known}.")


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
