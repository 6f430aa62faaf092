"""A guide as a flat list of pieces, in which whole bullets can be moved about with their children."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from updater.agents_md.document import MARKER, Bullet, parse
from updater.agents_md.markdown import is_blank
from updater.cards.wording import fingerprint

# heading: of a learned section. topic: a sub-heading in one.
Role = Literal["bullet", "heading", "topic", "text", "blank"]
_UPPER_CASE = re.compile(r"\B[A-Z]|[A-Z](?![a-z])")


@dataclass(frozen=True, eq=False)
class Piece:
    role: Role
    lines: list[str]
    start: int = -1  # its 0-based line
    kind: str = ""  # of the learned section that it is in
    topic: str = ""
    key: str = ""  # the same for a bullet or heading in each version that has it in that section
    bullet: Bullet | None = None

    @property
    def place(self) -> tuple[str, str]:
        return self.kind, self.topic

    @property
    def says(self) -> tuple[str, ...]:
        """Of a bullet: its words and its children's, whatever their markers and spelling."""
        assert self.bullet
        return _meaning(self.bullet.text), *filter(None, map(words, self.lines[self.bullet.length :]))


def words(line: str) -> str:
    line = line.strip()
    return _meaning(line[marker.end() :] if (marker := MARKER.match(line)) else line)


def _meaning(text: str) -> str:
    """Letter case counts where it is more than a capital: `-d` is not `-D`."""
    return "\0".join([fingerprint(text), *_UPPER_CASE.findall(text, 1)])


def cut(lines: list[str]) -> list[Piece]:
    """Each bullet and each heading of the learned sections is a piece, and so is every other line."""
    document = parse("".join(lines).encode())
    bullets = {bullet.line - 1: bullet for bullet in document.bullets}
    found: dict[int, Piece] = {}
    for section in document.outline:
        kind, topic, title = section.kind, "", section.heading
        for at in range(title.start, (section.blocks or [title])[-1].end):
            found[at] = Piece("blank" if is_blank(lines[at]) else "text", [lines[at]], at, kind)
        found[title.start] = Piece("heading", lines[title.start : title.end], title.start, kind, key=f"\n{kind}")
        for block in (each for top in section.blocks for each in (top.children if top.is_list else [top])):
            own = lines[block.start : block.end]
            if block.type == "heading":
                topic = block.content
                found[block.start] = Piece("topic", own, block.start, kind, topic, f"\n{kind} {topic}")
            elif bullet := bullets.get(block.start):
                key = f"{kind} {_meaning(bullet.text)}"
                found[block.start] = Piece("bullet", own, block.start, kind, topic, key, bullet)
    pieces, at, seen = [], 0, Counter[str]()
    while at < len(lines):
        piece = found.get(at) or Piece("blank" if is_blank(lines[at]) else "text", [lines[at]], at)
        seen[piece.key] += 1
        is_repeat = piece.key and seen[piece.key] > 1
        pieces.append(replace(piece, key=f"{piece.key}\n{seen[piece.key]}") if is_repeat else piece)
        at += len(piece.lines)
    return pieces


def bullets_of(pieces: list[Piece]) -> dict[str, Piece]:
    return {piece.key: piece for piece in pieces if piece.role == "bullet"}


