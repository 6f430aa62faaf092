"""What every use case starts from."""

from __future__ import annotations

import os

from updater.store.database import Store
from updater.workspace.checkout import locate
from updater.workspace.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Context:
    """The store, as seen from one folder."""

    def __init__(self, store: Store, cwd: str) -> None:
        self.store = store
        self.cwd = cwd
        self.checkout = locate(store, cwd)
        self.workspace = self.checkout.workspace
        self.settings = Settings(store, self.workspace)

    @classmethod
    def here(cls) -> Context:
        return cls(Store.open(), os.getcwd())

    def aliases(self) -> list[str]:
        """Every id that this workspace has had, the current one first."""
        earlier = "SELECT alias FROM aliases WHERE workspace = ? AND alias != ?"
        return [self.checkout.alias, *self.store.column(earlier, self.workspace, self.checkout.alias)]

    def state(self, name: str) -> Any:
        """A small remembered fact about this workspace, or None."""
        return self.store.value(
            "SELECT value FROM workspace_state WHERE workspace = ? AND name = ?", self.workspace, name
        )

    def set_state(self, name: str, value: str | float = 1) -> None:
        self.store.run("INSERT OR REPLACE INTO workspace_state VALUES (?, ?, ?)", self.workspace, name, value)
