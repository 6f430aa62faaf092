"""The stored cards that apply in a checkout, on its branch, to the work at hand."""

from __future__ import annotations

import os

from updater.recall.precedence import applying, is_narrowed, unbeaten
from updater.recall.work import Work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping

    from updater.recall.hit import Fields
    from updater.recall.query import Query
    from updater.workspace.context import Context

# Index terms that no text yields. Their weight is the card's standing.
EVERY = "#"
ALWAYS = "#always"
TRIGGER = "!"  # followed by a word of the trigger

# A condition on `cards`: those that fill what always-cards leave of a session's budget. Whoever wrote a card file, an
# import or `cards add --when-relevant` asked for a search.
FILLER = "origin = 'learned' AND NOT always"
# Takes the workspace and the checkout's root.
WITH_CARRIERS = "(scope = 'global' OR workspace = ?1) AND cards.checkout IN ('', ?2)"
# A card that only carries the checks of a guide's rule is no rule of its own.
IN_VIEW = f"{WITH_CARRIERS} AND cards.guide = ''"

# `placed` is the card's wording in this checkout's guides. Also takes the branch.
_APPLYING = f"""
    SELECT id, cards.text, kind, always, scope, cards.checkout, branch, language, paths, triggers, key, replaces,
        source, placements.text AS placed,
        key != '' OR EXISTS (SELECT 1 FROM cards o WHERE o.replaces = cards.id AND o.replaces != '') AS contested
    FROM cards INDEXED BY {{index}}
    LEFT JOIN placements ON placements.checkout = ?2 AND card = id AND place != 'absent'
    WHERE {IN_VIEW} AND status = 'live' AND flag != 'stale' AND (origin != 'adopted' OR placed IS NOT NULL)
        AND (branch = '' OR ?3 GLOB replace(branch, '[!', '[^'))
        AND {{column}} != '' AND {{column}} IN ({{values}})"""
_INDEXES = {"id": "sqlite_autoindex_cards_1", "key": "cards_by_key", "replaces": "cards_by_replaces"}


def placeholders(values: Collection[object]) -> str:
    """For an SQL list."""
    return ",".join("?" * len(values))


class Scope:
    """The cards that may apply somewhere in the checkout."""

    def __init__(self, ctx: Context) -> None:
        self.ctx, self.store = ctx, ctx.store
        self.view = ctx.workspace, ctx.checkout.root, ctx.checkout.branch()
        sql = "SELECT id, size FROM collections WHERE (workspace IS NULL OR workspace = ?) AND checkout IN ('', ?)"
        collections = self.store.rows(sql, *self.view[:2])
        self.size: int = sum(size for _, size in collections)
        # The condition for postings in view.
        self.in_view = f"collection IN ({','.join(str(collection) for collection, _ in collections)})"

    def cards(self, ids: list[str]) -> list[Fields]:
        """Those of these cards that apply, in the same order."""
        found = self._select("id", ids)
        by_id = {card["id"]: card for card in self._applying(found, self.rivals(found))}
        return [by_id[each] for each in ids if each in by_id]

    def rivals(self, cards: list[Fields]) -> list[Fields]:
        """The cards that might override one of these."""
        contested = [card for card in cards if card["contested"]]
        successors = self.successors([card["id"] for card in contested])
        return successors + self._select("key", {card["key"] for card in contested if card["key"]})

    def successors(self, ids: list[str]) -> list[Fields]:
        return self._select("replaces", ids)

    def _applying(self, cards: list[Fields], rivals: list[Fields]) -> list[Fields]:
        return unbeaten(cards, [rival for rival in rivals if not is_narrowed(rival)])

    def _select(self, column: str, values: Collection[str]) -> list[Fields]:
        if not values:
            return []
        sql = _APPLYING.format(index=_INDEXES[column], column=column, values=placeholders(values))
        return list(map(dict, self.store.rows(sql, *self.view, *values)))


class Search(Scope):
    """The cards that apply to one prompt, in the current folder."""

    def __init__(
        self,
        ctx: Context,
        query: Query,
        kind: str = "",
        reach: str = "",
        globs: Callable[[], Mapping[str, str]] | None = None,
    ) -> None:
        """`kind` and `reach` (workspace or global) keep only such cards. See `Work` for `globs`."""
        super().__init__(ctx)
        self.query, self.kind, self.reach = query, kind, reach
        self.work = Work(ctx.checkout.root, os.path.realpath(ctx.cwd), query, globs)

    def _applying(self, cards: list[Fields], rivals: list[Fields]) -> list[Fields]:
        wanted = [card for card in cards if self.kind in ("", card["kind"]) and self.reach in ("", card["scope"])]
        return applying(self.work, wanted, rivals)
