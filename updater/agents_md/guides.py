"""What the checkout's guides already say: AGENTS.md, its kin, and the files that they import."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path, PurePosixPath

from updater.agents_md import document, file
from updater.agents_md.document import Document
from updater.agents_md.inventory import Inventory
from updater.errors import LearnmdError
from updater.store.home import is_within, stamp
from updater.workspace.checkout import AGENTS_MD, GUIDE_NAMES

# Agents follow imports five deep. Each file can name many, so it is their number that is bounded.
_MAX_FILES = 100
_IMPORT = re.compile(r"`[^`]*`|(?<![\w/])@([\w./-]+\.(?:mdx?|mdc|markdown|rst|txt))\b", re.I)


class Guides:
    def __init__(
        self, root: str, globs: Mapping[str, Sequence[str]], is_excluded: Callable[[str], bool], kept: Iterable[str]
    ) -> None:
        """`globs` gives, for each agent, the files that it loads from a folder. The bullets of `kept` are cards."""
        self._kept = [Path(os.path.realpath(Path(root, name))) for name in kept]
        self._root, self._globs, self._is_excluded = Path(root), globs, is_excluded
        self._inventory = Inventory(root)
        self._documents: dict[Path, Document] = {}

    def text(self, places: Iterable[str], agents: Collection[str]) -> list[str]:
        """The hand-written statements of the `documents`."""
        found = []
        for name, parsed in self.documents(places, agents).items():
            found += parsed.hand_written
            if self._root / name not in self._kept:
                found += (bullet.text for bullet in parsed.bullets)
        return list(dict.fromkeys(found))

    def documents(self, places: Iterable[str], agents: Collection[str]) -> dict[str, Document]:
        """By name, the guides that apply to work at these relative paths, to go with these agents' words.

        An ignored or `.local.` file is not the team's, and has been seen only by the agent that loads it.
        """
        pending, seen, found = [("", self._kept[0]), *self._candidates(places)], set[Path](), {}
        for owner, path in pending:  # imports are appended on the way
            real = Path(os.path.realpath(path))
            if real in seen or not is_within(str(real), str(self._root)) or not os.path.isfile(real):
                continue
            is_withheld = real != self._kept[0] and set(agents) != {owner} and self._is_personal(real)
            if is_withheld or len(seen) >= _MAX_FILES or self._is_excluded(str(real)):
                continue
            seen.add(real)
            parsed = self._read(real)
            found[real.relative_to(self._root).as_posix()] = parsed
            pending += ((owner, path.parent / name) for text in parsed.prose for name in _IMPORT.findall(text) if name)
        return found

    def _candidates(self, places: Iterable[str]) -> Iterator[tuple[str, Path]]:
        paths = set(map(PurePosixPath, ["", *places]))
        for folder in sorted({each for path in paths for each in (path, *path.parents)}, key=lambda each: each.parts):
            if os.path.isdir(place := self._root / folder):
                yield "", place / AGENTS_MD
                for owner, globs in self._globs.items():
                    yield from ((owner, path) for glob in globs for path in sorted(place.glob(glob)))

    def _is_personal(self, path: Path) -> bool:
        ignored = ("ls-files", "--others", "--ignored", "--exclude-standard", "--", f":(literal){path}")
        return ".local." in path.name.lower() or bool(self._inventory.ask(*ignored))

    def _read(self, path: Path) -> Document:
        if path not in self._documents:
            self._documents[path] = _parsed(path)
        return self._documents[path]


def is_given(root: str, guide: str, rule: str) -> bool:
    """Whether that guide has the rule, word for word. If it has been renamed, one at the top will do."""
    paths = (os.path.realpath(os.path.join(root, name)) for name in (guide, *GUIDE_NAMES))
    return any(rule in _said(path, stamp(path)) for path in paths if is_within(path, root) and os.path.isfile(path))


@lru_cache(maxsize=16)
def _said(path: str, version: str) -> frozenset[str]:
    parsed = _parsed(Path(path))
    return frozenset([*parsed.prose, *parsed.rules.values(), *(bullet.text for bullet in parsed.bullets)])


def _parsed(path: Path) -> Document:
    try:
        return document.parse((file.read(path) or b"").decode(errors="replace").encode())
    except (LearnmdError, OSError):  # a run that writes the file reports it; the rest can do without
        return document.parse(b"")
