"""Settling the conflicts in a guide's learned sections. Pure.

The file as it stands is the starting point, so what git merged and what a person has settled both stay. git's
versions only say who added, deleted or reworded each bullet.
"""

from collections import Counter
from dataclasses import dataclass, field, replace

from updater.agents_md.document import parse
from updater.agents_md.markdown import split_lines
from updater.agents_md.merges import bullet_sets, conflicts
from updater.agents_md.merges.bullet_sets import Merged, spelling
from updater.agents_md.merges.conflicts import BOM, USUAL_SIZE, Conflict, Part, Side
from updater.agents_md.merges.narrowing import Narrowing
from updater.agents_md.merges.pieces import Arrangement, Piece, bullets_of, cut, words
from updater.errors import LearnmdError


@dataclass(frozen=True)
class Sources:
    base: bytes
    ours: bytes
    theirs: bytes
    merged: bytes  # by git, before anybody edited it


@dataclass(frozen=True)
class Resolution:
    data: bytes
    left: list[int]  # the 1-based line of each conflict that remains
    has_sections: bool = True
    disputed: list[Merged] = field(default_factory=list)
    lacked_base: bool = False  # so a deletion could not be told from the other side's addition


def can_settle(data: bytes) -> bool:
    """Whether a file has a conflict that `learnmd resolve` would settle or narrow."""
    try:
        return b"<" in data and resolve(data).data != data
    except LearnmdError:
        return False


def resolve(data: bytes, sources: Sources | None = None, marker_size: int = USUAL_SIZE) -> Resolution:
    """The data is unchanged where it is not certain that nobody's text would be lost."""
    document, text = parse(data), data.decode()
    if sources:
        examples = ["".join(parse(side).lines) for side in (sources.ours, sources.theirs)]
    else:
        examples = ["".join(document.lines[each.start : each.end]) for each in document.blocks if each.type == "fence"]
    parts = conflicts.split(text, examples)
    narrowing = Narrowing(parts)
    has_sections = any(piece.kind for side in (narrowing.ours, narrowing.theirs) for piece in side.pieces)
    unchanged = Resolution(data, conflicts.open_lines(text, examples), has_sections)
    is_half_edited = any(isinstance(part, str) and conflicts.is_stray(part, examples) for part in parts)
    # Once the markers are gone, the file is as a person wants it.
    is_open = unchanged.left or (sources and data == sources.merged)
    if is_half_edited or not (has_sections and is_open and narrowing.is_consistent()):
        return unchanged
    merge = _Merge(narrowing, sources, examples, marker_size)
    if (result := merge.text()) is None:
        return unchanged
    # In a conflict on the first line, each side has its own byte-order mark.
    if BOM in "".join(document.lines[: len(_lines(parts[0]))]) + text[:1] and BOM not in result:
        result = BOM + result
    disputed = [each for each in merge.bullets if each.is_disputed]
    return Resolution(result.encode(), conflicts.open_lines(result, examples), True, disputed, merge.lacks_base)


def _lines(part: Part) -> list[str]:
    return [part] if isinstance(part, str) else part.lines


def _pieces(data: bytes, side: Side, examples: list[str]) -> list[Piece]:
    return cut(conflicts.view(conflicts.split("".join(parse(data).lines), examples), side))


