"""What a checkout shows of the things that a sentence names."""

import os
from functools import cached_property
from pathlib import Path

from updater.language.words import pattern

_MANIFESTS = ("package.json", "pyproject.toml", "requirements.txt", "Cargo.toml", "go.mod", "Gemfile", "composer.json")
_MANIFEST_BYTES = 200_000
# A name with a version after it, in any of those files.
_DEPENDENCY = r"""(?m)(?:^|["'/\t])([a-z][\w.-]{1,60})(?:["']?(?:: | = |, )["'][\^~>=< ]{0,3}\d|[><=~]=| v\d| = \{)"""


class Checkout:
    def __init__(self, root: str) -> None:
        self._root = Path(root)

    def holds(self, path: str) -> bool:
        """Whether a relative path exists inside it."""
        inside = not os.path.isabs(path) and ".." not in path and path.strip("./") != ""
        return inside and os.path.lexists(self._root / path)

    def depends_on(self, name: str) -> bool:
        return name in self._dependencies

    @cached_property
    def _dependencies(self) -> frozenset[str]:
        names: set[str] = set()
        for manifest in (self._root / name for name in _MANIFESTS):
            if os.path.isfile(manifest) and not manifest.is_symlink() and os.access(manifest, os.R_OK):
                with manifest.open(encoding="utf-8", errors="replace") as file:
                    names.update(pattern(_DEPENDENCY).findall(file.read(_MANIFEST_BYTES).lower()))
        return frozenset(names)
