"""Reading transcripts into the queue."""

from collections.abc import Callable, Mapping

from updater.core.context import Context
from updater.mining.excerpts import Excerpter, ReplyObserver
from updater.mining.queue import Excerpt, enqueue
from updater.mining.transcripts import index
from updater.mining.transcripts.index import Entry, Reading
from updater.mining.transcripts.membership import Membership, Place, folder_line
from updater.mining.transcripts.protocol import Reader, Scene

_WRITES_A_TRANSACTION = 500  # a few milliseconds, since hooks wait for the same database


class Scanner:
    """Gathers excerpts and cursors, and stores them together. Call `flush` at the end."""

    def __init__(
        self,
        ctx: Context,
        readers: Mapping[str, Reader],
        members: Membership,
        *,
        named: bool = False,
        again: bool = False,
        discard: bool = False,
        observe: ReplyObserver | None = None,
    ) -> None:
        """Named transcripts bypass the index. `again` queues what was mined before; `discard` only moves cursors."""
        self.ctx, self.readers, self.members = ctx, readers, members
        self.named, self.again, self.discard, self.observe = named, again, discard, observe
        self.transcripts = self.queued = self.broken_lines = 0
        self.warnings: list[str] = []
        self._excerpts: list[Excerpt] = []
        self._served: list[tuple[str, str]] = []
        self._readings: dict[str, tuple[str, Reading]] = {}

    def read(self, entry: Entry, resume: bool, advance: Callable[[int], None]) -> None:
        """Read one transcript, telling `advance` how many of its bytes are done."""
        agent, transcript, folders = entry
        name = transcript.name
        reading = index.reading_of(self.ctx.store, self.ctx.workspace, name) if resume else Reading()
        passed_over = reading.passed_over

        def place_of(scene: Scene, home: str) -> Place | None:
            nonlocal folders, passed_over
            folders = index.with_folder(folders, scene.cwd, scene.origin)
            if self._admits(scene, home):
                return self.members.place(scene.cwd, home)
            passed_over = index.with_folder(passed_over, scene.cwd, scene.origin)
            return None

        excerpter = None
        try:
            for page in self.readers[agent].read(transcript, reading.cursor):
                if page.fresh:
                    passed_over = ""
                if page.fresh or excerpter is None:
                    notes = b"" if page.fresh else reading.notes
                    excerpter = Excerpter(agent, transcript, notes, place_of, self.named, self.observe)
                excerpter.follow(page.events)
                reading = Reading(
                    done=page.done,
                    broken=excerpter.notes.broken,
                    recognised=excerpter.notes.recognised,
                    passed_over=passed_over,
                    cursor=page.cursor,
                    notes=excerpter.saved_notes(),
                )
                self._gather(excerpter, folders, reading)
                advance(page.done)
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                self.warnings.append(index.unreadable(name, error))
            return
        self.transcripts += 1
        self._readings[name] = folders, reading._replace(stamp=transcript.stamp)
        if excerpter:
            self._report(excerpter, bool(passed_over))

    def flush(self) -> None:
        store, workspace = self.ctx.store, self.ctx.workspace
        if not (self._excerpts or self._readings):
            return
        with store.transaction():
            if not self.discard:
                self.queued += enqueue(store, workspace, self._excerpts, self.again)
            store.run_many(
                "UPDATE excerpts SET provider = ? WHERE workspace = ? AND id = ? AND provider = ''",
                ((provider, workspace, excerpt) for provider, excerpt in self._served),
            )
            if self.named:
                store.run_many(
                    "UPDATE excerpts SET named = 1 WHERE workspace = ? AND id = ? AND NOT named",
                    ((workspace, excerpt.id) for excerpt in self._excerpts),
                )
            else:
                for name, (folders, reading) in self._readings.items():
                    index.save(store, workspace, name, folders, reading)
        self._excerpts, self._served, self._readings = [], [], {}

    def _admits(self, scene: Scene, home: str) -> bool:
        if self.named:
            return not self.members.excludes(folder_line(scene.cwd, scene.origin))
        return self.members.holds(scene.cwd, scene.origin, home)

    def _gather(self, excerpter: Excerpter, folders: str, reading: Reading) -> None:
        self._excerpts += excerpter.excerpts
        self._served += excerpter.served
        excerpter.excerpts, excerpter.served = [], []
        self._readings[excerpter.transcript.name] = folders, reading
        if len(self._excerpts) + len(self._readings) >= _WRITES_A_TRANSACTION:
            self.flush()

    def _report(self, excerpter: Excerpter, passed_over: bool) -> None:
        name = excerpter.transcript.name
        if excerpter.skipped:
            self.broken_lines += sum(excerpter.skipped.values())
            skipped = ", ".join(f"{what} ({count})" for what, count in excerpter.skipped.items())
            self.warnings.append(f"Skipped in {name}: {skipped}; the rest was read.")
        if not excerpter.notes.recognised and excerpter.transcript.size >= index.SIZEABLE_BYTES:
            self.warnings.append(index.unrecognised(name))
        if self.named and passed_over:
            self.warnings.append(f"Left out what {name} recorded in an excluded folder; change `exclude` to read it.")
