"""The work at hand: where a session is, and what its prompt names."""

from __future__ import annotations

import os

from updater.store.home import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from updater.recall.query import Query
    from updater.workspace.globs import Globs


class Work:
    def __init__(
        self, root: str, cwd: str, query: Query | None, globs: Callable[[], Mapping[str, str]] | None = None
    ) -> None:
        """`cwd` is a real path. `globs` gives the cards' globs, where they are compiled already."""
        self.root, self._query, self._precompiled = root, query, globs
        self._globs: Globs | None = None
        self.mentioned = query.paths if query else []
        # Relative to the checkout's root: the current folder, the paths that the prompt names, and both.
        self.folder = self._relative(cwd)
        self.named = [self._relative(path) for path in self.mentioned]
        below = [f"{self.folder}/{path}" for path in self.named] if self.folder else []
        self.paths = list(filter(None, [*self.named, *below, self.folder]))

    @property
    def stems(self) -> list[str]:
        return self._query.stems if self._query else []

    def is_under(self, glob: str) -> bool:
        from updater.workspace.globs import Globs

        self._globs = self._globs or Globs(self._precompiled)
        return self._globs.matches(glob, self.paths)

    def _relative(self, path: str) -> str:
        if os.path.isabs(path) and is_within(path, self.root):
            path = path[len(self.root) :]
        return path.replace(os.sep, "/").removeprefix("./").strip("/")
