"""From a transcript's events to redacted excerpts."""

import functools
import os
import time
from collections.abc import Callable, Iterable
from typing import Literal

import msgspec

from updater.language.prompts import is_machine_written
from updater.safety.redaction import PLACEHOLDER, redact
from updater.store.home import is_within
from updater.transcripts import failed_commands
from updater.transcripts.human_text import has_private_block, human_words, redacted_end
from updater.transcripts.membership import Place, folder_line
from updater.transcripts.off_limits import OffLimits
from updater.transcripts.protocol import Call, CallResult, Event, Reply, Scene, Skipped, Touch, Transcript, Turn
from updater.transcripts.queue import Excerpt, recovery_text, short_hash

BEFORE_LENGTH = 200
PART_LENGTH = 4000  # a longer turn becomes several excerpts
MAX_PARTS = 12
MAX_MESSAGE_LENGTH = 1_000_000
_FILES = 5
_OPEN_CALLS = 16
_ERROR_LENGTH = 2000
_LONGEST_BARE_ANSWER = 100
_QUESTION_ENDS = ("?", "？", ":")
_RECOVERY_ATTEMPTS = 3  # commands after a failure that may still correct it
# A turn dated further ahead than this would outrank everything said until then.
_CLOCK_SLACK = 60
_RECOVERY_SECONDS = 600
_RECOVERIES_A_SESSION = 8

ReplyObserver = Callable[[Scene, str], None]


class Failure(msgspec.Struct, array_like=True):
    command: str
    error: str
    at: float
    attempts: int = 0


class Notes(msgspec.Struct, omit_defaults=True):
    """What one read of a transcript leaves for the next."""

    scene: Scene = Scene()
    home: str = ""  # the session's first cwd
    lineage: str = ""
    before: str = ""
    files: list[str] = []
    calls: dict[str, str] = {}
    failures: list[Failure] = []
    recoveries: int = 0
    unserved: list[str] = []  # excerpts made before the transcript named its provider
    recognised: bool = False
    prompted_by: Literal["", "program", "person"] = ""  # `person` once one has spoken
    broken: int = 0
    # Since the human last spoke, the assistant has seen something excluded or private, which it may repeat.
    withheld: bool = False


def without_context(saved: bytes) -> bytes:
    """Stored notes, with nothing left of what was said or run."""
    notes = msgspec.structs.replace(msgspec.msgpack.decode(saved, type=Notes), before="", calls={}, failures=[])
    return msgspec.msgpack.encode(notes)


def withholding(saved: bytes) -> bytes:
    """Stored notes, from which no context and no recovery will come until the human speaks again."""
    return msgspec.msgpack.encode(msgspec.structs.replace(msgspec.msgpack.decode(saved, type=Notes), withheld=True))


def redacted_again(saved: bytes) -> bytes:
    """Stored notes, without the secrets that an earlier version missed."""
    notes = msgspec.msgpack.decode(saved, type=Notes)
    said = {"before": redact(notes.before), "calls": {call: redact(text) for call, text in notes.calls.items()}}
    clean = msgspec.structs.replace(notes, failures=list(map(_redacted, notes.failures)), **said)
    return saved if clean == notes else msgspec.msgpack.encode(clean)


