"""What the hooks inject: choosing, packing and recording cards."""

from __future__ import annotations

import time

from updater.core.recall import tokens_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Protocol

    from updater.core.context import Context

    class Shown(Protocol):
        """A Card or a Hit."""

        @property
        def id(self) -> str: ...
        @property
        def text(self) -> str: ...


class Session:
    def __init__(self, id: str, agent: str, loads_agents_md: bool, max_characters: int) -> None:
        self.id, self.agent, self.loads_agents_md, self.max_characters = id, agent, loads_agents_md, max_characters


def at_start(ctx: Context, session: Session, compacted: bool) -> str:
    return ""


def for_prompt(ctx: Context, session: Session, prompt: str) -> str:
    return ""


def record(ctx: Context, session_id: str, agent: str, source: str, cards: Iterable[Shown]) -> None:
    """Note that a session was given these cards. The first source stands; the tokens add up."""
    with ctx.store.transaction():
        ctx.store.run_many(
            """INSERT INTO exposures (session, card, workspace, agent, source, at, tokens)
               SELECT ?1, id, ?3, ?4, ?5, ?6, ?7 FROM cards WHERE id = ?2
               ON CONFLICT DO UPDATE SET tokens = tokens + ?7, deliveries = deliveries + 1, in_context = 1""",
            [(session_id, card.id, ctx.workspace, agent, source, time.time(), tokens_in(card.text)) for card in cards],
        )
