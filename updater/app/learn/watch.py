"""Driving the cadence from transcripts, for sessions that have no hooks."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from filelock import FileLock, Timeout
from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from updater import agents
from updater.app.curate.opening import open_context
from updater.app.learn import hook_journal, worker
from updater.app.learn.moving_over import move_over
from updater.app.learn.scan import discover
from updater.errors import LearnmdError
from updater.language.prompts import is_machine_written
from updater.store.home import ensure_home, inode, is_within
from updater.transcripts.index import Entry
from updater.transcripts.membership import Membership
from updater.transcripts.protocol import Reply, Scene, Turn
from updater.transcripts.walk import Walk
from updater.units import DAY
from updater.workspace import autolearn, cadence
from updater.workspace.context import Context

# Seconds between looks: at least, while files keep changing; and at most, for what no file event tells, such as
# the end of the cadence's wait or a file system that sends none.
_PAUSE, _LONGEST_PAUSE = 1.0, 15.0
# Transcripts changed within this time are read at the start, to tell their turns from new ones.
_RECENT = DAY


@dataclass
class _Tail:
    stamp: str = ""
    cursor: bytes = b""
    session: str = ""
    scripted: bool = False
    unanswered: bool = False


class TurnCounter:
    """Counts the human turns that are answered from now on, in sessions that no hook reports."""

    def __init__(self, ctx: Context) -> None:
        self.readers = agents.readers()
        self.folders: set[str] = set()
        self._horizon = time.time() - _RECENT
        self._tails: dict[str, _Tail] = {}
        self._seen: set[tuple[str, str]] = set()
        self.new_turns(ctx)

    def new_turns(self, ctx: Context) -> int:
        entries = discover(ctx, Membership(ctx), [])
        recent = [entry for entry in entries if entry.transcript.mtime >= self._horizon]
        self.folders = {os.path.dirname(entry.transcript.path) for entry in recent}
        return sum(self._read(ctx, entry) for entry in recent)

    def _read(self, ctx: Context, entry: Entry) -> int:
        tail, turns = self._tails.setdefault(entry.transcript.name, _Tail()), 0
        if tail.stamp == entry.transcript.stamp:
            return 0
        walk = Walk(self.readers[entry.agent], entry.transcript, tail.cursor)
        for scene, event in walk.events():
            tail.session = scene.session or tail.session
            if isinstance(event, Scene):
                tail.scripted = event.scripted
            elif isinstance(event, Reply):
                turns += tail.unanswered
                tail.unanswered = False
            elif isinstance(event, Turn) and event.text and (entry.agent, event.id) not in self._seen:
                self._seen.add((entry.agent, event.id))
                counts = ctx.settings.unattended if tail.scripted else not is_machine_written(event.text)
                tail.unanswered = counts and not 0 < event.at < self._horizon
        tail.cursor = walk.cursor
        if not walk.error:  # which the next scan reports
            tail.stamp = entry.transcript.stamp
        return 0 if ctx.store.value("SELECT 1 FROM sessions WHERE id = ?", tail.session) else turns


class _Bell(FileSystemEventHandler):
    """Rings when a file is written in the folders that it follows."""

    def __init__(self) -> None:
        self.rung = threading.Event()
        self.observer = Observer()
        self._watches: dict[tuple[str, str], ObservedWatch | None] = {}

    def on_any_event(self, event: FileSystemEvent) -> None:
        if event.event_type in ("created", "modified", "moved"):  # our own reading sends the other kinds
            self.rung.set()

    def follow(self, folders: set[str]) -> None:
        """Those that exist by now. One that was deleted and made again needs a new watch, so the inode counts."""
        tops = (each for each in folders if not any(is_within(each, other) for other in folders - {each}))
        wanted = {(folder, inode(folder)) for folder in tops if os.path.isdir(folder)}
        for key in self._watches.keys() - wanted:
            if old := self._watches.pop(key):
                self.observer.unschedule(old)
        for key in wanted - self._watches.keys():
            try:
                self._watches[key] = self.observer.schedule(self, key[0], recursive=True)
            except OSError:  # the system is out of watches; the timed look still finds the changes
                self._watches[key] = None
            self.rung.set()


def watch(ctx: Context, tell: Callable[[str], None], stop: threading.Event) -> None:
    """Count turns and learn when due, until `stop` is set."""
    if autolearn.is_excluded(ctx):
        raise LearnmdError("The `exclude` setting covers this folder; remove it there to watch it.")
    try:
        with FileLock(os.path.join(ensure_home("locks"), f"{ctx.workspace}.watch"), timeout=0):
            _watch(ctx, tell, stop)
    except Timeout:
        raise LearnmdError("Another `learnmd watch` is running in this workspace; stop it first.") from None


def _watch(ctx: Context, tell: Callable[[str], None], stop: threading.Event) -> None:
    for warning in move_over(ctx):
        tell(warning)
    counter, bell, looked = TurnCounter(ctx), _Bell(), 0.0
    roots = {os.path.realpath(root) for reader in counter.readers.values() for root in reader.roots()}
    off = "" if autolearn.is_on(ctx) else " Automatic learning is off here, so turns are only counted."
    tell(f"Watching the transcripts of {ctx.checkout.root}. Press Ctrl+C to stop.{off}")
    bell.observer.start()
    try:
        while not stop.wait(_PAUSE):
            bell.follow(roots | counter.folders)
            if bell.rung.is_set() or time.monotonic() - looked > _LONGEST_PAUSE:
                bell.rung.clear()
                looked = time.monotonic()
                try:
                    _look(open_context(ctx.store, ctx.cwd), counter, tell)  # afresh, since settings may have changed
                except (LearnmdError, sqlite3.OperationalError) as error:
                    tell(str(error))
    finally:
        bell.observer.stop()
        bell.observer.join()


def _look(ctx: Context, counter: TurnCounter, tell: Callable[[str], None]) -> None:
    hook_journal.take_in(ctx.store)  # to know which sessions are left to their hooks
    if turns := counter.new_turns(ctx):
        cadence.count_turns(ctx, turns)
        now = cadence.of(ctx)
        tell(f"Turns since the last run: {now.turns} (a run needs {now.min_turns}).")
    if news := worker.run_if_due(ctx):
        tell(news)
