"""The parts of a guide that another program writes, and would write over."""

import re
from collections.abc import Iterator

from updater.agents_md.markdown import Block

# A line that may mark a block: a comment in HTML, as a link definition or in a shell's style, or a custom tag.
_MARKER = re.compile(
    r"""\s* (?: <!-- (.*?) (?:-->)? | \[[^\]]*\]: \s* (?:\#|<>) \s* [("] (.*) [)"]
              | \# \s* ((?:>>>|<<<|BEGIN\b|END\b).*) | < (/?[a-z]+(?:-[a-z]+)+) > ) \s*""",
    re.X,
)
_OPENS = re.compile(r"(?<![a-z])(?:begin|start)(?![a-z])|>>>|\[\[\[(?!end)")
_CLOSES = re.compile(r"^[\W_]*(?:end|stop)(?![a-z])|(?<![a-z])(?:end|stop)[\W_]*$|:end\b|<<<|^\s*/")
# These mark text for people, for a formatter or for us, and nothing regenerates it.
_NO_OWNER = re.compile(r"learnmd|manual|prettier-ignore|dprint-ignore")
# It has to be said of this file, since guides also tell of other generated files.
_SAID_OF_FILE = r"""\bthis\s(?:file|document)\s(?:is|was|has\sbeen)\s(?:auto(?:matically)?[-\s]?)?generated
    | \b(?:do\snot|don't)\s(?:edit|modify)\sthis\s(?:file|document)\b(?!\s(?:unless|without))
    | \b(?:changes|edits)\s(?:here\s|to\sthis\sfile\s)?(?:will\sbe|are)\s(?:overwritten|lost)"""
_OPENS_NOTICE = r"""^\W*(?:(?:warning|note|important)\W+)?
    (?: auto(?:matically)?[-\s]?generated\s(?:by|from|file\b) | (?:code\s)?generated\s(?:by|from)\b )"""
_IN_COMMENT = (
    r"@generated|^\W*(?:auto-?)?generated\W*$|\bdo\snot\sedit\b(?:\s(?:manually|directly|by\shand)|\W*$|[.!;,])"
)
_HEADER_LINES, _LONGEST_MARKER, _MOST_UNCLOSED = 12, 500, 100


def marked_lines(lines: list[str], blocks: list[Block]) -> frozenset[int]:
    """From each opening marker to its closing one, 0-based."""
    marked: set[int] = set()
    unclosed: list[tuple[int, str]] = []
    for at, marker in _markers(lines, blocks):
        if not (opener := _CLOSES.search(marker) and _opener(unclosed, marker)):
            unclosed = [*unclosed[-_MOST_UNCLOSED:], (at, marker)]
        else:
            del unclosed[unclosed.index(opener) :]
            if not _NO_OWNER.search(opener[1]):
                marked.update(range(opener[0], at + 1))
    return frozenset(marked)


def generated_line(lines: list[str], blocks: list[Block], marked: frozenset[int]) -> int:
    """The 1-based line of the header which says that a program writes the whole file, or 0."""
    header = [at for at in range(min(_HEADER_LINES, len(lines))) if at not in marked and "learnmd" not in lines[at]]
    for at in header:
        block = next((block for block in blocks if block.start <= at < block.end), None)
        if block is None:
            signs = r"^generated:\s*true"  # in the front matter
        elif block.type == "html_block" and "<!--" in block.content:
            signs = f"{_SAID_OF_FILE}|{_OPENS_NOTICE}|{_IN_COMMENT}"
        elif block.type == "blockquote" or (block.type == "paragraph" and at == block.start):
            signs = f"{_SAID_OF_FILE}|{_OPENS_NOTICE}"
        else:
            signs = _SAID_OF_FILE
        if not (block and (block.is_list or block.type == "fence")) and re.search(signs, lines[at].lower(), re.X):
            return at + 1
    return 0


def _markers(lines: list[str], blocks: list[Block]) -> Iterator[tuple[int, str]]:
    examples = {at for block in blocks if block.type == "fence" for at in range(block.start, block.end)}
    for at, line in enumerate(lines):
        if at not in examples and len(line) < _LONGEST_MARKER and (found := _MARKER.fullmatch(line)):
            yield at, "".join(filter(None, found.groups())).lower()


def _opener(unclosed: list[tuple[int, str]], closer: str) -> tuple[int, str] | None:
    """The last marker that has all the words of the closer's name; failing that, the last that opens its like."""
    name = _words(_CLOSES.sub(" ", closer))
    named = (each for each in reversed(unclosed) if name and name <= _words(each[1]))
    opening = (each for each in reversed(unclosed) if _OPENS.search(each[1]) and (not name or name & _words(each[1])))
    return next(named, None) or next(opening, None)


def _words(marker: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", marker))
