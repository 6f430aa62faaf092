"""Markdown taken apart into one-line statements that still mean the same when each is read alone."""

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from updater.agents_md.document import HEADINGS, Document
from updater.agents_md.markdown import Block, is_placeholder, one_line, split_lines, unescape
from updater.app.transfer.headings import forbids, is_condition, needed
from updater.cards.model import Kind
from updater.language.sentences import STOPS, spans
from updater.safety.hygiene import visible

# A longer introduction is not repeated before each item; its list stays with it instead.
_LONGEST_LEAD = 120
# "pnpm" or "Node 22" says little without its heading.
_FRAGMENT = 20

_COMMENT = re.compile(r"(`[^`]*`)|<!--.*?(?:-->|$)", re.S)
_NOTHING = re.compile(r"(?:(?:@\S+|</?\w[^<>]*>)\s*)++")
_TABLE_RULE = re.compile(r"[ |:]*+-[ |:-]*+\s*")
_SPACES = (" ", "\t", "\n")
_BREAKS = (STOPS, (";", ":", "；"), (",", "，", "、"), _SPACES)


@dataclass(frozen=True)
class Statement:
    text: str
    heading: str  # of its section, with the headings above that narrow it
    kind: Kind | None = None  # known for a learned section's bullets
    lead: str = ""  # the headings that it needs when read alone
    only_narrowed: bool = False  # without its lead it says the same more widely


def statements(document: Document, titled: bool) -> Iterator[Statement]:
    """With `titled`, a lone top heading names a project or a skill, and is no part of each statement."""
    learned = {block.start: section.kind for section in document.outline for block in section.blocks}
    titles = [block for block in document.blocks if block.type == "heading" and block.rank == 1]
    headings: dict[int, str] = {}
    units = _units(document.blocks)
    for unit, following in zip_longest(units, units[1:]):
        first = unit[0]
        if first.type == "heading":
            headings = {rank: text for rank, text in headings.items() if rank < first.rank}
            if not _is_sentence(first, following):
                headings[first.rank] = _clean(first.content).rstrip(":")[:_LONGEST_LEAD]
                continue
        kind, nearest = learned.get(first.start), next(reversed(headings.values()), "")
        above = list(dict.fromkeys(headings.values()))
        # An item under "Never" says the opposite without it. The title of a whole file is no such heading.
        title = headings.get(1)
        if title and not is_condition(title) and (title != nearest if forbids(title) else titled and len(titles) == 1):
            above.remove(title)
        heading = ", ".join(dict.fromkeys([*needed(above, ""), nearest]))
        for text in _texts(unit, separate=kind is not None):
            if any(map(str.isalnum, text)) and not _is_filler(text):
                is_fragment = len(text) < _FRAGMENT or first.type in ("fence", "code_block")
                kept = [] if kind else needed(above, text) or ([nearest] if is_fragment else [])
                yield Statement(text, heading, kind, ", ".join(kept), not any(map(forbids, kept)))


def pieces(text: str, limit: int) -> list[str]:
    """The whole text in pieces of at most `limit` characters, cut at the strongest break outside code spans."""
    found = []
    while len(text) > limit:
        window = re.sub(r"`[^`]*(?:`|$)", lambda span: "_" * len(span[0]), text[: limit + 1])
        options = [(window, marks) for marks in _BREAKS] + [(text, _SPACES)]
        ends = (spans(each[:limit] + "_", marks)[-1][0] for each, marks in options)  # where the unfinished part starts
        end = next((end for end in ends if end > limit // 3), limit)
        found.append(text[:end].strip())
        text = text[end:].strip()
    return [*found, text] if text else found


def joined(texts: list[str]) -> str:
    """Several statements as one line."""
    texts = [text for text in texts if text]
    ended = [text if text[-1] in ".!?:;,。！？：；" else f"{text};" for text in texts[:-1]]
    return " ".join([*ended, *texts[-1:]])


def _units(blocks: list[Block]) -> list[list[Block]]:
    """Each block, with the code that it explains or whatever it introduces."""
    units: list[list[Block]] = []
    for block in blocks:
        last = units[-1][-1] if units else None
        is_code = block.type in ("fence", "code_block")
        if last and last.is_list and _ends_open(last) and block.type != "heading" and not block.is_list:
            # An item's code is often not indented under it, which Markdown takes for the end of the list.
            item = dataclasses.replace(last.children[-1], children=[*last.children[-1].children, block])
            units[-1][-1] = dataclasses.replace(last, children=[*last.children[:-1], item])
        elif last and last.type == "paragraph" and (is_code or _introduces(last, block)):
            units[-1].append(block)
        else:
            units.append([block])
    return units


def _is_sentence(heading: Block, following: list[Block] | None) -> bool:
    """Some people write a rule as a heading, with nothing under it."""
    empty = following is None or 0 < following[0].rank <= heading.rank
    return empty and len(heading.content) >= _FRAGMENT and not heading.content.endswith(tuple(HEADINGS.values()))


def _introduces(paragraph: Block, block: Block) -> bool:
    is_label = re.fullmatch(r"\*\*[^*.]+\*\*", paragraph.content.strip()) is not None
    return (_ends_open(paragraph) and block.type not in ("heading", "hr")) or (is_label and block.is_list)


def _ends_open(block: Block) -> bool:
    if block.children:
        return _ends_open(block.children[-1])
    return block.type == "paragraph" and block.content.strip().rstrip("*_").endswith((":", "："))


def _texts(unit: list[Block], separate: bool) -> list[str]:
    last, lead = unit[-1], joined([_flat(block) for block in unit[:-1]])
    is_list = last.type == "bullet_list" or (separate and last.is_list)
    if items := [_flat(item) for item in last.children] if is_list else _table(last):
        if (separate and is_list) or not lead:
            return [lead, *items]
        if len(lead) <= _LONGEST_LEAD:
            return [f"{lead} {item}" for item in items if item]
    return [joined([lead, _flat(last)])]


def _flat(block: Block) -> str:
    if block.type in ("fence", "code_block"):
        lines = filter(None, (" ".join(visible(line.expandtabs()).split()) for line in split_lines(block.content)))
        return " ".join(f"`` {line} ``" if "`" in line else f"`{line}`" for line in lines)
    if block.type == "ordered_list":  # steps stay together, and in order
        return joined([f"({number}) {_flat(item)}" for number, item in enumerate(block.children, 1)])
    if block.children:
        return joined([_flat(child) for child in block.children])
    return joined(_table(block)) or _clean(block.content)


def _table(block: Block) -> list[str]:
    """A line for each row, with the columns' names."""
    lines = split_lines(block.content) if block.type == "paragraph" else []
    if len(lines) < 3 or "|" not in lines[1] or not _TABLE_RULE.fullmatch(lines[1]):
        return []
    names, _, *rows = ([_clean(cell) for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))] for line in lines)
    return [
        "; ".join(
            f"{name[:_LONGEST_LEAD]}: {cell}" if name else cell
            for name, cell in zip(names + [""] * len(row), row, strict=False)
            if cell
        )
        for row in rows
    ]


def _clean(text: str) -> str:
    return " ".join(visible(" ".join(unescape(one_line(_COMMENT.sub(r"\1", text))).split())).split())


def _is_filler(text: str) -> bool:
    return is_placeholder(text) or _NOTHING.fullmatch(text) is not None
