"""Which cards apply in a checkout, on its branch, to the work at hand."""

from __future__ import annotations

import os

from updater.store.home import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _sqlite3 import Row
    from collections.abc import Collection

    from updater.recall.query import Query
    from updater.workspace.context import Context

# Takes the workspace and the checkout's root.
IN_VIEW = "(scope = 'global' OR workspace = ?1) AND cards.checkout IN ('', ?2)"

# `placed` is the card's wording in this checkout's AGENTS.md. Also takes the branch.
_APPLYING = f"""
    SELECT id, cards.text, kind, scope, cards.checkout, branch, language, paths, triggers, key, replaces,
        placements.text AS placed,
        key != '' OR EXISTS (SELECT 1 FROM cards o WHERE o.replaces = cards.id AND o.replaces != '') AS contested
    FROM cards INDEXED BY {{index}}
    LEFT JOIN placements ON placements.checkout = ?2 AND card = id AND place != 'absent'
    WHERE {IN_VIEW} AND status = 'live' AND flag != 'stale' AND (origin != 'adopted' OR placed IS NOT NULL)
        AND (branch = '' OR ?3 GLOB branch) AND {{column}} != '' AND {{column}} IN ({{values}})"""
_INDEXES = {"id": "sqlite_autoindex_cards_1", "key": "cards_by_key", "replaces": "cards_by_replaces"}


def placeholders(values: Collection[object]) -> str:
    """Placeholders for an SQL list."""
    return ",".join("?" * len(values))


class Scope:
    def __init__(self, ctx: Context, query: Query, kind: str = "", reach: str = "") -> None:
        """`kind` and `reach` (workspace or global) keep only such cards."""
        self.ctx, self.store, self.query, self.kind, self.reach = ctx, ctx.store, query, kind, reach
        self.view = ctx.workspace, ctx.checkout.root, ctx.checkout.branch()
        sql = "SELECT id, size FROM collections WHERE (workspace IS NULL OR workspace = ?) AND checkout IN ('', ?)"
        collections = self.store.rows(sql, *self.view[:2])
        self.size: int = sum(size for _, size in collections)
        # The condition for postings in view.
        self.in_view = f"collection IN ({','.join(str(collection) for collection, _ in collections)})"
        # Paths are relative to the checkout's root: the current folder, those that the prompt names, and both.
        self.folder = self._relative(os.path.realpath(ctx.cwd))
        self.named = [self._relative(path) for path in query.paths]
        below = [f"{self.folder}/{path}" for path in self.named] if self.folder else []
        self.paths = list(filter(None, [*self.named, *below, self.folder]))

    def cards(self, ids: list[str]) -> list[Row]:
        """Those of these cards that apply, in the same order."""
        found = [
            card
            for card in self._select("id", ids)
            if self.kind in ("", card["kind"]) and self.reach in ("", card["scope"]) and self._fits(card)
        ]
        beaten = self._beaten([card for card in found if card["contested"]])
        by_id = {card["id"]: card for card in found if card["id"] not in beaten}
        return [by_id[each] for each in ids if each in by_id]

    def _select(self, column: str, values: Collection[str]) -> list[Row]:
        if not values:
            return []
        sql = _APPLYING.format(index=_INDEXES[column], column=column, values=placeholders(values))
        return self.store.rows(sql, *self.view, *values)

    def _fits(self, card: Row, surely: bool = False) -> bool:
        if not card["paths"] and not card["language"]:
            return True
        from updater.recall.narrowing import MAYBE, YES, fit

        return fit(self, card) >= (YES if surely else MAYBE)

    def _beaten(self, cards: list[Row]) -> set[str]:
        """Those that another card overrides. A narrowed card overrides only where it surely applies."""
        successors = self._select("replaces", [card["id"] for card in cards])
        beaten = {card["replaces"] for card in successors if self._fits(card, surely=True)}
        for rival in self._select("key", {card["key"] for card in cards if card["key"]}):
            if self._fits(rival, surely=True):
                beaten |= {c["id"] for c in cards if c["key"] == rival["key"] and _precedence(c) < _precedence(rival)}
        return beaten

    def _relative(self, path: str) -> str:
        root = self.ctx.checkout.root
        if os.path.isabs(path) and is_within(path, root):
            path = path[len(root) :]
        return path.replace(os.sep, "/").removeprefix("./").strip("/")


def _precedence(card: Row) -> tuple[bool | int, ...]:
    """The narrowest scope wins, except that a checkout may be a stranger's and so never outranks the user."""
    depth = min(glob.count("/") + 1 for glob in card["paths"].split("\n")) if card["paths"] else 0
    return not card["checkout"], bool(card["branch"]), depth, bool(card["language"]), card["scope"] != "global"
