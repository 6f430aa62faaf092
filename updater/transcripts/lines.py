"""Decoding a stream of JSON lines in flat memory."""

import re
from collections.abc import Collection, Iterator
from typing import IO, Any, Generic, TypeVar

import msgspec

MAX_LINE_BYTES = 16 << 20  # a line with a few screenshots takes 5 MB
BROKEN, OVERSIZED = "broken line", f"line over {MAX_LINE_BYTES >> 20} MB"

# An escaped backslash, a surrogate pair, or a lone surrogate.
_ESCAPE = re.compile(rb"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f]\w\w))", re.I)

Row = TypeVar("Row")
# A tool's arguments in a row: a struct of the few that a scan needs, so that edits are not decoded, or `Whole`.
Given = TypeVar("Given")
Whole = dict[str, Any]


class _Kind(msgspec.Struct):
    type: str | None = None


class LineDecoder(Generic[Row]):
    def __init__(self, row: type[Row], kinds: Collection[str | None]) -> None:
        """`row` declares only the fields in use. A record that does not fit it is broken if its type is in `kinds`."""
        self.decoder = msgspec.json.Decoder(row)
        self.kinds = kinds

    def blocks(self, stream: IO[bytes], size: int) -> Iterator[tuple[list[Row], list[str], int]]:
        """For about every `size` bytes: the rows, what was skipped, and the exact number of bytes used up."""
        while block := stream.read(size):
            if block.endswith(b"\n"):
                yield *self._decode(block), len(block)
                continue
            start = block.rfind(b"\n") + 1
            if start:
                yield *self._decode(memoryview(block)[:start]), start
            line = block[start:] + stream.readline(MAX_LINE_BYTES - (len(block) - start) + 1)
            length = len(line)
            if length > MAX_LINE_BYTES:
                while not line.endswith(b"\n") and (line := stream.readline(size)):
                    length += len(line)
                rows, skipped = list[Row](), [OVERSIZED]
            else:
                rows, skipped = self._decode(line)
            if skipped and not line.endswith(b"\n"):  # still being written
                return
            del line
            yield rows, skipped, length
            del rows  # they hold on to their line, and the next may be as long

    def _decode(self, block: bytes | memoryview) -> tuple[list[Row], list[str]]:
        try:
            return self.decoder.decode_lines(block), []
        except (ValueError, RecursionError):
            pass
        rows, skipped = [], []
        for line in bytes(block).splitlines():
            try:
                rows += self._decode_line(line)
            except (ValueError, RecursionError):
                skipped.append(BROKEN)
        return rows, skipped

    def _decode_line(self, line: bytes) -> list[Row]:
        if not line or line.isspace():
            return []
        try:
            return [self.decoder.decode(line)]
        except ValueError:
            line = _mended(line)
        return [self.decoder.decode(line)] if msgspec.json.decode(line, type=_Kind).type in self.kinds else []


def _mended(text: bytes) -> bytes:
    """Without what msgspec refuses: a byte-order mark, bad UTF-8, and the half of an emoji that JavaScript cut."""
    if not text.isascii():
        text = text.decode("utf-8-sig", errors="replace").encode()
    return _ESCAPE.sub(lambda escape: b"?" if escape[1] else escape[0], text)


def decode_whole(text: bytes | msgspec.Raw, shape: type[Row]) -> Row | None:
    """One JSON value; None if it is absent, unreadable or of another shape."""
    try:
        try:
            return msgspec.json.decode(text, type=shape)
        except ValueError:
            return msgspec.json.decode(_mended(bytes(text)), type=shape)
    except (ValueError, RecursionError):
        return None


def loose(raw: msgspec.Raw) -> object:
    """A field whose decoding was put off."""
    return decode_whole(raw, object)


def text_of(raw: msgspec.Raw) -> str:
    """The text of a content field: a string, or a list of parts that have `text`."""
    content = loose(raw)
    if isinstance(content, list):
        return "\n".join(str(part["text"]) for part in content if isinstance(part, dict) and part.get("text"))
    return content if isinstance(content, str) else ""
