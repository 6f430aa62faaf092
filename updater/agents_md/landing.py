"""Noticing that a branch was merged without one of its bullets. After a squash, no commit shows the removal."""

import re
from collections.abc import Iterable, Iterator, Mapping

from updater.agents_md.versions import Version, Versions
from updater.language.similarity import likeness
from updater.workspace.git import git, git_bytes

_MOST_COMMITS, _MOST_PATHS = 200, 50
# A bullet on the trunk that is this like ours is what review made of it.
_ALIKE = 0.4

# A commit's time, and for each path that it changed, the blobs before and after.
_Commit = tuple[float, dict[str, tuple[str, str]]]


def landed_without(versions: Versions, lost: Mapping[str, float], tips: Iterable[str], trunk: str) -> dict[str, float]:
    """When the trunk, which lacks the `lost` wordings, took in the work that each was committed with."""
    found: dict[str, float] = {}
    for tip, version in versions.at_each(tips).items():
        wanted = version.bullets.keys() & lost
        if git_bytes(versions.root, "merge-base", "--is-ancestor", tip, trunk) is not None:
            times = dict.fromkeys(wanted, max((at for at, _ in _commits(versions, "-n1", tip)), default=0.0))
        else:
            times = dict(_squashed(versions, version, wanted, tip, trunk))
        found |= {text: max(at, found.get(text, 0)) for text, at in times.items()}
    return found


def _squashed(
    versions: Versions, version: Version, wanted: Iterable[str], tip: str, trunk: str
) -> Iterator[tuple[str, float]]:
    branch = list(_commits(versions, "--no-merges", f"{trunk}..{tip}"))
    paths = list(dict.fromkeys([versions.name, *(path for _, changes in branch for path in changes)]))[:_MOST_PATHS]
    arrived = {
        mark: commit[0]
        for commit in _commits(versions, "--first-parent", "-m", f"{tip}..{trunk}", "--", *paths)
        for mark in _marks(versions, commit).values()
    }
    on_trunk = versions.at(trunk).bullets
    new = [text for text in on_trunk.keys() - version.says if text in arrived]
    for text in wanted:
        company = [mark for name, mark in _company(versions, branch, text).items() if name in (*paths, *version.says)]
        times = [arrived[mark] for mark in company if mark in arrived]
        if 2 * len(times) < len(company) and on_trunk.keys().isdisjoint(company):
            times = []
        if times := times or [arrived[each] for each in new if likeness(text, each) >= _ALIKE]:
            yield text, max(times)


def _company(versions: Versions, branch: list[_Commit], text: str) -> dict[str, str]:
    """What came with a bullet or after it; failing that, just before. Earlier work may be another pull request."""
    company: dict[str, str] = {}
    is_passed = False
    for commit in branch:
        marks = _marks(versions, commit)
        is_passed |= bool(marks.pop(text, ""))
        company = marks | company
        if is_passed and company:
            break
    return company if is_passed else {}


def _marks(versions: Versions, commit: _Commit) -> dict[str, str]:
    """What a commit brought, in a form that a squash keeps: each file's blob, and each new bullet."""
    marks = {path: f"{path} {after}" for path, (_, after) in commit[1].items()}
    if marks.pop(versions.name, ""):
        before, after = map(versions.of_blob, commit[1][versions.name])
        marks |= {text: text for text in after.bullets.keys() - before.says}
    return marks


def _commits(versions: Versions, *range_: str) -> Iterator[_Commit]:
    """Newest first."""
    options = "--no-show-signature", "--no-follow", "--raw", "--no-abbrev", "--no-renames", f"-n{_MOST_COMMITS}"
    for entry in git(versions.root, "log", *options, "--format=%x00%ct", *range_).split("\0")[1:]:
        changes = re.findall(r"^:\d+ \d+ (\w+) (\w+) \w+\t(.*)", entry, re.M)
        yield float(entry.split()[0]), {path: (before, after) for before, after, path in changes}
