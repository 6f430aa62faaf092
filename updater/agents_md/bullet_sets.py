"""Merging two sides' bullets as sets. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass

from updater.agents_md import rewording
from updater.agents_md.pieces import Piece

Bullets = Mapping[str, Piece]


@dataclass(frozen=True)
class Merged:
    """One bullet through a merge. A side that deleted it, or never had it, is None."""

    base: Piece | None
    ours: Piece | None
    theirs: Piece | None
    kept: Piece | None  # in a dispute, a side that has it
    is_disputed: bool = False

    @property
    def place(self) -> tuple[str, str]:
        sides = [side for side in (self.ours, self.theirs) if side]
        return next((side for side in sides if not self.base or side.place != self.base.place), sides[0]).place


def merge(base: Bullets, ours: Bullets, theirs: Bullets, agreed: Bullets) -> list[Merged]:
    """`agreed` are those that git has merged line by line, as when each side changes another child."""
    mine, yours = _follow(base, ours, theirs), _follow(base, theirs, ours)
    keys = {**base, **mine, **yours}
    return [_merge(base.get(key), mine.get(key), yours.get(key), agreed.get(key)) for key in keys]


def with_edits(side: Bullets, before: Bullets, after: Bullets) -> dict[str, Piece]:
    """A side's bullets, changed as somebody has changed `before` into `after`."""
    edited = {key: piece for key, piece in after.items() if key not in before or _whole(piece) != _whole(before[key])}
    return {key: piece for key, piece in side.items() if key in after or key not in before} | edited


def spelling(piece: Piece) -> tuple[str, ...]:
    assert piece.bullet
    return piece.bullet.text, *(line.strip() for line in piece.lines[piece.bullet.length :])


def _whole(piece: Piece) -> object:
    return piece.place, spelling(piece)


def _follow(base: Bullets, side: Bullets, other: Bullets) -> dict[str, Piece]:
    """The side's bullets, with each rewording under the key that it had in the base."""
    gone = {key: piece.bullet.text for key, piece in base.items() if key not in side and piece.bullet}
    new = {piece.bullet: piece for key, piece in side.items() if key not in base and key not in other and piece.bullet}
    old_keys = {new[bullet].key: key for key, bullet in rewording.pairs(gone, new).items()}
    return {old_keys.get(key, key): piece for key, piece in side.items()}


def _merge(base: Piece | None, ours: Piece | None, theirs: Piece | None, agreed: Piece | None) -> Merged:
    old, mine, yours = (piece.says if piece else () for piece in (base, ours, theirs))
    if mine == yours:
        is_respelled = base and ours and spelling(ours) == spelling(base)
        return Merged(base, ours, theirs, theirs if is_respelled else ours)
    if mine == old or (not base and yours[: len(mine)] == mine):
        return Merged(base, ours, theirs, theirs)
    if yours == old or (not base and mine[: len(yours)] == yours):
        return Merged(base, ours, theirs, ours)
    if agreed and ours and theirs and {*mine, *yours} - {*old} <= {*agreed.says}:
        return Merged(base, ours, theirs, agreed)
    return Merged(base, ours, theirs, ours or theirs, is_disputed=True)
