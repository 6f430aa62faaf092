"""Whose a lost folder was: a pure function of its sessions' traces and of what each workspace holds.

A wrong claim puts one project's words in another's file, so whatever is in doubt is left unproven.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from updater.transcripts.claims import Claim, Strength
from updater.transcripts.inventory import Inventory
from updater.transcripts.traces import Trace
from updater.units import DAY

# Of 210 real sessions in lost folders, 197 touched three or more of the checkout's files, and 40% of the files that
# they touched were such. No folder matched another repository by more than one file.
_FILES, _SHARE = 3, 0.4
# An app keeps each repository's worktrees in a folder named after it. With this many proven, one file proves the next.
_SIBLINGS = 3
# A session that shows nothing goes with its neighbours in the folder, but after this long it may have been reused.
_NEAR_SECONDS = 7 * DAY
# A project's own sessions can look like a stranger's, on a branch that was dropped. In real folders 1 in 7 did at most.
_STRAY_SHARE = 0.25


@dataclass
class Evidence:
    """Of one session, or of several added up."""

    files: set[int] = field(default_factory=set)
    origins: set[int] = field(default_factory=set)
    commits: set[int] = field(default_factory=set)
    ended: float = 0
    began: float = 0

    @classmethod
    def of(cls, trace: Trace, top: str) -> "Evidence":
        return cls(trace.touched(top), trace.origins, trace.commits, trace.ended, trace.began)


@dataclass
class Project:
    """A workspace, as far as a trace can show it."""

    holds: Inventory
    origins: set[int]
    names: set[str]  # of its checkouts and its remote, in lower case

    def share(self, seen: Evidence) -> float:
        return len(seen.files & self.holds.files) / len(seen.files) if seen.files else 1

    def telling(self, seen: Evidence) -> set[int]:
        """What ended before the first commit was more likely an earlier project of the same kind."""
        return seen.files & self.holds.telling if seen.ended + DAY >= self.holds.began else set()

    def is_at_odds(self, seen: Evidence) -> bool:
        """Whether the files are mostly unknown here, and nothing outweighs that."""
        unknown = len(seen.files - self.holds.files) >= _FILES and self.share(seen) < _SHARE
        return unknown and len(self.telling(seen)) < _FILES and not seen.origins & self.origins

    def resembles(self, seen: Evidence, needed: int = _FILES, common: Iterable[set[int]] = ()) -> bool:
        """As a fork does too. Files in `common` are found elsewhere as well, so they tell nothing."""
        if seen.origins & self.origins or (seen.commits & self.holds.commits and not self.is_at_odds(seen)):
            return True
        telling = self.telling(seen)
        for files in common:
            telling = telling - files
        return len(telling) >= needed and self.share(seen) >= _SHARE

    def fits(self, seen: Evidence, needed: int = _FILES, common: Iterable[set[int]] = ()) -> bool:
        return seen.origins <= self.origins and self.resembles(seen, needed, common)

    def is_named_in(self, path: str) -> bool:
        parts = path.lower().split(os.sep)[-2:]
        return any(part == name or part.startswith(f"{name}-") for part in parts for name in self.names)


Session = tuple[str, Trace]  # with the name of its transcript


def judge(sessions: Iterable[Session], ours: Project, rivals: Sequence[Project]) -> Iterator[Claim]:
    """A claim for each session that is, or may be, ours."""
    elsewhere = set[int]().union(*(rival.holds.files for rival in rivals))
    folders = [_Folder(top, each, ours, rivals, elsewhere) for top, each in _by_top(sessions, ours).items()]
    proven = Counter(folder.parent for folder in folders if folder.proven(_FILES))
    shared = {folder.parent for folder in folders if any(folder.foreign)}
    for folder in folders:
        named = os.path.basename(folder.parent).lower() in ours.names
        yield from folder.claims(named and proven[folder.parent] >= _SIBLINGS and folder.parent not in shared)


def _by_top(sessions: Iterable[Session], ours: Project) -> dict[str, list[Session]]:
    """A session may have begun in a subfolder. Its top is the one from which most of its files are ours."""
    placed, shown = [], set()
    for name, trace in sessions:
        telling = {top: len(trace.touched(top) & ours.holds.telling) for top in trace.files}
        top = max(reversed(telling), key=telling.__getitem__) if any(telling.values()) else ""
        if top or trace.origins & ours.origins or trace.commits & ours.holds.commits:
            shown.add(top := top or trace.folder)
        placed.append((top, name, trace))
    tops = defaultdict(list)
    for top, name, trace in sorted(placed, key=lambda each: (each[2].ended, each[1])):
        tops[top or next((above for above in trace.files if above in shown), trace.folder)].append((name, trace))
    return tops


def added_up(parts: Iterable[Evidence]) -> Evidence:
    whole = Evidence()
    for part in parts:
        whole.files |= part.files
        whole.origins |= part.origins
        whole.commits |= part.commits
        whole.ended = max(whole.ended, part.ended)
        whole.began = min(whole.began or part.began, part.began)
    return whole


class _Folder:
    """The sessions of one lost top, oldest first. It may have held different projects at different times."""

    def __init__(
        self, top: str, sessions: list[Session], ours: Project, rivals: Sequence[Project], elsewhere: set[int]
    ) -> None:
        self.top, self.parent, self.sessions, self.ours, self.rivals = top, os.path.dirname(top), sessions, ours, rivals
        self.seen = [Evidence.of(each, top) for _, each in sessions]
        self.foreign = [bool(seen.origins - ours.origins) or self._fits_a_rival(seen) for seen in self.seen]
        self.against = [foreign or ours.is_at_odds(seen) for foreign, seen in zip(self.foreign, self.seen, strict=True)]
        self.common = [elsewhere, added_up(seen for at, seen in enumerate(self.seen) if self.against[at]).files]
        # A fork has our files and our commits, so where one may have lain only the origin proves anything.
        self.forked = any(self.foreign[at] and not ours.is_at_odds(seen) for at, seen in enumerate(self.seen))
        # Projects may take turns in one folder, such as a container's. Neighbours then say nothing of a session.
        returns = sum(against for against, _ in groupby(self.against)) > 1
        self.takes_turns = returns and (any(self.foreign) or sum(self.against) > _STRAY_SHARE * len(self.against))

    def proven(self, needed: int) -> set[int]:
        """Evidence adds up over each run of sessions in which none speaks against us."""
        proven: set[int] = set()
        for against, group in groupby(range(len(self.seen)), self.against.__getitem__):
            run = list(group)
            whole = added_up(self.seen[at] for at in run)
            if against or (self.forked and not whole.origins) or not self.ours.fits(whole, needed, self.common):
                continue
            if not self._fits_a_rival(whole):
                # One file, such as an entry point, may be shared by chance, so it leads only if nothing better does.
                leading = self._showing(run, _FILES - 1) or self._showing(run, 1)
                for leads, stretch in groupby(run, leading.__contains__):
                    some = list(stretch)
                    proven.update(some if leads else self._carried(some))
        return proven

    def _showing(self, sessions: list[int], needed: int) -> set[int]:
        return {at for at in sessions if self.ours.fits(self.seen[at], needed, self.common)}

    def _carried(self, quiet: list[int]) -> set[int]:
        """Of consecutive sessions that show too little of their own, those that go with the ones around them."""
        around = [at for at in (quiet[0] - 1, quiet[-1] + 1) if 0 <= at < len(self.seen)]
        whole = added_up(self.seen[at] for at in quiet)
        if self.ours.is_at_odds(whole) or self._fits_a_rival(whole):
            return set()
        own = self._showing(quiet, 1) if self.ours.fits(whole, _FILES, self.common) else set()
        # Beside a stranger, or with unknown files at either end of the folder's life, they may be another project's.
        beside_a_stranger = self.takes_turns or any(self.against[at] for at in around)
        if beside_a_stranger or (len(around) < 2 and self.ours.share(whole) < 1):
            return own
        times = [self.seen[at].ended for at in around]
        return own | {at for at in quiet if any(abs(self.seen[at].ended - time) <= _NEAR_SECONDS for time in times)}

    def claims(self, among_ours: bool) -> Iterator[Claim]:
        proven = self.proven(1 if among_ours else _FILES)
        rest = Strength.POSSIBLE if proven or among_ours else self._doubt()
        for at, (name, trace) in enumerate(self.sessions):
            strength = rest
            if at in proven:
                strength = Strength.PROVEN
            elif self.ours.resembles(self.seen[at]):
                strength = Strength.LIKELY
            elif self.foreign[at]:
                continue
            elif self.against[at] and proven and not min(proven) < at < max(proven):
                continue  # the folder was another project's before it was ours, or afterwards
            if strength is not None:
                yield Claim(name, trace.folder, self.top, strength)

    def _doubt(self) -> Strength | None:
        """For a folder in which nothing is proven. None if it is clearly not ours."""
        whole, ours = added_up(self.seen), self.ours
        if ours.resembles(whole):
            return Strength.LIKELY
        if any(self.foreign) or ours.is_at_odds(whole) or self._fits_a_rival(whole):
            return None
        if ours.is_named_in(self.top) or ours.telling(whole):
            return Strength.POSSIBLE
        if ours.share(whole) < _SHARE or any(rival.is_named_in(self.top) for rival in self.rivals):
            return None
        return Strength.POSSIBLE if whole.files else Strength.UNKNOWN

    def _fits_a_rival(self, seen: Evidence) -> bool:
        return any(rival.fits(seen) for rival in self.rivals)
