"""The parts of a guide that another program writes, and would write over."""

import re
from collections.abc import Iterator

from updater.agents_md.markdown import Block

# A comment on a line of its own: in HTML, as a link definition, or in the style of a shell's start-up file.
_COMMENT = re.compile(r"\s*(?:<!--(.*)-->|\[[^\]]*\]: *(?:#|<>) *[(\"](.*)[)\"]|# *((?:>>>|<<<).*))\s*")
_OPENS = re.compile(r"(?<![a-z])(?:begin|start)(?![a-z])|>>>")
_CLOSES = re.compile(r"(?<![a-z])(?:end|stop|finish)(?![a-z])|<<<|^\s*/")
# These mark text for a formatter or for us, and nothing regenerates it.
_NO_OWNER = re.compile(r"learnmd|prettier-ignore|dprint-ignore")
_GENERATED = r"(?:auto-?)?generated|do not (?:edit|modify)|don't edit|managed by|will be overwritten"
# Outside a comment it has to be said of the file, since guides also tell of other generated files.
_FILE_IS_GENERATED = re.compile(
    r"""^\W*(?:(?:warning|note|important)\W+)?
         (?: (?:auto(?:matically)?[-\s]?)?generated (?:\s+file)? \W* (?:$|by\b|from\b|do\snot|true$)
           | do\snot\s(?:edit|modify) (?:\sthis\sfile|\s(?:manually|directly|by\shand)|\s*$|\W+\s) )
      | \bthis\s(?:file|document)\s(?:is|was|has\sbeen|will\sbe)\s(?:[\w-]+\s)?[\w-]*(?:generated|overwritten)""",
    re.X,
)
_HEADER_LINES = 12


def marked_lines(lines: list[str], blocks: list[Block]) -> frozenset[int]:
    """From each opening marker to its closing one, 0-based."""
    marked: set[int] = set()
    unclosed: list[tuple[int, str]] = []
    for at, comment in _comments(lines, blocks):
        if not _CLOSES.search(comment) or (_OPENS.search(comment) and not _opener(unclosed, comment)):
            unclosed.append((at, comment))
        elif opener := _opener(unclosed, comment):
            del unclosed[unclosed.index(opener) :]
            if not _NO_OWNER.search(opener[1]):
                marked.update(range(opener[0], at + 1))
    return frozenset(marked)


def is_generated(lines: list[str], blocks: list[Block], marked: frozenset[int]) -> bool:
    """Whether its header says that a program writes the whole file."""
    listed = {at for block in blocks if block.is_list or block.type == "fence" for at in range(block.start, block.end)}
    remarks = [block for block in blocks if block.type == "html_block" and block.start < _HEADER_LINES]
    commented = {at for block in remarks if "<!--" in block.content for at in range(block.start, block.end)}
    for at in {*range(min(_HEADER_LINES, len(lines))), *commented} - listed - marked:
        line = lines[at].strip().lower()
        if "learnmd" not in line and re.search(_GENERATED if at in commented else _FILE_IS_GENERATED, line):
            return True
    return False


def _comments(lines: list[str], blocks: list[Block]) -> Iterator[tuple[int, str]]:
    examples = {at for block in blocks if block.type == "fence" for at in range(block.start, block.end)}
    for at, line in enumerate(lines):
        if at not in examples and (found := _COMMENT.fullmatch(line)):
            yield at, "".join(filter(None, found.groups())).lower()


def _opener(unclosed: list[tuple[int, str]], closer: str) -> tuple[int, str] | None:
    """The last comment that has all the words of the closer's name; failing that, the last that opens anything."""
    name = set(re.findall(r"[^\W_]+", _CLOSES.sub(" ", closer)))
    named = (each for each in reversed(unclosed) if name and name <= set(re.findall(r"[^\W_]+", each[1])))
    opening = (each for each in reversed(unclosed) if _OPENS.search(each[1]) and not _OPENS.search(closer))
    return next(named, None) or next(opening, None)
