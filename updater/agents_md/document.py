"""What a guide holds: learned sections, their bullets, and the hand-written rest."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from updater.agents_md import foreign
from updater.agents_md.markdown import Block, is_placeholder, one_line, parse_blocks, split_lines, unescape
from updater.cards.model import Kind
from updater.errors import LearnmdError
from updater.workspace.checkout import AGENTS_MD

CAP = 12
HEADINGS: dict[Kind, str] = {"preference": "Learned User Preferences", "fact": "Learned Workspace Facts"}
# Agents cut instruction files at a small fraction of either.
MAX_BYTES = 1024 * 1024
MAX_LINES = 20_000

# Numbers, emoji and emphasis may come before the title, and anything after it.
_TITLE = re.compile(r"[\W\d_]*learned\s+(?:(?:user\s+)?(preferences)|(?:workspace\s+)?facts)(?![a-z])", re.I)
_CONFLICT_MARKER = re.compile(r"(?:<{7}|>{7})(?:\s|$)")
_COMMENT = re.compile(r"(`[^`]*`)|<!--.*?(?:-->|$)")
MARKER = re.compile(r" {0,3}(?:[-*+]|(\d{1,9})[.)])(?:[ \t]{1,4}(?=\S)|(?=\s|$))")


@dataclass(frozen=True)
class Bullet:
    """A top-level item of a learned section."""

    kind: Kind
    text: str  # its own Markdown on one line, without marker or children
    line: int  # 1-based
    nested: bool = False  # it has child lists or further blocks
    length: int = 1  # how many lines its own text takes
    file: str = AGENTS_MD


@dataclass
class Section:
    kind: Kind
    heading: Block
    blocks: list[Block] = field(default_factory=list)  # sub-headings included


@dataclass(frozen=True)
class Document:
    name: str
    data: bytes
    lines: list[str]  # with their endings, without the byte-order mark
    blocks: list[Block]
    outline: list[Section]  # a merge can leave two of one kind
    bullets: list[Bullet]
    statements: list[tuple[int, str]]  # each hand-written paragraph and list item, after its 1-based line
    conflict_line: int  # of the first merge-conflict marker, or 0
    marked: frozenset[int]  # the 0-based lines of other programs' blocks, whose text counts as hand-written

    @property
    def sections(self) -> set[Kind]:
        return {section.kind for section in self.outline}

    @property
    def prose(self) -> list[str]:
        return [text for _, text in self.statements]

    @property
    def hand_written(self) -> list[str]:
        return [text for _, text in self.entries]

    @property
    def entries(self) -> list[tuple[int, str]]:
        """The statements, with the sub-headings and code blocks that give them their sense; each after its line."""
        ours = {section.heading.start for section in self.outline}
        frames = [
            (block.start + 1, f"{'#' * block.rank} {one_line(block.content)}".strip())
            for block in _walk(self.blocks)
            if block.type == "fence" or (block.rank > 1 and block.start not in ours)
        ]
        return [entry for entry in sorted([*self.statements, *frames]) if entry[1]]

    @property
    def rules(self) -> dict[int, str]:
        """The statements by line, a list item below its lead-in: "Don't:" turns the sense of what follows."""
        said = dict(self.statements)
        for parent in [self.blocks, *(block.children for block in _walk(self.blocks))]:
            for lead, block in itertools.pairwise(parent):
                text = f"{'#' * lead.rank} {one_line(lead.content)}".strip()
                if block.is_list and (lead.rank > 1 or (lead.type == "paragraph" and not text.endswith("."))):
                    lines = (item.children[0].start + 1 for item in block.children if item.children)
                    said |= {line: f"{text}\n- {said[line]}" for line in lines if line in said}
        return said

    @property
    def generated_line(self) -> int:
        return foreign.generated_line(self.lines, self.blocks, self.marked)

    @property
    def conflicted(self) -> bool:
        return self.conflict_line > 0


def parse(data: bytes, name: str = AGENTS_MD) -> Document:
    """Read a file's bytes; a missing file is b""."""
    try:
        lines = _lines(data)
        blocks = _visible_blocks(lines)
    except LearnmdError as fault:
        raise LearnmdError(f"{name} {fault}") from None
    marked = foreign.marked_lines(lines, blocks)
    outline = _outline(blocks, marked)
    bullets = [bullet for section in outline for bullet in _bullets(section, lines, name)]
    learned = {bullet.line + bullet.length - 1 for bullet in bullets}
    statements = [
        (block.start + 1, text)
        for block in _walk(blocks)
        if block.type == "paragraph" and block.end not in learned
        if not is_placeholder(text := _COMMENT.sub(r"\1", one_line(block.content)).strip())
    ]
    return Document(name, data, lines, blocks, outline, bullets, statements, _conflict_line(lines, blocks), marked)


