"""Settling merge conflicts in guides, after git has stopped or as its merge driver. It needs no store."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from updater.agents_md.merges.bullet_sets import Merged
from updater.agents_md.merges.conflicts import USUAL_SIZE
from updater.agents_md.merges.resolution import Resolution, Sources, resolve
from updater.errors import LearnmdError
from updater.store.whole_file import keep_owner, write_whole
from updater.workspace import jujutsu
from updater.workspace.checkout import is_top, root_of
from updater.workspace.git import git_bytes

_MARKDOWN = (".md", ".mdc", ".mdx", ".markdown")
_BASE, _OURS, _THEIRS = "123"
# The blob of each version of a file, by its stage in git's index.
Stages = dict[str, str]


@dataclass
class Report:
    settled: list[str] = field(default_factory=list)  # files with no conflict left
    notes: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)


def resolve_files(paths: Sequence[str]) -> Report:
    report = Report()
    for path in dict.fromkeys(map(os.path.realpath, paths)):
        root = root_of(os.path.dirname(path))
        _resolve_file(report, root, Path(path), is_named=True)
    return report


def resolve_checkout(folder: str) -> Report:
    report, root = Report(), root_of(os.path.realpath(folder))
    if not _has_index(root):
        raise LearnmdError(f"{folder} is in no git checkout; run `learnmd resolve` in one, or name the file.")
    unmerged = _stages(root, "--unmerged")
    for name in dict.fromkeys([*unmerged, *_marked(root)]):
        path = Path(root, name)
        may_be_guide = path.suffix.lower() in ("", *_MARKDOWN) and path.is_file() and not path.is_symlink()
        if not (may_be_guide and _resolve_file(report, root, path, is_named=False)) and name in unmerged:
            report.left.append(f"{_shown(path)}: git lists it as unmerged, and learnmd has nothing to settle in it.")
    return report


def drive(base: str, ours: str, theirs: str, marker_size: int) -> Report:
    """Leave the merge in `ours`, as git asks of a driver."""
    report, versions = Report(), [Path(name).read_bytes() for name in (base, ours, theirs)]
    merged, is_clean = _merge_lines(os.getcwd(), versions, marker_size)
    # Whatever fails below, git must not be left with one side and no markers.
    Path(ours).write_bytes(merged)
    try:
        resolution = resolve(merged, Sources(versions[0], versions[1], versions[2], merged), marker_size)
    except LearnmdError:
        resolution = Resolution(merged, [])
    Path(ours).write_bytes(resolution.data)
    report.left += _what_is_left("", resolution)
    if resolution.data == merged and not (is_clean or report.left):
        report.left.append("The file has conflicts that learnmd cannot read; settle them by hand.")
    return report


def _resolve_file(report: Report, root: str, path: Path, is_named: bool) -> bool:
    """False if it is no guide."""
    name, data = _shown(path), path.read_bytes()
    in_git = path.relative_to(root).as_posix()
    unmerged = _stages(root, "--unmerged", in_git).get(in_git, {})
    # git remembers the versions of a file that was staged with its markers.
    stages = unmerged or _stages(root, "--resolve-undo", in_git).get(in_git, {})
    try:
        resolution = resolve(data, _sources(root, stages))
    except LearnmdError as error:
        if not is_named:
            return False
        raise LearnmdError(str(error).replace("AGENTS.md", name)) from None
    if not (is_named or resolution.has_sections):
        return False
    if resolution.data != data:
        _replace(path, data, resolution.data)
        if resolution.lacked_base:
            report.notes.append(f"{name}: git no longer knows what each side deleted, so both sides' bullets are kept.")
    if unmerged and not {_OURS, _THEIRS} <= unmerged.keys():
        report.left.append(f"{name}: only one side has this file; keep it with `git add`, or drop it with `git rm`.")
    elif resolution.left:
        report.left += _what_is_left(name, resolution)
    elif unmerged or resolution.data != data:
        report.settled.append(name)
    return True


def _replace(path: Path, before: bytes, after: bytes) -> None:
    if path.read_bytes() != before:
        raise LearnmdError(f"{_shown(path)} was saved meanwhile, so it is left alone; run `learnmd resolve` again.")
    stat = path.stat()
    write_whole(path, after, stat.st_mode)
    os.chmod(path, stat.st_mode)
    keep_owner(path, stat)


def _what_is_left(name: str, resolution: Resolution) -> Iterator[str]:
    for line in resolution.left:
        yield f"{f'{name}:' if name else 'Line '}{line}: settle this conflict by hand."
    yield from map(_dispute, resolution.disputed)


def _dispute(merged: Merged) -> str:
    piece = merged.base or merged.kept
    assert piece and piece.bullet
    if merged.ours and merged.theirs:
        return f'The two sides changed "{piece.bullet.text}" in different ways.'
    return f'One side deleted "{piece.bullet.text}" and the other changed it.'


def _has_index(root: str) -> bool:
    return is_top(root) and not jujutsu.git_store(root)


def _stages(root: str, option: str, *names: str) -> dict[str, Stages]:
    listed = git_bytes(root, "ls-files", "-z", option, "--", *names) if _has_index(root) else b""
    if listed is None:
        raise LearnmdError(f"git cannot read the index of {root}; run `git status` there to see why.")
    found: dict[str, Stages] = {}
    for entry in filter(None, os.fsdecode(listed).split("\0")):
        _, blob, stage = entry.partition("\t")[0].split()
        found.setdefault(entry.partition("\t")[2], {})[stage] = blob
    return found


def _marked(root: str) -> list[str]:
    """Markdown files that were staged or committed with their markers."""
    search = "grep", "--no-color", "-lzIE", f"^<{{{USUAL_SIZE},}} ", "--", *(f":(icase)*{each}" for each in _MARKDOWN)
    return list(filter(None, os.fsdecode(git_bytes(root, "--no-literal-pathspecs", *search) or b"").split("\0")))


def _sources(root: str, stages: Stages) -> Sources | None:
    blobs = (git_bytes(root, "cat-file", "blob", stages[n]) if n in stages else b"" for n in (_BASE, _OURS, _THEIRS))
    base, ours, theirs = blobs
    if base is None or ours is None or theirs is None or not {_OURS, _THEIRS} <= stages.keys():
        return None
    return Sources(base, ours, theirs, _merge_lines(root, [base, ours, theirs], USUAL_SIZE)[0])


def _merge_lines(folder: str, versions: list[bytes], marker_size: int) -> tuple[bytes, bool]:
    """git's own merge of base, ours and theirs, and whether it is clean."""
    with tempfile.TemporaryDirectory() as scratch:
        base, ours, theirs = paths = [Path(scratch, name) for name in ("base", "ours", "theirs")]
        for path, data in zip(paths, versions, strict=True):
            path.write_bytes(data)
        options = f"--marker-size={marker_size}", "-Lours", "-Lbase", "-Ltheirs"
        answer = git_bytes(folder, "merge-file", *options, str(ours), str(base), str(theirs))
        return ours.read_bytes(), answer is not None


def _shown(path: Path) -> str:
    try:
        return os.path.relpath(path)
    except ValueError:  # on another drive
        return str(path)
