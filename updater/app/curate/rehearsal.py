"""Trying a change to a few cards, to see what it would do to AGENTS.md."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from updater.store.database import Store
from updater.workspace.context import Context

_COPIED_WHOLE = ("workspaces", "aliases", "checkouts", "settings", "workspace_state", "baselines", "card_files")
_COPIED_BY_CARD = ("evidence", "wordings", "placements", "published")

# A change writes only its own cards' bullets. Besides those, it looks at the cards that are or were in a file, and at
# whichever cards replace, or are replaced by, any of them.
_CAST = """
    WITH near(id) AS (SELECT value FROM json_each(?) UNION SELECT card FROM real.placements
                      UNION SELECT card FROM real.published)
    INSERT INTO main.cards SELECT * FROM real.cards
    WHERE id IN near OR replaces IN near OR id IN (SELECT replaces FROM real.cards WHERE id IN near) ORDER BY rowid"""


class Rehearsal(Context):
    """Changes made through this context are thrown away, and AGENTS.md is left as it is."""


@contextmanager
def rehearsal(ctx: Context, cards: Iterable[str]) -> Iterator[Rehearsal]:
    """A copy of just enough of the store to change these cards, so that its cost does not grow with the rest."""
    with closing(Store(":memory:")) as copy:
        copy.run("ATTACH ? AS real", ctx.store.path)
        copy.run("BEGIN")  # one snapshot, without the write lock that a transaction() would take on both
        for table in _COPIED_WHOLE:
            copy.run(f"INSERT INTO main.{table} SELECT * FROM real.{table}")
        copy.run(_CAST, json.dumps(list(cards)))
        for table in _COPIED_BY_CARD:
            copy.run(f"INSERT INTO main.{table} SELECT * FROM real.{table} WHERE card IN (SELECT id FROM main.cards)")
        copy.run("COMMIT")
        copy.run("DETACH real")
        yield Rehearsal(copy, ctx.cwd)
