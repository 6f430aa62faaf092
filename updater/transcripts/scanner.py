"""Reading transcripts into batches for the queue."""

from collections.abc import Iterator, Mapping

import msgspec

from updater.transcripts import index, withdrawals
from updater.transcripts.excerpts import Excerpter, ReplyObserver
from updater.transcripts.index import Entry, Reading
from updater.transcripts.membership import Membership, Place, folder_line
from updater.transcripts.off_limits import OffLimits
from updater.transcripts.protocol import Reader, Scene
from updater.transcripts.queue import Excerpt, enqueue, mark_named, name_providers
from updater.transcripts.walk import Walk
from updater.workspace.context import Context

_WRITES_A_TRANSACTION = 500  # a few milliseconds, since hooks wait for the same database


class Mode(msgspec.Struct, frozen=True):
    named: bool = False  # named transcripts bypass the index
    again: bool = False  # queue what was mined before too
    discard: bool = False  # only move the cursors


class Batch(msgspec.Struct):
    """Excerpts and the cursors that follow them, which are stored together, and what there is to report."""

    excerpts: list[Excerpt] = []
    served: list[tuple[str, str]] = []  # provider, excerpt id
    readings: dict[str, tuple[str, Reading]] = {}  # by transcript, with its folders
    transcripts: int = 0  # read to their end
    broken_lines: int = 0
    warnings: list[str] = []

    @property
    def is_full(self) -> bool:
        return len(self.excerpts) + len(self.readings) >= _WRITES_A_TRANSACTION

    def save(self, ctx: Context, mode: Mode) -> int:
        """Returns how many excerpts were queued."""
        store, workspace = ctx.store, ctx.workspace
        if not (self.excerpts or self.readings):
            return 0
        with store.transaction():
            queued = 0 if mode.discard else enqueue(store, workspace, self.excerpts, mode.again)
            returned = 0 if mode.discard else withdrawals.bring_back(store, workspace, self.excerpts)
            name_providers(store, workspace, self.served)
            if mode.named:
                mark_named(store, workspace, self.excerpts)
            else:
                for name, (folders, reading) in self.readings.items():
                    index.save(store, workspace, name, folders, reading)
        return queued if mode.again else queued + returned


class Scanner:
    """Gathers a batch from transcripts. It stores nothing."""

    def __init__(
        self, ctx: Context, readers: Mapping[str, Reader], members: Membership, mode: Mode, observe: ReplyObserver
    ) -> None:
        self.ctx, self.readers, self.members, self.named, self.observe = ctx, readers, members, mode.named, observe
        self.batch, self.off_limits = Batch(), OffLimits.of(ctx)

    def take(self) -> Batch:
        batch, self.batch = self.batch, Batch()
        return batch

    def read(self, entry: Entry, resume: bool) -> Iterator[int]:
        """Read one transcript. It yields how many of its bytes are done, and the batch may be taken then."""
        agent, transcript, folders = entry
        name = transcript.name
        reading = index.reading_of(self.ctx.store, self.ctx.workspace, name) if resume else Reading()
        passed_over = reading.passed_over

        def place_of(scene: Scene, home: str) -> Place | None:
            nonlocal folders, passed_over
            folders = index.with_folder(folders, scene.cwd, scene.origin)
            if self._admits(name, scene, home):
                return self.members.place(name, scene.cwd, home)
            passed_over = index.with_folder(passed_over, scene.cwd, scene.origin)
            return None

        walk, excerpter = Walk(self.readers[agent], transcript, reading.cursor), None
        for page in walk.pages():
            if page.fresh:
                passed_over = ""
            if page.fresh or excerpter is None:
                notes = b"" if page.fresh else reading.notes
                unattended = self.ctx.settings.unattended
                excerpter = Excerpter(
                    agent, transcript, notes, place_of, self.named, self.observe, unattended, self.off_limits
                )
            excerpter.follow(page.events)
            reading = Reading(
                done=page.done,
                broken=excerpter.notes.broken,
                recognised=excerpter.notes.recognised,
                passed_over=passed_over,
                cursor=page.cursor,
                notes=excerpter.saved_notes(),
            )
            self.batch.excerpts += excerpter.excerpts
            self.batch.served += excerpter.served
            self.batch.readings[name] = folders, reading
            excerpter.excerpts, excerpter.served = [], []
            yield page.done
        if walk.error:
            if not isinstance(walk.error, FileNotFoundError):
                self.batch.warnings.append(index.unreadable(name, walk.error))
            return
        self.batch.transcripts += 1
        self.batch.readings[name] = folders, reading._replace(stamp=transcript.stamp)
        if excerpter:
            self._report(excerpter, bool(passed_over))

    def _admits(self, name: str, scene: Scene, home: str) -> bool:
        if self.named:
            return not self.members.excludes(folder_line(scene.cwd, scene.origin))
        return self.members.holds(name, scene.cwd, scene.origin, home)

    def _report(self, excerpter: Excerpter, passed_over: bool) -> None:
        name = excerpter.transcript.name
        if excerpter.skipped:
            self.batch.broken_lines += sum(excerpter.skipped.values())
            skipped = ", ".join(f"{what} ({count})" for what, count in excerpter.skipped.items())
            self.batch.warnings.append(f"Skipped in {name}: {skipped}; the rest was read.")
        if not excerpter.notes.recognised and excerpter.transcript.size >= index.SIZEABLE_BYTES:
            self.batch.warnings.append(index.unrecognised(name))
        if self.named and passed_over:
            self.batch.warnings.append(
                f"Left out what {name} recorded in an excluded folder; change `exclude` to read it."
            )
