"""Reading a checkout's snapshot: all that a usual hook event needs, without SQLite. snapshots.py writes it.

It is five lines of JSON. Every event parses the first, and only some the cards, the globs, what tool calls are
screened with, or the checks. Those are an object each, parted by tabs.
"""

from __future__ import annotations

import os
import sys

from updater import __version__, internals
from updater.store.home import inode, is_within, read, store_path
from updater.workspace import freshness
from updater.workspace.checkout import Checkout
from updater.workspace.settings import SETTINGS, Settings, comparable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    # Its own folder, its path, the checksums of what it says, and its live cards in the form of `SessionState.held`.
    Guide = tuple[str, str, list[str], str]

# Compiled globs suit one version of Python only.
FORMAT = f"5 {__version__} {sys.hexversion}"


def excluded_by_environment() -> str:
    return os.environ.get(SETTINGS["exclude"].variable, "")


class Snapshot:
    is_behind = False  # a guide, the branch or a card file has changed, and no sync has taken that in

    def __init__(self, head: dict[str, Any], lines: list[bytes], is_outdated: bool) -> None:
        self._head, self.is_outdated = head, is_outdated
        self._standing, self._globs, self._watch, self._checks = lines
        self._watched: dict[str, Any] | None = None
        self._parsed: dict[str, Any] | None = None
        self._compiled: dict[str, str] | None = None
        self.checkout = Checkout(head["checkout"])
        self.settings = Settings(head["settings"], head["problem"])
        self.look = freshness.Look(**head["look"])
        self.autolearn: bool = head["autolearn"]
        self.version: str = head["version"]  # differs whenever other cards may apply
        self.branch: str = head["branch"]
        # Each card's id and checksum; None if there are more than a session could be given.
        self.every_card: dict[str, str] | None = head["every_card"]

    @classmethod
    def read(cls, root: str) -> Snapshot | None:
        """None if there is none, or if it is damaged, of another version or of another store."""
        lines = read(freshness.snapshot_path(root)).split(b"\n")
        head = internals.load_object(lines[0]) if len(lines) == 6 else None
        if not head or head.get("of") != [FORMAT, root, inode(store_path())]:
            return None
        return cls(head, lines[1:5], bool(lines[5]))

    def excludes(self, cwd: str) -> bool:
        """`cwd` is a real path. For one outside the checkout, the verdict is on its top."""
        root = self.checkout.root
        verdict, below = self._head["excluded"], cwd[len(root) :] if is_within(cwd, root) else ""
        if isinstance(verdict, bool) or not below:
            return verdict is True
        pattern = internals.load_pattern(verdict["pattern"])
        return any(pattern.match(comparable(top + below)) for top in verdict["tops"])

    def guides_over(self, cwd: str) -> list[Guide]:
        """The guides that speak for that folder."""
        return [guide for guide in self._head["guides"] if is_within(cwd, guide[0])]

    def changes(self) -> str:
        """Why it must be written again; empty if it need not be. `look` tells of guides and card files."""
        return self.setup_changes() + (f"outdated {self.version}" if self.is_outdated else "")

    def setup_changes(self) -> str:
        """After one of these the folder may be another repository, or excluded, so nothing in it can be trusted."""
        changes = freshness.changes(self._head["stamps"]) + ("" if self.checkout.is_current() else "identity")
        return changes + ("" if self._head["environment"] == excluded_by_environment() else "environment")

    def standing(self) -> dict[str, Any]:
        """The always-`cards` and bullets, the `fillers`, each best first, their `rivals`, and `outdated` bullets."""
        if self._parsed is None:
            nothing: dict[str, Any] = {"cards": [], "fillers": [], "rivals": [], "outdated": []}
            self._parsed = internals.load_object(self._standing) or nothing
        return self._parsed

    def live_cards(self) -> dict[str, str]:
        """The id and checksum of each card that it knows to apply; of all that do, unless there are very many."""
        if self.every_card is not None:
            return self.every_card
        from updater.recall.hit import Hit

        return {card["id"]: Hit(card).checksum for name in ("cards", "fillers") for card in self.standing()[name]}

    def globs(self) -> dict[str, str]:
        """Those of every live card, compiled."""
        if self._compiled is None:
            self._compiled = internals.load_object(self._globs) or {}
        return self._compiled

    def watch(self) -> dict[str, Any]:
        """The checks' `gate`, and the `places` and `commands` that cards name. Empty if there is none of them."""
        if self._watched is None:
            self._watched = internals.load_object(self._watch) or {}
        return self._watched

    def checks(self, numbers: Iterable[int] | None = None) -> list[dict[str, Any]]:
        """All that are on, or those with these numbers in the gate."""
        stored = self._checks.split(b"\t")
        chosen = stored if numbers is None else [stored[number] for number in sorted(numbers)]
        return [check for check in map(internals.load_object, chosen) if check]
