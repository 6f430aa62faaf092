"""Cursor's transcripts: no header, ids, cwd or tool results, and the file is rewritten at every prompt."""

import os
import re
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any, Generic

import msgspec
from msgspec import Struct

from updater.agents.cursor import home, roots
from updater.agents.cursor.projects import possible_folders, trusted_folder
from updater.agents.cursor.tools import TOOLS
from updater.agents.tool_calls import Tools
from updater.transcripts.jsonl import JsonlReader, Parser, walk
from updater.transcripts.lines import Given, Whole
from updater.transcripts.own_reasons import is_send_back
from updater.transcripts.protocol import Event, Page, Reply, Touch, Transcript, Turn, Use, UseResult
from updater.transcripts.wrappers import outside_wrappers

_FOLDER = "agent-transcripts"
_OPENING, _CLOSING = "<user_query>", "</user_query>"
_MACHINE_OPENINGS = (
    *("Briefly inform the user about the task result", "Perform any necessary follow-up actions"),
    *("You are the forked subagent", "Execute the selected diff-tab"),
)
_PLAN, _COMMAND = "Implement the plan as specified", "--- Cursor Command:"
_EDITORS = ("Write", "StrReplace", "Edit", "Delete")
# Hooks are told of every edit as a `Write`, with other names for its arguments.
_RECORDED_EDITS = Tools(
    {"Write": "write", "StrReplace": "edit", "Edit": "edit", "ApplyPatch": "patch"},
    content=("contents", "content"),
    old=("old_string",),
    new=("new_string",),
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_TIMESTAMP = re.compile(
    r"<timestamp>\w+, (\w{3})\w* (\d\d?), (\d{4}),? (?:at )?(\d\d?):(\d\d)\s?([AP]M)?"
    r" \(UTC(?:([+-])(\d\d?):?(\d\d)?)?\)"
)
_TICK = 0.001  # orders the turns of one minute
_ROLE = re.compile(r"^(user|assistant):[ \t]*$", re.M)
_ASIDE = re.compile(r"\[(?:Thinking|Tool call|Tool result)\]")
_MAX_LEGACY_BYTES = 64 << 20  # such a file is read whole


class Input(Struct, gc=False):
    path: Any = None


class Block(Struct, Generic[Given], gc=False):
    text: str = ""
    name: str = ""
    input: Given | str | None = None


class Message(Struct, Generic[Given], gc=False):
    content: str | list[Block[Given]] = ""


class Row(Struct, Generic[Given], gc=False):
    role: str = ""
    message: Message[Given] | None = None


class CursorParser(Parser):
    latest: float = 0
    turn: int = 0  # a checksum of the latest, from which its calls are numbered
    calls: int = 0

    def events(self, rows: list[Row[Any]], transcript: Transcript) -> Iterator[Event]:
        for row in rows:
            if row.message is None or row.role not in ("user", "assistant"):
                continue
            if not self.scene.session:
                yield self.move(cwd=transcript.cwd, session=Path(transcript.path).stem)
            content = row.message.content
            blocks = [Block(content)] if isinstance(content, str) else content
            if row.role == "assistant":
                yield from self._assistant(blocks, transcript)
            elif Path(transcript.path).parent.name == "subagents":
                yield Turn()
            else:
                turn = self._turn("\n".join(block.text for block in blocks))
                if turn.text and (checksum := _checksum(turn)) != self.turn:
                    self.turn, self.calls = checksum, 0
                    if not self.scene.lineage:
                        yield self.move(lineage=str(checksum))
                yield turn

    def _turn(self, message: str) -> Turn:
        context, wrapped, rest = message.partition(_OPENING)
        query = (rest.rpartition(_CLOSING)[0] or rest) if wrapped else outside_wrappers(message)
        if is_send_back(query.strip()) or is_send_back(message.strip()):
            return Turn()
        query = query.partition(_COMMAND)[0].partition(_PLAN)[0].strip()
        if not query or query.startswith(_MACHINE_OPENINGS):
            return Turn()
        if minute := _time(context):
            self.latest = self.latest + _TICK if 0 <= self.latest - minute < 60 else minute
        # A fork copies the time; where there is none, only the session tells two turns apart.
        return Turn(f"{minute or self.scene.session} {query}", query, minute and self.latest)

    def _assistant(self, blocks: list[Block[Any]], transcript: Transcript) -> Iterator[Event]:
        for block in blocks:
            if text := block.text.replace("[REDACTED]", "").strip():
                yield Reply(text)
                continue
            if self.uses:
                yield from self._use(block, self.latest or transcript.mtime)
            given = msgspec.convert(block.input, Input) if type(block.input) is dict else block.input
            if type(given) is Input and isinstance(given.path, str) and block.name in ("Read", *_EDITORS):
                yield Touch(os.path.join(self.scene.cwd, given.path), block.name != "Read")

    def _use(self, block: Block[Any], at: float) -> Iterator[Event]:
        tools = _RECORDED_EDITS if block.name in _RECORDED_EDITS.uses else TOOLS
        given = {"patch": block.input} if isinstance(block.input, str) else block.input
        call = tools.call(block.name, given, self.scene.cwd)
        if block.name == "Task" or (call and not call.read):
            self.calls += 1
            # A fork goes on from the same turn with other calls.
            key = f"{self.turn or self.scene.session} {self.calls} {zlib.crc32(msgspec.json.encode(given))}"
            yield Use(key, call, at)
            yield UseResult(key, True)  # none is recorded


def _time(context: str) -> float:
    if not (found := _TIMESTAMP.search(context)):
        return 0
    month, day, year, clock, minute, half, sign, hours, minutes = found.groups("")
    hour = int(clock) % 12 + 12 * (half == "PM") if half else int(clock)
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    try:
        zone = timezone(-offset if sign == "-" else offset)
        return datetime(int(year), _MONTHS.index(month) + 1, int(day), hour, int(minute), tzinfo=zone).timestamp()
    except ValueError:
        return 0


def _checksum(turn: Turn) -> int:
    return zlib.crc32(turn.id.encode(errors="replace"))


def _legacy_rows(path: str) -> list[Row[Any]]:
    """Older versions write plain text, in blocks that open with `user:` or `assistant:`."""
    if not path.endswith(".txt") or os.path.getsize(path) > _MAX_LEGACY_BYTES:
        return []
    preamble, *blocks = _ROLE.split(Path(path).read_text("utf-8-sig", "replace"))
    return [
        Row(role, Message(text if role == "user" else _ASIDE.split(text, 1)[0]))
        for role, text in zip(blocks[::2], blocks[1::2], strict=True)
        if not preamble.strip()
    ]


class CursorReader(JsonlReader):
    def find(self, checkouts: Sequence[str]) -> Iterator[Transcript]:
        for folder in Path(os.path.realpath(home("projects"))).glob(f"*/{_FOLDER}"):
            cwds = possible_folders(folder.parent, checkouts)
            # Subagents' files lie deeper, and are never listed.
            for each in walk(str(folder), 1, (".jsonl", ".txt")):
                if cwd := roots.noted(Path(each.path).stem) or (min(cwds) if len(cwds) == 1 else ""):
                    yield each.recorded_in(cwd)

    def claim(self, path: str) -> list[Transcript]:
        if not (_legacy_rows(path) or super().claim(path)):
            return []
        cwd = next((trusted_folder(folder.parent) for folder in Path(path).parents if folder.name == _FOLDER), "")
        return [Transcript.of_file(path, os.stat(path)).recorded_in(roots.noted(Path(path).stem) or cwd)]

    def read(self, transcript: Transcript, cursor: bytes, uses: bool = False) -> Iterator[Page]:
        """No offset survives a rewrite, so the file is read whole, and the cursor lists the turns already given."""
        given = msgspec.msgpack.decode(cursor, type=set[int]) if cursor else set()
        pages = super().read(transcript, b"", uses)
        if rows := _legacy_rows(transcript.path):
            pages = iter([Page(list(CursorParser().events(rows, transcript)), b"", transcript.size, fresh=True)])
        for page in pages:
            events = [Turn() if type(e) is Turn and _checksum(e) in given else e for e in page.events]
            given.update(_checksum(event) for event in events if type(event) is Turn)
            yield Page(events, msgspec.msgpack.encode(given), page.done, page.fresh)


READER = CursorReader(CursorParser, Row[Input], {None}, whole_row=Row[Whole])  # messages have no type
