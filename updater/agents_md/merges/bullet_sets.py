"""Merging two sides' bullets as sets. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass

from updater.agents_md import rewording
from updater.agents_md.merges.pieces import Piece
from updater.language.words import terms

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
    # The sides may have added one bullet to different sections.
    twins = _same_words(_only(mine, base, yours), _only(yours, base, mine))
    yours = {twins.get(key, key): piece for key, piece in yours.items()}
    for key, old in _only(base, mine, yours).items():
        # Both rewrote it freely, perhaps in opposite ways. Bullets on other topics have only taken its room.
        one, other = _on_topic(old, _only(mine, base, yours)), _on_topic(old, _only(yours, base, mine))
        if one and other:
            mine[key], yours[key] = mine.pop(one), yours.pop(other)
    keys = {**base, **mine, **yours}
    return [_merge(base.get(key), mine.get(key), yours.get(key), agreed.get(key)) for key in keys]


def with_edits(side: Bullets, before: Bullets, after: Bullets) -> dict[str, Piece]:
    """A side's bullets, changed as somebody has changed `before` into `after`."""
    edited = {key: piece for key, piece in after.items() if key not in before or _whole(piece) != _whole(before[key])}
    kept = {key: piece for key, piece in side.items() if key in after or key not in before}
    # git can leave a moved bullet in both places, and to delete one copy is not to delete the bullet.
    copies = {key: after[key] for key in _same_words(_only(side, kept), _only(after, kept))}
    return kept | copies | edited


def spelling(piece: Piece) -> tuple[str, ...]:
    assert piece.bullet
    return piece.bullet.text, *(line.strip() for line in piece.lines[piece.bullet.length :])


def _whole(piece: Piece) -> object:
    return piece.place, spelling(piece)


def _only(bullets: Bullets, *others: Bullets) -> Bullets:
    return {key: piece for key, piece in bullets.items() if not any(key in other for other in others)}


def _on_topic(old: Piece, new: Bullets) -> str:
    """The key of the new bullet that shares the most content words with it; empty if none shares any."""
    shared = {key: len(terms(spelling(old)[0]) & terms(spelling(piece)[0])) for key, piece in new.items()}
    return max(filter(shared.get, shared), key=shared.__getitem__, default="")


def _same_words(old: Bullets, new: Bullets) -> dict[str, str]:
    """The old key of each new bullet that has an old one's own words."""
    keys = {piece.says[0]: key for key, piece in old.items()}
    return {key: keys.pop(piece.says[0]) for key, piece in new.items() if piece.says[0] in keys}


def _follow(base: Bullets, side: Bullets, other: Bullets) -> dict[str, Piece]:
    """The side's bullets, with each that it moved or reworded under the key that it had in the base."""
    gone, new = _only(base, side), _only(side, base, other)
    old_keys = _same_words(gone, new)
    texts = {key: piece.bullet.text for key, piece in gone.items() if piece.bullet and key not in old_keys.values()}
    fresh = {piece.bullet: key for key, piece in new.items() if piece.bullet and key not in old_keys}
    old_keys |= {fresh[bullet]: key for key, bullet in rewording.pairs(texts, fresh).items()}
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
