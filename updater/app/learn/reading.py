"""Reading a list of transcripts into batches. If the list is long, a second process reads the newer ones meanwhile.

The first process stores the batches of both, in order, so the queue ends up the same either way.
"""

import os
from bisect import bisect
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, chdir, suppress
from itertools import accumulate, islice
from typing import TYPE_CHECKING

import msgspec

from updater import agents
from updater.app.learn.crediting import Crediting
from updater.store.home import home_path
from updater.transcripts.index import Entry
from updater.transcripts.membership import Membership
from updater.transcripts.scanner import Batch, Mode, Scanner
from updater.workspace.context import Context

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

# About this much can be read in the time that a process takes to start.
_START_BYTES = 25_000_000
# The helper's batches wait in memory. So it is given a share at a time, and hands back one that yields too many.
_SHARE_BYTES, _MAX_BATCHES = 32_000_000, 20

Due = list[tuple[Entry, int]]  # each with the bytes already done


def read(
    ctx: Context, members: Membership, due: Due, mode: Mode, progress: Callable[[int, int], None]
) -> Generator[Batch, None, None]:
    """The batches, in the order of `due`. `progress` hears the bytes done and their total."""
    # Another process cannot see the scratch store of a dry run.
    shared = _cores() > 1 and not ctx.is_dry_run
    ends, start, helper = [0, *accumulate(_sizes(due))], 0, None

    def here(first: int, last: int) -> Iterator[Batch]:
        return _read_here(ctx, members, due[first:last], mode, lambda done: progress(ends[first] + done, ends[-1]))

    with ExitStack() as cleanup:
        while shared and (share := _next_share(ends, start, 0 if helper else _START_BYTES)):
            cut, end = share
            try:
                helper = helper or _start(ctx, cleanup)
                helper.send((due[cut:end], mode))
            except OSError:  # the helper is gone, or the system has no room for one
                break
            yield from here(start, cut)
            batches = None
            with suppress(EOFError, OSError):  # whatever stopped it will be reported from here
                batches = helper.recv()
            yield from map(msgspec.json.Decoder(Batch).decode, batches) if batches else here(cut, end)
            progress(ends[start := end], ends[-1])
    yield from here(start, len(due))


def _read_here(
    ctx: Context, members: Membership, due: Due, mode: Mode, advance: Callable[[int], None]
) -> Iterator[Batch]:
    readers, crediting = agents.readers(), Crediting(ctx)
    scanner, finished = Scanner(ctx, readers, members, mode, crediting.hear), 0
    for (entry, start), size in zip(due, _sizes(due), strict=True):
        for offset in scanner.read(entry, bool(start)):
            if scanner.batch.is_full:
                yield scanner.take()
            advance(finished + max(0, min(offset - start, size)))
        crediting.settle(readers[entry.agent], entry.transcript)
        advance(finished := finished + size)
    yield scanner.take()


def _sizes(due: Due) -> list[int]:
    return [max(0, entry.transcript.size - start) for entry, start in due]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _next_share(ends: list[int], start: int, delay: int) -> tuple[int, int] | None:
    """Where the helper's next transcripts begin and end, so that both processes finish together. None if too few.

    `ends` holds the bytes before each transcript, and `delay` those that are read here before the helper is ready.
    """
    if (last := len(ends) - 1) - start < 2:
        return None
    ours = ends[min(bisect(ends, ends[start] + delay + _SHARE_BYTES), last)] - ends[start]
    end = min(range(start + 2, last + 1), key=lambda at: abs(delay + ends[at] - ends[start] - 2 * ours))
    cut = min(range(start + 1, end), key=lambda at: max(ends[at] - ends[start], delay + ends[end] - ends[at]))
    return (cut, end) if end < last or min(ends[cut] - ends[start], ends[end] - ends[cut]) >= delay else None


def _start(ctx: Context, cleanup: ExitStack) -> "Connection":
    import multiprocessing  # too slow to import for a short scan

    spawn = multiprocessing.get_context("spawn")  # a fork would share our database connection and locks
    ours, theirs = spawn.Pipe()
    process = spawn.Process(target=_help, args=(theirs, ctx.cwd, home_path()), daemon=True)
    cleanup.enter_context(ours)
    with theirs, chdir(home_path()):  # it starts as `python -c`, which imports from the current folder first
        process.start()
    cleanup.callback(process.join)
    cleanup.callback(process.kill)
    return ours  # type: ignore[return-value,unused-ignore]  # Windows has a class of its own


def _help(parent: "Connection", cwd: str, home: str) -> None:
    """Ends in silence on any failure, the parent's death included, since that closes the pipe."""
    with suppress(Exception, KeyboardInterrupt):
        os.environ["LEARNMD_HOME"] = home
        os.chdir(cwd)
        members = Membership(ctx := Context.here())
        while True:
            due, mode = parent.recv()
            read = _read_here(ctx, members, due, mode, lambda done: None)
            batches = [msgspec.json.encode(batch) for batch in islice(read, _MAX_BATCHES + 1)]
            parent.send(batches if len(batches) <= _MAX_BATCHES else None)
