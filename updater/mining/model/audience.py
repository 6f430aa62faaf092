"""Text goes only where it has already been, unless the user names a backend."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from updater.cards.model import Card


class Source(NamedTuple):
    """Where a session's text has been."""

    agent: str
    provider: str
    profile: str


@dataclass(frozen=True)
class Audience:
    named: bool = False  # the user chose the backend, so it may be shown anything
    own: frozenset[Source] = frozenset()  # the sessions that it served
    hosted: frozenset[Source] = frozenset()  # the large vendors; any other provider may be the user's own machine
    foreign: frozenset[Source] = frozenset()  # recorded under another login, which naming a program does not lift

    def may_read(self, source: Source) -> bool:
        return source not in self.foreign and (self.named or source in self.own)

    def may_see(self, card: Card, sources: Collection[Source], in_file: bool) -> bool:
        """`sources` are those of the card's evidence; `in_file` says that AGENTS.md shows it to every agent."""
        if sources and not in_file and self.foreign.issuperset(sources):
            return False
        if self.named or in_file or not self.own.isdisjoint(sources):
            return True
        return not card.private and (not sources or not self.hosted.isdisjoint(sources))