class Excerpter:
    """Follows one transcript. `place_of(scene, home)` is None where the turns are not this workspace's.

    What a script drives is passed over, unless the transcript was `named` or `unattended` sessions teach.
    """

    def __init__(
        self,
        agent: str,
        transcript: Transcript,
        notes: bytes,
        place_of: Callable[[Scene, str], Place | None],
        named: bool = False,
        observe: ReplyObserver | None = None,
        unattended: bool = False,
        off_limits: OffLimits | None = None,
    ) -> None:
        self.agent, self.transcript, self.named, self.off_limits = agent, transcript, named, off_limits
        self.place_of, self.observe, self.hears_scripts = place_of, observe, named or unattended
        self.notes = msgspec.msgpack.decode(notes, type=Notes) if notes else Notes()
        self.place = place_of(self.notes.scene, self.notes.home) if notes or named else None
        self.excerpts: list[Excerpt] = []
        self.served: list[tuple[str, str]] = []  # provider, excerpt id
        self.skipped: dict[str, int] = {}

    def follow(self, events: Iterable[Event]) -> None:
        notes, off_limits = self.notes, self.off_limits
        for event in events:
            if off_limits and not notes.withheld:
                notes.withheld = _reaches(off_limits, event, notes.scene.cwd)
            if type(event) is Scene:
                self._enter(event)
            elif type(event) is Skipped:
                self._skip(event.what)
            elif type(event) is Turn:
                self._turn(event)
            elif self.place is None:
                continue
            elif type(event) is Reply:
                notes.before = event.text if len(event.text) <= MAX_MESSAGE_LENGTH else ""
                if self.observe:
                    self.observe(notes.scene, notes.before)
            elif type(event) is Touch:
                notes.files = [*notes.files[-2 * _FILES :], event.path]
                if event.changed:  # what works after an edit may owe nothing to the command
                    notes.failures = []
            elif type(event) is Call:
                if len(event.command) <= failed_commands.MAX_COMMAND_LENGTH and not notes.withheld:
                    notes.calls[event.id] = event.command
                    if len(notes.calls) > _OPEN_CALLS:
                        del notes.calls[next(iter(notes.calls))]
            elif type(event) is CallResult:
                command = notes.calls.pop(event.id, "")
                if (notes.failures or not event.ok) and self._teaches and failed_commands.is_attempt(command):
                    self._outcome(command, event)

    def saved_notes(self) -> bytes:
        """The notes as they may be stored."""
        before = _last_words(self.notes.before)
        safe = msgspec.structs.replace(
            self.notes,
            before=before if not self.notes.withheld or before.endswith(_QUESTION_ENDS) else "",  # for `_as_answer`
            files=list(self._files()),
            calls={call: redact(command) for call, command in self.notes.calls.items()},
            failures=list(map(_redacted, self.notes.failures)),
        )
        return msgspec.msgpack.encode(safe)

    @property
    def _teaches(self) -> bool:
        return self.hears_scripts or not (self.notes.scene.scripted or self.notes.prompted_by == "program")

    def _skip(self, what: str) -> None:
        self.notes.broken += 1
        self.skipped[what] = self.skipped.get(what, 0) + 1

    def _enter(self, scene: Scene) -> None:
        notes = self.notes
        if scene.preamble != notes.scene.preamble:  # no turn is missing while none is due
            notes.recognised = scene.preamble
        notes.scene, notes.home = scene, notes.home or scene.cwd
        self.place = self.place_of(scene, notes.home)
        if self.place is None:
            notes.before, notes.files, notes.calls, notes.failures = "", [], {}, []
        if scene.provider:
            self.served += [(scene.provider, excerpt) for excerpt in notes.unserved]
            notes.unserved = []

    def _turn(self, turn: Turn) -> None:
        notes = self.notes
        notes.recognised = True
        if not turn.text:
            return
        notes.lineage = notes.lineage or short_hash(self.agent, notes.scene.lineage or turn.id)
        if notes.prompted_by != "person" and not notes.scene.scripted:
            notes.prompted_by = "program" if is_machine_written(turn.text) else "person"
        is_sensitive = has_private_block(turn.text) or bool(
            self.off_limits and self.off_limits.is_named_in(turn.text[:MAX_MESSAGE_LENGTH], notes.scene.cwd)
        )
        if self.place is None or (notes.scene.scripted and not self.hears_scripts) or self._was_excluded(turn.at):
            notes.withheld = notes.withheld or is_sensitive or bool(self.off_limits)
            return
        if len(turn.text) > MAX_MESSAGE_LENGTH:
            self._skip("overlong message")
        elif parts := _split(human_words(turn.text)):
            if len(parts) > MAX_PARTS:
                del parts[MAX_PARTS // 2 : -MAX_PARTS // 2]
                self._skip("middle of an overlong message")
            before = _last_words(notes.before)
            parts[0] = _as_answer(parts[0], before)
            for number, part in enumerate(parts):
                self._add("turn", f"{turn.id}/{number}", part, "" if number or notes.withheld else before, turn.at)
            if notes.withheld:
                notes.withheld, notes.calls, notes.failures = False, {}, []
        notes.before, notes.files, notes.withheld = "", [], notes.withheld or is_sensitive

    def _was_excluded(self, at: float) -> bool:
        return bool(self.off_limits and self.off_limits.covered_then(self.notes.scene.cwd, at or self.transcript.mtime))

    def _outcome(self, command: str, outcome: CallResult) -> None:
        notes = self.notes
        if notes.withheld or self._was_excluded(outcome.at):
            return
        notes.failures = [
            failure
            for failure in notes.failures
            if failure.attempts < _RECOVERY_ATTEMPTS
            and outcome.at - failure.at <= _RECOVERY_SECONDS
            and failure.command != command
        ]
        for failure in notes.failures:
            failure.attempts += 1
            if outcome.ok and failed_commands.corrects(failure.command, failure.error[-_ERROR_LENGTH:], command):
                failed, worked = _redacted(failure), redact(command)
                if notes.recoveries < _RECOVERIES_A_SESSION and failed.command != worked:
                    self._add("recovery", outcome.id, recovery_text(failed.command, worked), failed.error, outcome.at)
                    notes.recoveries += 1
                notes.failures = []
                return
        if not outcome.ok and len(outcome.error) <= MAX_MESSAGE_LENGTH:
            notes.failures.append(Failure(command, outcome.error, outcome.at))

    def _add(self, kind: Literal["turn", "recovery"], key: str, text: str, before: str, at: float) -> None:
        assert self.place
        notes = self.notes
        excerpt = Excerpt(
            id=short_hash(self.agent, key),
            kind=kind,
            text=text,
            before=before,
            at=min(max(at, 0) or self.transcript.mtime, time.time() + _CLOCK_SLACK),
            transcript=self.transcript.name,
            session=notes.lineage or short_hash(self.agent, notes.scene.session),
            agent=self.agent,
            provider=notes.scene.provider,
            folders=folder_line(notes.scene.cwd, notes.scene.origin),
            cwd=self.place.cwd,
            files=self._files(),
            named=self.named,
        )
        self.excerpts.append(excerpt)
        if not excerpt.provider and len(notes.unserved) < MAX_PARTS:
            notes.unserved.append(excerpt.id)

    def _files(self) -> tuple[str, ...]:
        """The last files touched inside the checkout, relative to its top."""
        if not self.place or not self.notes.files:
            return ()
        paths = (_within(self.place.root, path) for path in self.notes.files)
        return tuple(dict.fromkeys(filter(None, paths)))[-_FILES:]


def _reaches(off_limits: OffLimits, event: Event, cwd: str) -> bool:
    if type(event) is Scene:
        return off_limits.covers(event.cwd, event.origin)
    if type(event) is Touch:
        return off_limits.covers(os.path.join(cwd, event.path))
    if type(event) is Call:
        return off_limits.is_named_in(event.command[:MAX_MESSAGE_LENGTH], cwd)
    return type(event) is CallResult and off_limits.is_named_in(event.error[-_ERROR_LENGTH:], cwd)


@functools.lru_cache(maxsize=4096)
def _within(root: str, path: str) -> str:
    path = os.path.normpath(os.path.join(root, path))
    return redact(path[len(root) :].replace(os.sep, "/").lstrip("/")) if is_within(path, root) else ""


def _redacted(failure: Failure) -> Failure:
    error = failed_commands.gist(redacted_end(failure.error, _ERROR_LENGTH))[:BEFORE_LENGTH]
    return msgspec.structs.replace(failure, command=redact(failure.command), error=error)


def _last_words(reply: str) -> str:
    end = redacted_end(reply, BEFORE_LENGTH + 1) if reply else ""
    if len(end) > BEFORE_LENGTH:
        start = end.find(" ", 1, BEFORE_LENGTH // 4) + 1 or 2
        end = f"…{end[start:]}"
    return " ".join(end.split())


def _as_answer(text: str, before: str) -> str:
    """Only the question shows that a word or two is a password."""
    if len(text) > _LONGEST_BARE_ANSWER or text.count(" ") > 2 or not before.endswith(_QUESTION_ENDS):
        return text
    return redact(f"{before}\n{text}").partition("\n")[2] or PLACEHOLDER


def _split(text: str) -> list[str]:
    """Parts that end with a paragraph, or failing that with a line, a sentence or a word."""
    parts, start = [], 0
    while len(text) - start > PART_LENGTH:
        end = start + PART_LENGTH
        cuts = (text.rfind(mark, start + PART_LENGTH // 2, end) for mark in ("\n\n", "\n", ". ", "。", " "))
        end = next((cut + 1 for cut in cuts if cut >= 0), end)
        parts.append(text[start:end].strip())
        start = end
    return [*parts, text[start:].strip()] if text else []
