"""Noticing that a branch was merged without one of its bullets. After a squash, no commit shows the removal."""

from collections.abc import Iterator, Mapping, Set

from updater.agents_md.document import Bullet
from updater.agents_md.rewording import pairs
from updater.agents_md.versions import Commit, Versions
from updater.workspace.git import git_bytes

_MOST_COMMITS, _MOST_PATHS = 200, 30


class Landing:
    """Of branches on one target, which lacks the wordings that are asked about."""

    def __init__(self, versions: Versions, target: str, written: Mapping[str, float]) -> None:
        self.versions, self.target, self.written = versions, target, written

    def times(self, tip: str, wanted: Set[str], is_proposed: bool) -> Iterator[tuple[str, float]]:
        """When the target took in the work that each wording was committed with."""
        if git_bytes(self.versions.root, "merge-base", "--is-ancestor", tip, self.target) is not None:
            yield from ((text, commit.at) for commit in self._commits("-n1", tip) for text in wanted)
            return
        branch = self._commits("--no-merges", f"{self.target}..{tip}")
        arrivals = "--first-parent", "-m", f"{tip}..{self.target}"
        guides = self._commits(*arrivals, "--", *self.versions.names)
        for text in wanted:
            yield from ((text, commit.at) for commit in guides if self._is_company(text, commit.added))
        works = {text: _work_with(branch, text, is_proposed) for text in wanted}
        for count in set(filter(None, works.values())):
            if at := self._arrival(branch[:count], arrivals):
                yield from ((text, at) for text in wanted if works[text] == count)

    def _is_company(self, text: str, added: Mapping[str, Bullet]) -> bool:
        """One written together with it, or a rewording. Any other of ours may have come by another branch."""
        theirs = [bullet for other, bullet in added.items() if other not in self.written]
        return any(self.written.get(other) == self.written[text] for other in added) or bool(
            pairs({text: text}, theirs)
        )

    def _arrival(self, work: list[Commit], arrivals: tuple[str, ...]) -> float:
        """When most of the lines that these commits added had reached the target, or 0. Review changes some."""
        paths = "--", *list(dict.fromkeys(path for commit in work for path in commit.paths))[:_MOST_PATHS]
        ours = self.versions.added_lines("--no-walk", *(commit.id for commit in work), *paths)
        theirs = self.versions.added_lines(f"-n{_MOST_COMMITS}", *arrivals, *paths)
        times = sorted(theirs[line] for line in ours if line in theirs)
        return times[len(ours) // 2] if 2 * len(times) > len(ours) else 0

    def _commits(self, *limits: str) -> list[Commit]:
        return list(self.versions.log(f"-n{_MOST_COMMITS}", *limits))


def _work_with(branch: list[Commit], text: str, is_proposed: bool) -> int:
    """How many of the latest commits go with a bullet. Earlier ones may be another pull request."""
    count = next((number for number, commit in enumerate(branch, 1) if text in commit.added), 0)
    with_files = next((number for number, commit in enumerate(branch, 1) if commit.paths), 0)
    if not (count and with_files):
        return 0
    # A bullet that was committed alone and last goes with the work before it, if it was pushed with that.
    return max(count, with_files) if is_proposed or with_files <= count else 0