class Arrangement:
    """Pieces while they change. It looks after blank lines, list markers and line endings."""

    def __init__(self, pieces: list[Piece], ending: str) -> None:
        self.pieces, self.ending = pieces, ending

    def find(self, key: str) -> Piece | None:
        return next((piece for piece in self.pieces if piece.key == key), None)

    def remove(self, piece: Piece) -> None:
        at = self.pieces.index(piece)
        above, below = self._role(at - 1), self._role(at + 1)
        is_loose = above == "blank" and self._role(at - 2) == "bullet"
        if below == "blank" and above in ("blank", None):
            del self.pieces[at : at + 2]
        elif above == "blank" and (below is None or (is_loose and below != "bullet")):
            del self.pieces[at - 1 : at + 1]
        else:
            del self.pieces[at]

    def replace(self, old: Piece, new: Piece) -> None:
        self.pieces[self.pieces.index(old)] = replace(self.fitted(new, old), kind=old.kind, topic=old.topic)

    def add(self, bullet: Piece, source: list[Piece]) -> Piece:
        """After the nearest thing above it in `source` that is here too, and after what the other side added there."""
        above = source[: source.index(bullet)]
        here = {piece.key: piece for piece in self.pieces if piece.key and piece.kind == bullet.kind}
        anchor = next((here[each.key] for each in reversed(above) if each.key in here), here[f"\n{bullet.kind}"])
        at, theirs = self.pieces.index(anchor), {piece.key for piece in source}
        for next_at, piece in list(enumerate(self.pieces))[at + 1 :]:
            is_introduction = piece.role == "text" and piece.kind and self._role(at) != "bullet"
            if is_introduction or (piece.role == "bullet" and piece.key not in theirs):
                at = next_at
            elif piece.role != "blank":
                break
        last, bullet = self.pieces[at], replace(bullet, topic=anchor.topic)
        is_loose = self._is_loose(bullet.kind)
        if last.role == "bullet":
            self.insert(at + 1, [bullet := self.fitted(bullet, last)], is_loose)
        elif self._role(first := at + 1 + (self._role(at + 1) == "blank")) == "bullet":
            bullet = self.fitted(bullet, self.pieces[first])
            self.pieces[first:first] = [bullet, self._blank()] if is_loose else [bullet]
        else:
            self.insert(at + 1, [bullet := self.fitted(bullet)])
        return bullet

    def insert(self, at: int, new: list[Piece], set_apart: bool = True) -> None:
        before = [self._blank()] if set_apart and self._role(at - 1) not in ("blank", None) else []
        after = [self._blank()] if self._role(at) not in ("blank", "bullet", None) else []
        self.pieces[at:at] = [*before, *new, *after]

    def section(self, heading: Piece) -> list[Piece]:
        """The heading and what stands under it."""
        start = end = self.pieces.index(heading)
        for at, piece in list(enumerate(self.pieces))[start + 1 :]:
            if piece.role == "heading" or (piece.role != "blank" and not piece.kind):
                break
            end = end if piece.role == "blank" else at
        return self.pieces[start : end + 1]

    def end_of(self, heading: Piece) -> int:
        return self.pieces.index(heading) + len(self.section(heading))

    def fold(self, heading: Piece, into: Piece) -> None:
        """Make one section of two."""
        body, at = self.section(heading)[1:], self.pieces.index(heading)
        del self.pieces[at + 1 : at + 1 + len(body)]
        self.remove(heading)
        while body and body[0].role == "blank":
            del body[0]
        if body:
            at = self.end_of(into)
            self.insert(at, body, not self._role(at - 1) == body[0].role == "bullet" or self._is_loose(into.kind))

    def fitted(self, piece: Piece, like: Piece | None = None) -> Piece:
        """With this file's line ending, and its neighbour's marker: another one would start a new list."""
        lines = [line.rstrip("\r\n") + self.ending for line in piece.lines]
        if like and (own := MARKER.match(lines[0])) and (usual := MARKER.match(like.lines[0])):
            shift = usual.end() - own.end()
            indented = (" " * shift + line if shift > 0 else line.removeprefix(" " * -shift) for line in lines[1:])
            lines = [usual[0] + lines[0][own.end() :], *(self.ending if is_blank(each) else each for each in indented)]
        return replace(piece, lines=lines)

    def _is_loose(self, kind: str) -> bool:
        roles = [piece.role for piece in self.pieces if piece.kind == kind or piece.role == "blank"]
        is_tight = ("bullet", "bullet") in pairwise(roles)
        return not is_tight and ("bullet", "blank", "bullet") in zip(roles, roles[1:], roles[2:], strict=False)

    def _role(self, at: int) -> Role | None:
        return self.pieces[at].role if 0 <= at < len(self.pieces) else None

    def _blank(self) -> Piece:
        return Piece("blank", [self.ending])
