"""Changing single bullets of a guide while every other byte stays."""

import codecs
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from updater.agents_md.document import HEADINGS, MARKER, Bullet, Document, Section, parse
from updater.agents_md.markdown import Block, escape, is_blank, one_line
from updater.cards.model import KINDS, Kind
from updater.errors import LearnmdError

# Stands in for a removed bullet that has children, which would otherwise join the bullet above.
_REMOVED = "(removed)"
_GENERAL_HEADING = re.compile(r"\W*(?:general|other|misc|miscellaneous)\W*", re.I)
_CLOSING_COMMENT = re.compile(r"\bend\b|<!--\s*/", re.I)
# Any other line straight after a bullet would become part of it.
_ENDS_BULLET = re.compile(r"\s*$| {0,3}(?:(?:#{1,6}|[-*+]|\d+[.)])(?:\s|$)|>|```|~~~|---|\*\*\*|<!--|</d)")


@dataclass(frozen=True)
class Insert:
    kind: Kind
    text: str
    spread: int = 0  # any hash; it picks the place, so that two clones seldom insert at the same one


@dataclass(frozen=True)
class Replace:
    bullet: Bullet
    text: str


@dataclass(frozen=True)
class Remove:
    bullet: Bullet


Edit = Insert | Replace | Remove


def splice(document: Document, edits: Sequence[Edit]) -> bytes:
    """The file after the edits, which is read back to be sure that it says what was meant."""
    result = document
    if changes := [edit for edit in edits if not isinstance(edit, Insert)]:
        result = _change(result, changes)
    for kind in KINDS:
        if inserts := [edit for edit in edits if isinstance(edit, Insert) and edit.kind == kind]:
            result = _insert(result, inserts)
    _verify(document, edits, result)
    return result.data


class _Draft:
    """A document's lines while they change. Work from the bottom up, so that line numbers hold."""

    def __init__(self, document: Document) -> None:
        self.bom = codecs.BOM_UTF8 if document.data.startswith(codecs.BOM_UTF8) else b""
        self.lines = document.lines.copy()
        self.unterminated = bool(self.lines) and not _ending(self.lines[-1])
        if self.unterminated:
            self.lines[-1] += _ending("".join(self.lines[-2:-1])) or "\n"

    def line(self, at: int) -> str:
        return self.lines[at] if 0 <= at < len(self.lines) else ""

    def insert(self, at: int, new: list[str]) -> None:
        ending = _ending(self.line(max(at - 1, 0))) or "\n"
        if new[-1] and not _ENDS_BULLET.match(self.line(at)):
            new = [*new, ""]
        self.lines[at:at] = [line + ending for line in new]

    def parse(self) -> Document:
        text = "".join(self.lines)
        if self.unterminated:
            text = text.removesuffix(_ending(self.lines[-1]))
        return parse(self.bom + text.encode())


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _prefix(line: str, step: int = 0) -> str:
    """The indent, marker and gap of an item's first line, with its number raised by `step`."""
    match = MARKER.match(line)
    assert match
    prefix = match[0].replace(match[1], str(int(match[1]) + step)) if match[1] and step else match[0]
    return prefix if prefix[-1].isspace() else prefix + " "


def _source(text: str) -> str:
    if not one_line(text):
        raise LearnmdError("A bullet cannot be empty; give it some text.")
    return escape(one_line(text))


def _change(document: Document, changes: list[Replace | Remove]) -> Document:
    targets = {change.bullet for change in changes}
    if len(targets) < len(changes) or not targets.issubset(document.bullets):
        raise ValueError("Each edit must name a different bullet of this document.")
    draft = _Draft(document)
    list_starts = {block.start for block in document.blocks if block.is_list}
    for change in sorted(changes, key=lambda change: -change.bullet.line):
        start = change.bullet.line - 1
        end = start + change.bullet.length
        if isinstance(change, Remove) and not change.bullet.nested:
            _remove(draft, start, end, first=start in list_starts)
        elif isinstance(change, Remove) or one_line(change.text) != change.bullet.text:
            source = _REMOVED if isinstance(change, Remove) else _source(change.text)
            draft.lines[start:end] = [_prefix(draft.lines[start]) + source + _ending(draft.lines[end - 1])]
    return draft.parse()


def _remove(draft: _Draft, start: int, end: int, first: bool) -> None:
    """Take out an item with the blank line that set it apart, if it had one of its own."""
    above, below = draft.line(start - 1), draft.line(end)
    if first and is_blank(below) and MARKER.match(draft.line(end + 1)) and _joins_nothing(above, draft.line(end + 1)):
        end += 1
    elif is_blank(above) and (is_blank(below) or not (first or MARKER.match(below))):
        start -= 1
    elif first and not _joins_nothing(above, below):
        draft.lines[start] = _ending(draft.lines[start])
        start += 1
    del draft.lines[start:end]


