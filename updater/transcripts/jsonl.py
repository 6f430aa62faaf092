"""The reader for agents that append JSON lines to one file a session."""

import contextlib
import io
import os
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import IO, Any

import msgspec

from updater.transcripts.lines import MAX_LINE_BYTES, LineDecoder
from updater.transcripts.protocol import Event, Page, Scene, Skipped, Transcript

_SUFFIXES = (".jsonl", ".jsonl.zst")
_BLOCK_BYTES = 256 << 10
_PAGE_BYTES = 2 << 20
_GLANCE_BYTES = 4 << 10
_TAIL_BYTES = 64 << 10
_WITNESS_BYTES = 4 << 10


class Parser(msgspec.Struct):
    """Turns an agent's rows into events. Its fields are kept in the cursor, so they hold nothing that was said."""

    scene: Scene = Scene()
    uses: bool = False  # as `read` was asked

    def events(self, rows: list[Any], transcript: Transcript) -> Iterator[Event]:
        raise NotImplementedError

    def move(self, **changes: str | bool) -> Scene:
        self.scene = msgspec.structs.replace(self.scene, **changes)
        return self.scene


class _Cursor(msgspec.Struct, array_like=True):
    offset: int
    witness: int
    parser: msgspec.Raw


class JsonlReader:
    def __init__(
        self,
        parser: type[Parser],
        row: type,
        kinds: Collection[str | None],
        roots: Callable[[], Iterable[str]] = list,
        depth: int = 0,
        whole_row: type | None = None,
    ) -> None:
        """See LineDecoder for `row` and `kinds`. Transcripts lie at most `depth` folders below one of `roots()`,
        unless a subclass has its own `find`. `whole_row` has all of a tool's arguments, which only uses need."""
        self.roots, self.depth, self.parser = roots, depth, parser
        self.lines: LineDecoder[Any] = LineDecoder(row, kinds)
        self.whole_row = whole_row or row

    def find(self, checkouts: Sequence[str]) -> Iterator[Transcript]:
        for root in dict.fromkeys(map(os.path.realpath, self.roots())):
            yield from walk(root, self.depth)

    def claim(self, path: str) -> list[Transcript]:
        transcript = Transcript.of_file(path, os.stat(path))
        with _open(path) as stream:
            return [transcript] if any(self._glance(stream, transcript)) else []

    def scenes(self, transcript: Transcript) -> Iterator[Scene]:
        """The first folder, then those at the end of the file."""
        with _open(transcript.path) as stream:
            for event in self._glance(stream, transcript):
                if isinstance(event, Scene) and event.cwd:
                    yield event
                    break
            else:
                return
            if not _is_compressed(transcript.path):
                stream.seek(max(0, transcript.size - _TAIL_BYTES))
                if stream.tell():
                    stream.readline(_TAIL_BYTES)
                yield from (e for e in self._glance(stream, transcript, _TAIL_BYTES) if isinstance(e, Scene) and e.cwd)

    def read(self, transcript: Transcript, cursor: bytes, uses: bool = False) -> Iterator[Page]:
        compressed = _is_compressed(transcript.path)  # it no longer grows, so it is read whole
        with _open(transcript.path) as stream:
            offset, parser = 0, self.parser()
            if cursor and not compressed:
                saved = msgspec.msgpack.decode(cursor, type=_Cursor)
                if saved.witness == _witness(stream, saved.offset):
                    offset, parser = saved.offset, msgspec.msgpack.decode(saved.parser, type=self.parser)
                stream.seek(offset)
            start, fresh, parser.uses = offset, not offset, uses
            events: list[Event] = []

            def page() -> Page:
                if compressed:
                    return Page(events, b"", min(offset, transcript.size), fresh)
                after = _Cursor(offset, _witness(stream, offset), msgspec.Raw(msgspec.msgpack.encode(parser)))
                return Page(events, msgspec.msgpack.encode(after), offset, fresh)

            lines = LineDecoder(self.whole_row, self.lines.kinds) if uses else self.lines
            for rows, skipped, length in lines.blocks(stream, _BLOCK_BYTES):
                events += parser.events(rows, transcript)
                events += map(Skipped, skipped)
                del rows  # before the next are read, as one may take megabytes
                offset += length
                if offset - start >= _PAGE_BYTES:
                    yield page()
                    events, start, fresh = [], offset, False
            yield page()

    def _glance(self, stream: IO[bytes], transcript: Transcript, size: int = _GLANCE_BYTES) -> Iterator[Event]:
        parser, seen = self.parser(), 0
        for rows, _, length in self.lines.blocks(stream, size):
            yield from parser.events(rows, transcript)
            if (seen := seen + length) > MAX_LINE_BYTES:
                return


def walk(folder: str, depth: int, suffixes: tuple[str, ...] = _SUFFIXES) -> Iterator[Transcript]:
    """The files with these suffixes at most `depth` folders down. A folder that cannot be listed is given as if it
    were one, so that reading it reports why."""
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError:
        yield Transcript(folder, "unlisted", 0, 0)
        return
    for entry in entries:
        try:
            if entry.name.endswith(suffixes):
                if entry.is_file():
                    yield Transcript.of_file(entry.path, entry.stat())
            elif depth and entry.is_dir():
                yield from walk(entry.path, depth - 1, suffixes)
        except OSError:  # deleted since the listing
            continue


def _is_compressed(path: str) -> bool:
    return path.endswith(".zst")


@contextlib.contextmanager
def _open(path: str) -> Iterator[IO[bytes]]:
    with open(path, "rb") as file:
        if not _is_compressed(path):
            yield file
            return
        import zstandard

        try:
            stream: Any = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            yield io.BufferedReader(stream)
        except zstandard.ZstdError as error:
            raise OSError(str(error)) from None


def _witness(stream: IO[bytes], offset: int) -> int:
    """A checksum of both ends of what was read, which a rewritten file does not match."""
    position, length = stream.tell(), min(offset, _WITNESS_BYTES)
    stream.seek(0)
    head = stream.read(length)
    stream.seek(offset - length)
    checksum = zlib.crc32(head + stream.read(length))
    stream.seek(position)
    return checksum
