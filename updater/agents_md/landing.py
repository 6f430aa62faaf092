"""Noticing that a branch was merged without one of its bullets. After a squash, no commit shows the removal."""

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from updater.agents_md.versions import Versions
from updater.language.similarity import likeness
from updater.workspace.git import git_bytes

_MOST_COMMITS, _MOST_PATHS = 200, 50
# A new bullet on the trunk that is this like ours is what review made of it.
_ALIKE = 0.4


class _Commit(NamedTuple):
    """What it brought, in forms that a squash keeps."""

    at: float
    files: dict[str, str]  # the blob of each other file that it changed
    bullets: Set[str]


def landed_without(
    versions: Versions, lost: Set[str], written: Mapping[str, float], tips: Iterable[str], trunk: str
) -> dict[str, float]:
    """When the trunk, which lacks the `lost` wordings, took in the work that each was committed with."""
    found: dict[str, float] = {}
    for tip, version in versions.at_each(tips).items():
        wanted = version.bullets.keys() & lost
        if git_bytes(versions.root, "merge-base", "--is-ancestor", tip, trunk) is not None:
            times = dict.fromkeys(wanted, max((commit.at for commit in _commits(versions, "-n1", tip)), default=0.0))
        else:
            times = dict(_squashed(versions, wanted, written, tip, trunk))
        found |= {text: max(at, found.get(text, 0)) for text, at in times.items()}
    return found


def _squashed(
    versions: Versions, wanted: Set[str], written: Mapping[str, float], tip: str, trunk: str
) -> Iterator[tuple[str, float]]:
    branch = list(_commits(versions, "--no-merges", f"{trunk}..{tip}"))
    company = {text: _files_with(branch, text) for text in wanted}
    paths = {path for files in company.values() for path, _ in files}
    arrivals = list(_commits(versions, "--first-parent", "-m", f"{tip}..{trunk}", "--", versions.name, *paths))
    files = {file: commit.at for commit in arrivals for file in commit.files.items()}
    bullets = {text: commit.at for commit in arrivals for text in commit.bullets}
    for text in wanted:
        times = [files[file] for file in company[text] if file in files]
        if 2 * len(times) < len(company[text]):
            times = []
        # Any other bullet of ours may have got there by another branch.
        times += (at for other, at in bullets.items() if written.get(other) == written[text])
        times += (at for other, at in bullets.items() if other not in written and likeness(text, other) >= _ALIKE)
        if times:
            yield text, max(times)


def _files_with(branch: list[_Commit], text: str) -> list[tuple[str, str]]:
    """Those committed with a bullet or after it, or else just before. Earlier work may be another pull request."""
    files: dict[str, str] = {}
    is_passed = False
    for commit in branch:
        files, is_passed = commit.files | files, is_passed or text in commit.bullets
        if is_passed and files:
            return list(files.items())[:_MOST_PATHS]
    return []


def _commits(versions: Versions, *limits: str) -> Iterator[_Commit]:
    """Newest first."""
    for at, _, changes in versions.log(f"-n{_MOST_COMMITS}", *limits):
        before, after = map(versions.of_blob, changes.pop(versions.name, ("", "")))
        yield _Commit(at, {path: blob for path, (_, blob) in changes.items()}, after.bullets.keys() - before.says)
