"""Reading a list of transcripts into batches. If the list is long, a second process reads the newer ones meanwhile.

Its batches wait in a nameless file and are stored by the first, in order, so the queue ends up the same either way.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from itertools import accumulate
from typing import IO, NamedTuple

import msgspec

from updater import agents
from updater.agents.launch import module_argv
from updater.app.learn.crediting import Crediting
from updater.store.database import store_path
from updater.store.home import home_path
from updater.transcripts.index import Entry
from updater.transcripts.membership import Membership
from updater.transcripts.scanner import Batch, Mode, Scanner
from updater.workspace.context import Context

# About this much can be read in the time that a process takes to start.
_START_BYTES = 25_000_000


class Job(msgspec.Struct):
    due: list[tuple[Entry, int]]  # each with the bytes already done
    mode: Mode

    def sizes(self) -> list[int]:
        return [max(0, entry.transcript.size - start) for entry, start in self.due]


class _Helper(NamedTuple):
    process: subprocess.Popen[bytes]
    batches: IO[bytes]


def read(ctx: Context, members: Membership, job: Job, advance: Callable[[int], None]) -> Generator[Batch, None, None]:
    """The batches, in the order of the job. `advance` hears how many of its bytes are done."""
    # Another process cannot see the scratch store of a dry run.
    cut = _cut(job.sizes()) if _cores() > 1 and ctx.store.path == store_path() else len(job.due)
    ours, theirs = Job(job.due[:cut], job.mode), Job(job.due[cut:], job.mode)
    with ExitStack() as cleanup:
        helper = _start(ctx, theirs, cleanup) if theirs.due else None
        yield from _read_here(ctx, members, ours, advance)
        if helper and helper.process.wait() == 0:
            helper.batches.seek(0)
            yield from map(msgspec.json.Decoder(Batch).decode, helper.batches)
            advance(sum(job.sizes()))
        else:  # whatever stopped it will be reported from here
            offset = sum(ours.sizes())
            yield from _read_here(ctx, members, theirs, lambda done: advance(offset + done))


def _read_here(ctx: Context, members: Membership, job: Job, advance: Callable[[int], None]) -> Iterator[Batch]:
    readers, crediting = agents.readers(), Crediting(ctx)
    scanner, finished = Scanner(ctx, readers, members, job.mode, crediting.hear), 0
    for (entry, start), size in zip(job.due, job.sizes(), strict=True):
        for offset in scanner.read(entry, bool(start)):
            if scanner.batch.is_full:
                yield scanner.take()
            advance(finished + max(0, min(offset - start, size)))
        crediting.settle(readers[entry.agent], entry.transcript)
        advance(finished := finished + size)
    yield scanner.take()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _cut(sizes: list[int]) -> int:
    """How many transcripts to read here, so that the slower of the two processes finishes soonest."""
    ends = [0, *accumulate(sizes)]
    cut = min(range(len(ends)), key=lambda count: max(ends[count], _START_BYTES + ends[-1] - ends[count]))
    return cut if min(ends[cut], ends[-1] - ends[cut]) >= _START_BYTES else len(sizes)


def _start(ctx: Context, job: Job, cleanup: ExitStack) -> _Helper | None:
    """None if the system has no room for another process or its files."""
    try:
        with tempfile.TemporaryFile(dir=home_path()) as order:
            pickle.dump(job, order)
            order.seek(0)
            batches = cleanup.enter_context(tempfile.TemporaryFile(dir=home_path()))  # noqa: SIM115
            process = subprocess.Popen(
                module_argv(__name__),
                cwd=ctx.cwd,
                env=os.environ | {"LEARNMD_HOME": home_path()},
                stdin=order,
                stdout=batches,
                stderr=subprocess.DEVNULL,
            )
    except OSError:
        return None
    cleanup.enter_context(process)
    cleanup.callback(process.kill)
    return _Helper(process, batches)


def _help() -> None:
    ctx, job = Context.here(), pickle.load(sys.stdin.buffer)
    with closing(ctx.store):
        for batch in _read_here(ctx, Membership(ctx), job, lambda done: None):
            sys.stdout.buffer.write(msgspec.json.encode(batch) + b"\n")
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    _help()