def _lines(data: bytes) -> list[str]:
    if len(data) > MAX_BYTES:
        raise LearnmdError(f"is larger than {MAX_BYTES // 1024} KiB; move some of it into other files.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LearnmdError(f"is not UTF-8 at line {line}; save it as UTF-8.") from None
    if "\0" in text:
        raise LearnmdError("holds NUL bytes, as UTF-16 and binary files do; save it as UTF-8 text.")
    if len(lines := split_lines(text)) > MAX_LINES:
        raise LearnmdError(f"has more than {MAX_LINES:,} lines; move some of it into other files.")
    return lines


def _kind(title: str) -> Kind | None:
    match = _TITLE.match(title)
    return None if match is None else "preference" if match[1] else "fact"


def _visible_blocks(lines: list[str]) -> list[Block]:
    """The blocks, with an unclosed fence or a stray HTML tag ending at the first learned heading that it hides."""
    lines = lines.copy()
    blocks = parse_blocks(lines)
    for _ in HEADINGS:
        hidden = (
            (block.start, at)
            for block in blocks
            if block.hides_by_accident
            for at in range(block.start + 1, block.end)
            if lines[at].startswith("#") and _kind(lines[at])
        )
        start, end = next(hidden, (0, 0))
        if not end:
            break
        lines[start:end] = ["\n"] * (end - start)
        blocks = parse_blocks(lines)
    return blocks


def _outline(blocks: list[Block], marked: frozenset[int]) -> list[Section]:
    outline: list[Section] = []
    current = None
    for block in blocks:
        is_theirs = block.start in marked
        if block.type == "heading" and not is_theirs and (kind := _kind(block.content)):
            current = Section(kind, block)
            outline.append(current)
        elif current and 0 < block.rank <= current.heading.rank:
            current = None
        elif current and not is_theirs:
            current.blocks.append(block)
    return outline


def _bullets(section: Section, lines: list[str], name: str) -> Iterator[Bullet]:
    for item in (item for block in section.blocks if block.is_list for item in block.children):
        if not item.children or (own := item.children[0]).type != "paragraph":
            continue
        # Anything between the marker and the text is a link definition, which an edit must not take with it.
        if own.start > item.start and not MARKER.fullmatch("".join(lines[item.start : own.start]).rstrip()):
            continue
        if not is_placeholder(source := one_line(own.content)):
            yield Bullet(section.kind, unescape(source), item.start + 1, item.end > own.end, own.end - item.start, name)


def _walk(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        yield from _walk(block.children)


def _conflict_line(lines: list[str], blocks: list[Block]) -> int:
    """Markers that open and close inside one fence are an example of a conflict."""
    markers = {at for at, line in enumerate(lines) if _CONFLICT_MARKER.match(line)}
    for block in blocks:
        if block.type == "fence" and not block.closer:
            inside = markers.intersection(range(block.start, block.end))
            if len({lines[at][0] for at in inside}) == 2:
                markers -= inside
    return min(markers, default=-1) + 1