class _Merge:
    def __init__(self, narrowing: Narrowing, sources: Sources | None, examples: list[str], marker_size: int) -> None:
        self.narrowing = narrowing
        self.views = narrowing.ours.pieces, narrowing.theirs.pieces
        found = {at: part for at, part in enumerate(narrowing.parts) if isinstance(part, Conflict)}
        self.learned = list(filter(narrowing.is_learned, found))
        self.lacks_base = not sources and any(found[at].base is None for at in self.learned)
        endings = Counter(line[len(line.rstrip("\r\n")) :] for line in narrowing.ours.lines + narrowing.theirs.lines)
        self.ending = max(("\n", "\r\n"), key=endings.__getitem__)
        labels = [f"{'<' * marker_size} ours{self.ending}", f"{'>' * marker_size} theirs"]
        self.markers = next(iter(found.values()), Conflict([], None, [], labels))
        ours, theirs = mine, yours = tuple(map(bullets_of, self.views))
        self.base, self.sides = narrowing.base.pieces, self.views
        if sources:
            # The base of a criss-cross merge can hold conflicts of its own.
            self.base = _pieces(sources.base, "base", examples)
            self.sides = cut(parse(sources.ours).lines), cut(parse(sources.theirs).lines)
            before = _pieces(sources.merged, "ours", examples), _pieces(sources.merged, "theirs", examples)
            ours = bullet_sets.with_edits(bullets_of(self.sides[0]), bullets_of(before[0]), mine)
            theirs = bullet_sets.with_edits(bullets_of(self.sides[1]), bullets_of(before[1]), yours)
        agreed = {key: piece for key, piece in mine.items() if key in yours and piece.says == yours[key].says}
        self.bullets = bullet_sets.merge(bullets_of(self.base), ours, theirs, agreed)

    def text(self) -> str | None:
        if not (draft := self._draft()):
            return None
        arranged, spare = draft
        self._fold_sections(arranged)
        self._place_bullets(arranged, spare)
        self._merge_headings(arranged)
        if not self._is_sound(arranged):
            return None
        for each in self.bullets:
            if each.is_disputed and each.kept and (piece := arranged.find(each.kept.key)):
                ours, base, theirs = (
                    arranged.fitted(p).lines if p else [] for p in (each.ours, each.base, each.theirs)
                )
                conflict = self.markers.between(ours, base, theirs)
                arranged.pieces[arranged.pieces.index(piece)] = Piece("text", conflict.lines)
        text = "".join(line for piece in arranged.pieces for line in piece.lines)
        is_terminated = _lines(self.narrowing.parts[-1])[-1].endswith(("\r", "\n"))
        return text if is_terminated else text.removesuffix(self.ending)

    def _draft(self) -> tuple[Arrangement, Piece | None] | None:
        """The file with one side's bullets, and the piece after the last conflict that had some."""
        lines, left, end = list[str](), list[tuple[int, Conflict]](), 0
        for at in range(len(self.narrowing.parts)):
            if (parts := self.narrowing.of(at, None if self.lacks_base else self.base)) is None:
                return None
            for part in parts:
                if isinstance(part, Conflict):
                    left.append((len(lines), part))
                # Our side stands in for a conflict, since its headings decide what the lines below belong to.
                lines += [part] if isinstance(part, str) else part.ours or [self.ending]
            end = len(lines) if at in self.learned else end
        if lines and not lines[-1].endswith(("\r", "\n")):
            lines[-1] += self.ending
        pieces = cut(lines)
        for start, conflict in left:
            inside = [piece for piece in pieces if start <= piece.start < start + (len(conflict.ours) or 1)]
            if not inside or any(piece.role in ("bullet", "heading") for piece in inside):
                return None
            at, closer = pieces.index(inside[0]), conflict.lines[-1].rstrip("\r\n")
            own = [*conflict.lines[:-1], closer + (conflict.lines[-1][len(closer) :] or self.ending)]
            pieces[at : at + len(inside)] = [Piece("text", own, start, inside[-1].kind)]
        after = (piece for piece in pieces if piece.start >= end and piece.lines[0].startswith("#"))
        return Arrangement(pieces, self.ending), next(after, None) if end else None

    def _fold_sections(self, arranged: Arrangement) -> None:
        known = {piece.key for side in self.sides for piece in side}
        for heading in [piece for piece in arranged.pieces if piece.role == "heading" and piece.key not in known]:
            if (first := arranged.find(f"\n{heading.kind}")) and first is not heading:
                arranged.fold(heading, first)

    def _place_bullets(self, arranged: Arrangement, spare: Piece | None) -> None:
        here, places = bullets_of(arranged.pieces), {piece.place for piece in arranged.pieces if piece.key}
        missing = []
        for each in self.bullets:
            if not each.kept:
                continue
            keys = (side.key for side in (each.kept, each.ours, each.theirs) if side)
            piece = next((here[key] for key in keys if key in here), None)
            if not piece or piece.kind != each.place[0] or (piece.place != each.place and each.place in places):
                missing.append(each)
            elif spelling(here.pop(piece.key)) != spelling(each.kept) or piece.key != each.kept.key:
                arranged.replace(piece, each.kept)
        for piece in here.values():
            arranged.remove(piece)
        for each in missing:
            placed = next(side for side in (each.kept, each.ours, each.theirs) if side and side.place == each.place)
            source = next(side for side in (*self.sides, *self.views) if placed in side)
            if not arranged.find(f"\n{placed.kind}"):
                self._add_heading(arranged, next(p for p in source if p.key == f"\n{placed.kind}"), spare)
            added = arranged.add(placed, source)
            arranged.replace(added, each.kept or placed)

    def _add_heading(self, arranged: Arrangement, heading: Piece, spare: Piece | None) -> None:
        if other := next((piece for piece in arranged.pieces if piece.role == "heading"), None):
            at = arranged.pieces.index(other) if heading.kind == "preference" else arranged.end_of(other)
        else:
            at = arranged.pieces.index(spare) if spare in arranged.pieces else len(arranged.pieces)
        arranged.insert(at, [arranged.fitted(heading)])

    def _merge_headings(self, arranged: Arrangement) -> None:
        """One that a side has retitled takes that title, and one that a side has deleted goes if it is empty."""
        for old in (piece for piece in self.base if piece.role == "heading"):
            if not (heading := arranged.find(old.key)):
                continue
            sides = [piece for view in self.views for piece in view if piece.key == old.key]
            if len(sides) < 2 and len(arranged.section(heading)) == 1:
                arranged.remove(heading)
            elif title := next((p for p in sides if p.lines[0].strip() != old.lines[0].strip()), None):
                arranged.pieces[arranged.pieces.index(heading)] = replace(heading, lines=arranged.fitted(title).lines)

    def _is_sound(self, arranged: Arrangement) -> bool:
        """Read back, it has the merged bullets, and every line that is not from the base."""
        text = "".join(line for piece in arranged.pieces for line in piece.lines)
        found = cut(conflicts.view(conflicts.split(text), "ours"))
        wanted = Counter((each.place[0], each.kept.says) for each in self.bullets if each.kept)
        if Counter((piece.kind, piece.says) for piece in bullets_of(found).values()) != wanted:
            return False
        disputed = [side for each in self.bullets if each.is_disputed for side in (each.ours, each.theirs) if side]
        known = _said([*self.base, *found, *disputed]) | set(map(words, split_lines(text)))
        return all(_said(view) <= known for view in self.views)


def _said(pieces: list[Piece]) -> set[str]:
    counted = (piece for piece in pieces if piece.role not in ("heading", "blank"))
    return {each for piece in counted for each in (piece.says if piece.bullet else map(words, piece.lines))}
