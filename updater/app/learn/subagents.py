"""What a subagent is given at its start: the cards of the session that started it, as they are now."""

from __future__ import annotations

from updater.app.learn.prompt_search import from_store
from updater.recall.deliver import START_TOKENS, Session, is_beyond_files, standing_cards
from updater.recall.hit import Hit
from updater.recall.packing import Block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.recall.snapshot import Snapshot
    from updater.workspace.context import Context
    from updater.workspace.sessions import SessionState


def cards_for_subagent(
    agent: str, places: list[tuple[str, Snapshot]], parent: SessionState, loaded: str, room: int
) -> str:
    """`places` has a folder and its snapshot: the session's, and then that of a submodule which it is in."""
    subagent = Session(set(loaded.split()), set(), room)
    if len(places) > 1:  # fillers would take the room of the submodule's always-cards; the session's come below
        subagent.spent = START_TOKENS
    parts = [standing_cards(each, cwd, subagent, at_start=each is places[0][1]) for cwd, each in places]
    for cwd, snapshot in places:
        has = {hit.id for hit in subagent.delivered}
        if ids := [each for each in parent.cards.split() if each not in has]:
            parts.append(_still_live(agent, cwd, snapshot, ids, subagent))
    return "\n".join(filter(None, parts))


def _still_live(agent: str, cwd: str, snapshot: Snapshot, ids: list[str], subagent: Session) -> str:
    def pack(ctx: Context) -> str:
        from updater.recall.scope import Scope

        block = Block(START_TOKENS, subagent.room)
        for hit in map(Hit, Scope(ctx).cards(ids)):
            if not subagent.has(hit) and (is_beyond_files(hit.row) or not snapshot.is_behind):
                block.add_card(hit)
        return subagent.receive(block.cards, block.text())

    return from_store(agent, cwd, snapshot, pack)
