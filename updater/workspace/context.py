"""What every use case starts from."""

from __future__ import annotations

import os

from updater.store.database import Store
from updater.workspace.checkout import Checkout
from updater.workspace.locating import locate
from updater.workspace.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any


class Context:
    """The store, as seen from one folder."""

    about: Collection[str] | None = None  # in a dry run that changes only some cards: their ids

    def __init__(self, store: Store, cwd: str, checkout: Checkout | None = None, settings: Settings | None = None):
        """The checkout and the settings are looked up, unless they are given."""
        self.store = store
        self.cwd = cwd
        self.checkout = checkout or locate(store, cwd)
        self.workspace = self.checkout.workspace
        self.settings = settings or self.read_settings()

    @classmethod
    def here(cls) -> Context:
        return cls(Store.open(), os.getcwd())

    @property
    def is_dry_run(self) -> bool:
        return self.store.is_scratch

    def read_settings(self) -> Settings:
        from updater.workspace.config_file import load_settings

        return load_settings(self.aliases())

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

    def clear_state(self, name: str) -> None:
        self.store.run("DELETE FROM workspace_state WHERE workspace = ? AND name = ?", self.workspace, name)


def forget_state(store: Store, workspace: int) -> None:
    store.run("DELETE FROM workspace_state WHERE workspace = ?", workspace)


def clear_everywhere(store: Store, name: str) -> None:
    store.run("DELETE FROM workspace_state WHERE name = ?", name)