def _joins_nothing(above: str, below: str) -> bool:
    """Straight under a paragraph, `2.` is more of its text, and `-` or `---` makes it a heading."""
    return is_blank(above) or above.startswith("#") or not re.match(r" *(?:(?!1[.)])\d|-+\s*$)", below)


def _insert(document: Document, inserts: list[Insert]) -> Document:
    draft = _Draft(document)
    sections = [section for section in document.outline if section.kind == inserts[0].kind]
    if items := next(filter(None, map(_general_list, sections)), None):
        _extend_list(draft, document, items, inserts)
        return draft.parse()
    new = [_usual_prefix(document) + _source(insert.text) for insert in inserts]
    if sections:
        at = _end_of_introduction(sections[0])
        draft.insert(at, ["", *new] if is_blank(draft.line(at)) else new)
    else:
        _add_section(draft, document, inserts[0].kind, new)
    return draft.parse()


def _general_list(section: Section) -> list[Block]:
    """The items of the first list that is not under a topical sub-heading."""
    general = True
    for block in section.blocks:
        if block.type == "heading":
            general = bool(_GENERAL_HEADING.fullmatch(block.content))
        elif block.is_list and general:
            return block.children
    return []


def _extend_list(draft: _Draft, document: Document, items: list[Block], inserts: list[Insert]) -> None:
    """Gap n is the place after the first n items."""
    spaced = [above.end < below.start for above, below in pairwise(items)]
    loose = 2 * sum(spaced) > len(spaced)
    prefixes = [_prefix(draft.lines[item.start]) for item in items]
    # Inserting in the middle of 1, 2, 3 would mean renumbering other people's lines.
    counts_up = prefixes[0].strip()[0].isdigit() and (len(items) == 1 or prefixes[0] != prefixes[-1])
    only_placeholders = not any(items[0].start < bullet.line <= items[-1].end for bullet in document.bullets)
    gaps = [len(items)] if counts_up or only_placeholders else range(len(items) + 1)
    for gap in reversed(gaps):
        sources = [_source(insert.text) for insert in inserts if gaps[insert.spread % len(gaps)] == gap]
        blank = [""] if loose and [True, *spaced, True][gap] else []
        new: list[str] = []
        for step, source in enumerate(sources, 1):
            line = _prefix(draft.lines[items[max(gap - 1, 0)].start], step if counts_up else 0) + source
            new += [*blank, line] if gap else [line, *blank]
        if new:
            draft.insert(items[gap - 1].end if gap else items[0].start, new)


def _usual_prefix(document: Document) -> str:
    learned = [block for section in document.outline for block in section.blocks]
    lists = (block for block in learned + document.blocks if block.type == "bullet_list")
    return next((_prefix(document.lines[block.start]).lstrip() for block in lists), "- ")


def _end_of_introduction(section: Section) -> int:
    end = section.heading.end
    for block in section.blocks:
        remark = block.type == "html_block" and block.content.lstrip().startswith("<!--") and not block.closer
        if block.type not in ("paragraph", "code_block", "blockquote") and not remark:
            break
        if remark and _CLOSING_COMMENT.search(block.content):
            break
        end = block.end
    return end


def _add_section(draft: _Draft, document: Document, kind: Kind, bullets: list[str]) -> None:
    other = document.outline[0] if document.outline else None
    new = [f"{'#' * (other.heading.rank if other else 2)} {HEADINGS[kind]}", "", *bullets]
    if other and kind == "preference":
        at = other.heading.start
        new.append("")
    else:
        at = (other.blocks or [other.heading])[-1].end if other else len(draft.lines)
        if at < len(draft.lines) and not is_blank(draft.line(at)):
            new.append("")
    # An unclosed fence or comment would swallow the new section.
    closer = [block.closer for block in document.blocks if block.closer and block.start < at]
    draft.insert(at, [*closer, "", *new] if closer or not is_blank(draft.line(at - 1)) else new)


def _verify(before: Document, edits: Sequence[Edit], after: Document) -> None:
    wanted = Counter((bullet.kind, bullet.text) for bullet in before.bullets)
    for edit in edits:
        if not isinstance(edit, Insert):
            wanted[edit.bullet.kind, edit.bullet.text] -= 1
        if not isinstance(edit, Remove):
            wanted[edit.kind if isinstance(edit, Insert) else edit.bullet.kind, one_line(edit.text)] += 1
    found = Counter((bullet.kind, bullet.text) for bullet in after.bullets)
    is_intact = after.prose == before.prose and len(after.marked) == len(before.marked)
    if found != +wanted or not is_intact or _headings(before) - _headings(after):
        raise LearnmdError(
            f"{before.name} was left alone, because the Markdown around its learned sections would swallow or change "
            "a bullet; close any open HTML there and unindent the lines that follow the lists."
        )


def _headings(document: Document) -> Counter[str]:
    return Counter(block.content for block in document.blocks if block.type == "heading")
