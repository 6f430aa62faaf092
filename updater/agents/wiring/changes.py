"""From the parts that an agent wants to the change that each of its files needs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from updater.agents.wiring import user_files
from updater.agents.wiring.document import Document
from updater.agents.wiring.json_document import JsonDocument
from updater.agents.wiring.parts import MARK, Edit, File, Part
from updater.errors import LearnmdError

_MAX_MEGABYTES = 200
_BOM = "\ufeff"


@dataclass(frozen=True)
class Change:
    parts: Sequence[Part]  # all in one file
    removing: bool
    before: bytes | None  # None: no file
    after: bytes | None
    untouched: bool  # the file holds nothing of ours

    @property
    def path(self) -> str:
        return self.parts[0].path

    @property
    def needed(self) -> bool:
        return self.before != self.after or (self.is_launcher and not (self.removing or os.access(self.path, os.X_OK)))

    @property
    def declined(self) -> bool:
        """A file of the user's stands where ours would."""
        part = self.parts[0]
        taken = self.before is not None and self.untouched
        return taken and not self.removing and isinstance(part, File) and part.text is not None

    @property
    def is_read_only(self) -> bool:
        target = Path(os.path.realpath(self.path))
        folder = next(parent for parent in target.parents if parent.exists())
        return not _is_writable(folder) or (target.exists() and not _is_writable(target))

    @property
    def is_launcher(self) -> bool:
        return isinstance(part := self.parts[0], File) and part.is_launcher

    @property
    def verb(self) -> str:
        return "remove" if self.removing or self.after is None else "add" if self.untouched else "update"


def by_file(parts: Sequence[Part]) -> list[list[Part]]:
    return [[part for part in parts if part.path == path] for path in dict.fromkeys(part.path for part in parts)]


def plan(parts: Sequence[Part], removing: bool = False) -> Change:
    """What one file needs. Nothing is written, and a file that cannot be read or parsed is refused."""
    first = parts[0]
    before = _read(first.path)
    if isinstance(first, File):
        ours = before is not None and MARK.encode() in before
        stays = (before is not None and not ours) or (removing and first.is_launcher)
        after = before if stays else None if removing else first.content()
        return Change(parts, removing, before, after, not ours)
    edits = [part for part in parts if isinstance(part, Edit)]
    bare = _edited(edits, before, removing=True)
    if not removing:
        after = _edited(edits, before, removing=False)
    else:
        after = before if bare == before else _restored(edits, bare)
    return Change(parts, removing, before, after, bare == before)


def alone(edits: Sequence[Edit]) -> str:
    """The text of a file that holds nothing but these."""
    return (_edited(edits, None, removing=False) or b"").decode()


def apply(change: Change) -> None:
    # Planned again, since a running agent may have saved the file while the user was reading the plan.
    fresh = plan(change.parts, change.removing)
    if fresh.needed:
        if fresh.is_read_only:
            raise LearnmdError(f"{fresh.path} is read-only; make it writable and try again.")
        user_files.replace(fresh.path, fresh.before, fresh.after, fresh.untouched)
        if fresh.is_launcher:
            os.chmod(fresh.path, 0o700)


def _read(path: str) -> bytes | None:
    if os.path.exists(path) and not (os.path.isfile(path) and os.path.getsize(path) <= _MAX_MEGABYTES << 20):
        raise LearnmdError(f"{path} is not a regular file of at most {_MAX_MEGABYTES} MB; move it aside.")
    try:
        return user_files.read(path)
    except OSError as error:
        raise LearnmdError(f"Cannot read {path} ({error.strerror}); fix that and try again.") from None


def _is_writable(path: Path) -> bool:
    """The mode counts even for root, who could otherwise damage a Nix store."""
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


def _restored(edits: Sequence[Edit], bare: bytes | None) -> bytes | None:
    """If nothing else has changed since `init`, the file as it was then, down to its empty tables and blank lines."""
    original = user_files.original(edits[0].path)
    unchanged = _edited(edits, _edited(edits, original, removing=False), removing=True) == bare
    return original if unchanged else bare


def _edited(edits: Sequence[Edit], data: bytes | None, removing: bool) -> bytes | None:
    path = edits[0].path
    try:
        text = (data or b"").decode()
        newline = "\r\n" if 0 < text.count("\n") == text.count("\r\n") else "\n"
        document = _document(edits, text.removeprefix(_BOM).replace(newline, "\n"))
        unedited = document.text
        for edit in edits:
            (edit.take_out if removing else edit.put)(document)
        if document.text == unedited:
            return data
        return ((_BOM if text.startswith(_BOM) else "") + document.text.replace("\n", newline)).encode()
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise LearnmdError(f"{path} is not valid ({cause}) and was left as it is; fix it and try again.") from None


def _document(edits: Sequence[Edit], text: str) -> Document:
    if edits[0].path.endswith(".toml"):
        from updater.agents.wiring.toml_document import TomlDocument

        return TomlDocument(text)
    return JsonDocument(text, any(edit.comments for edit in edits))
