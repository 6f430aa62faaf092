"""Taking the learned lines out of conflicts, so that only what people wrote is left in them. Pure."""

from difflib import SequenceMatcher
from functools import cached_property

from updater.agents_md.markdown import is_blank
from updater.agents_md.merges.conflicts import Conflict, Part, Side, view
from updater.agents_md.merges.pieces import Piece, Role, cut

_LEARNED = ("bullet", "heading")


class View:
    """The file with every conflict decided for one side."""

    def __init__(self, parts: list[Part], side: Side) -> None:
        self.lines = view(parts, side)
        self.pieces = cut(self.lines)
        self.roles: list[Role] = [piece.role for piece in self.pieces for _ in piece.lines]
        self.spans, at = list[range](), 0  # the lines of each part
        for part in parts:
            self.spans.append(range(at, at := at + len(view([part], side))))

    def learned(self, span: range) -> list[int]:
        return [at for at in span if self.roles[at] in _LEARNED]

    def prose(self, span: range) -> list[str]:
        return [self.lines[at].rstrip("\r\n") for at in span if self.roles[at] in ("text", "topic")]

    @cached_property
    def all_prose(self) -> list[str]:
        return self.prose(range(len(self.lines)))

    def thirds(self, part: int, is_first: bool) -> tuple[range, range, range]:
        """Before, among and after the learned lines. If there are none, `is_first` says which the rest is."""
        span = self.spans[part]
        learned = self.learned(span)
        start, stop = (learned[0], learned[-1] + 1) if learned else [span.stop if is_first else span.start] * 2
        while learned and start > span.start and is_blank(self.lines[start - 1]):
            start -= 1
        while learned and stop < span.stop and is_blank(self.lines[stop]):
            stop += 1
        return range(span.start, start), range(start, stop), range(stop, span.stop)

    def text(self, span: range) -> list[str]:
        return self.lines[span.start : span.stop]

    def is_unchanged(self, part: int, base: list[Piece]) -> bool:
        """Whether the prose of a conflict, and the line on either side of it, stand so in the base."""
        old = [line.rstrip("\r\n") for piece in base if piece.role in ("text", "topic") for line in piece.lines]
        start = len(self.prose(range(self.spans[part].start)))
        stop = start + len(self.prose(self.spans[part])) + 2
        matcher = SequenceMatcher(None, ["", *self.all_prose, "\n"], ["", *old, "\n"], autojunk=False)
        return any(at <= start and stop <= at + size for at, _, size in matcher.get_matching_blocks())


class Narrowing:
    def __init__(self, parts: list[Part]) -> None:
        self.parts = parts
        self.ours, self.base, self.theirs = View(parts, "ours"), View(parts, "base"), View(parts, "theirs")

    def is_learned(self, part: int) -> bool:
        return any(side.learned(side.spans[part]) for side in (self.ours, self.theirs))

    def is_consistent(self) -> bool:
        """Whether the sides agree on which of their shared lines are learned."""
        shared = (at for at, part in enumerate(self.parts) if isinstance(part, str) and not is_blank(part))
        return all(len({bool(each.learned(each.spans[at])) for each in (self.ours, self.theirs)}) == 1 for at in shared)

    def of(self, part: int, base: list[Piece] | None) -> list[Part] | None:
        """A part, with the learned lines of one side only. None if they cannot be told from the prose around them."""
        conflict, sides = self.parts[part], (self.ours, self.theirs)
        if isinstance(conflict, str) or not self.is_learned(part):
            return [conflict]
        if not conflict.is_clear:
            return None
        if self.ours.prose(self.ours.spans[part]) == self.theirs.prose(self.theirs.spans[part]):
            return [*(conflict.ours if self.ours.learned(self.ours.spans[part]) else conflict.theirs)]
        changed = [side for side in sides if base is None or not side.is_unchanged(part, base)]
        if len(changed) == 1:
            return [*changed[0].text(changed[0].spans[part])]
        return self._split(part, conflict)

    def _split(self, part: int, conflict: Conflict) -> list[Part] | None:
        sides = self.ours, self.theirs
        leader = next(side for side in sides if side.learned(side.spans[part]))
        is_first = bool(leader.thirds(part, False)[0]) or not leader.thirds(part, False)[2]
        ours, base, theirs = (side.thirds(part, is_first) for side in (self.ours, self.base, self.theirs))
        has_topic = any(side.roles[at] == "topic" for side in sides for at in side.spans[part])
        if has_topic or self.ours.prose(ours[1]) != self.theirs.prose(theirs[1]):
            return None

        def end(third: int) -> list[Part]:
            mine, yours = self.ours.text(ours[third]), self.theirs.text(theirs[third])
            if self.ours.prose(ours[third]) == self.theirs.prose(theirs[third]):
                return [*mine]
            return [conflict.between(mine, None if conflict.base is None else self.base.text(base[third]), yours)]

        return [*end(0), *leader.text(leader.thirds(part, is_first)[1]), *end(2)]
