"""The record of which cards each session was given."""

import time
from collections.abc import Iterable

from updater.recall.scope import FILLER
from updater.store.database import Store

# A condition on `exposures x JOIN cards`: the card came because there was room, and not because it seemed to apply.
AS_FILLER = f"(x.source = 'start' AND {FILLER})"


def record(
    store: Store, workspace: int, session: str, agent: str, source: str, cards: Iterable[tuple[str, int]], at: float = 0
) -> None:
    """`cards` has each one's id and tokens. The first source stands; the tokens add up."""
    with store.transaction():
        store.run_many(
            """INSERT INTO exposures (session, card, workspace, agent, source, at, tokens)
               SELECT ?1, id, ?3, ?4, ?5, ?6, ?7 FROM cards WHERE id = ?2
               ON CONFLICT DO UPDATE SET tokens = tokens + ?7, deliveries = deliveries + 1""",
            [(session, card, workspace, agent, source, at or time.time(), tokens) for card, tokens in cards],
        )
