"""Checking the rules that a session holds against a new snapshot. Only a doubt about one of them opens the store."""

from __future__ import annotations

from updater.recall.deliver import wording_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.recall.deliver import Session
    from updater.recall.snapshot import Snapshot
    from updater.workspace.context import Context
    from updater.workspace.sessions import SessionState


def withdrawals(agent: str, cwd: str, snapshot: Snapshot, session: Session, state: SessionState, moved: bool) -> str:
    """What the session must be told. `moved`: git has stashed, or changed branch, since its last prompt."""
    cards, held = snapshot.live_cards(), state.held_rules()
    live = {card: wording_of(each) for card, each in cards.items()}
    # Another card may now stand for the same words, and a card file that left with its branch may be back.
    held |= {live[card]: card for card, each in cards.items() if each in held or each in session.given}
    doubtful = [wording for wording, card in held.items() if live.get(card) != wording]
    may_be_back = any(card in live or snapshot.every_card is None for card in session.withdrawn.values() if card)

    def tell(ctx: Context) -> str:
        from updater.recall.scope import Scope
        from updater.recall.withdrawal import Withdrawals

        text = Withdrawals(Scope(ctx), session, held, moved).tell(doubtful)
        state.hold(held)
        if not text:  # otherwise the next prompt looks again, for what had no room
            state.note_checked(snapshot.checkout.root, snapshot.version)
        return text

    if doubtful or may_be_back:
        from updater.app.learn.prompt_search import from_store

        return from_store(agent, cwd, snapshot, tell)
    state.hold(held)
    state.note_checked(snapshot.checkout.root, snapshot.version)
    return ""
