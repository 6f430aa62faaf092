"""What is waiting for a person, and their answers."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from updater.agents_md.baseline import held_cards
from updater.app.curate import changes
from updater.app.curate.lookup import find_card
from updater.app.curate.outcome import Outcome
from updater.app.transfer.provenance import global_offers
from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import Change
from updater.errors import LearnmdError
from updater.language.similarity import Shortlist, says
from updater.workspace.context import Context

Topic = Literal["conflict", "rolled back", "withdrawn", "stale", "widespread", "candidate", "unwritten", "global"]
Answer = Literal["approve", "reject", "both", "global"]

# In the order in which they are asked: what misleads agents now comes before what might help them.
ANSWERS: dict[Topic, dict[Answer, str]] = {
    "conflict": {"approve": "replace the other", "both": "keep both", "reject": "reject"},
    "rolled back": {"approve": "have it in AGENTS.md", "reject": "reject"},
    "withdrawn": {"approve": "keep", "reject": "retire"},
    "stale": {"approve": "keep", "reject": "retire"},
    "widespread": {"approve": "use it here", "global": "use it everywhere", "reject": "reject"},
    "candidate": {"approve": "approve", "reject": "reject"},
    "unwritten": {"approve": "write it", "reject": "reject"},
    "global": {"approve": "use it everywhere", "reject": "keep it here"},
}
_KEPT_HERE = "not global: "


@dataclass(frozen=True)
class Question:
    topic: Topic
    card: Card
    why: str
    rival: Card | None = None


def questions(ctx: Context) -> list[Question]:
    """Best first, one for each card."""
    sessions, order = queries.session_counts(ctx.store, ctx.workspace), list(ANSWERS)
    ranked = sorted(
        _questions(ctx),
        key=lambda q: (order.index(q.topic), -sessions.get(q.card.id, 0), -q.card.confidence, -q.card.said_at),
    )
    first: dict[str, Question] = {}
    for question in ranked:
        first.setdefault(question.card.id, question)
    return list(first.values())


def answer(ctx: Context, question: Question, choice: Answer) -> Outcome:
    """Refused if the card has changed since the question was asked."""
    card, topic = question.card, question.topic
    if topic == "global" and choice == "reject":
        ctx.set_state(_KEPT_HERE + card.id)
        return Outcome([], set(), "", [])
    if topic == "global":
        return changes.move(ctx, card.id, "global", card.revision)
    if choice == "global":
        return _approve_everywhere(ctx, question)
    if topic == "widespread" and choice == "approve":
        outcome = changes.approve(ctx, [card.id], True, card.revision)
        ctx.set_state(_KEPT_HERE + card.id)
        return outcome
    if choice != "reject":
        return changes.approve(ctx, [card.id], choice == "both", card.revision)
    if topic in ("stale", "withdrawn"):
        return changes.retire(ctx, [card.id], topic, card.revision)
    return changes.reject(ctx, [card.id], card.revision)


def _approve_everywhere(ctx: Context, question: Question) -> Outcome:
    """In one step, so that its bullet never passes through AGENTS.md."""
    card = question.card
    if question.topic != "widespread":
        raise LearnmdError(f"Card {card.id} is not offered as global; approve it, then run `learnmd cards global`.")
    fields = {"status": "live", "reason": "", "replaces": "", "scope": "global", "confirmed": True}
    change = Change(card.id, fields | {"said_at": time.time()}, "approved as global", card.revision)
    return changes.change(ctx, "approve", lambda: [change])


def question_about(ctx: Context, name: str) -> Question:
    card = find_card(ctx, name)
    return next((q for q in questions(ctx) if q.card.id == card.id), Question("candidate", card, card.reason))


def _questions(ctx: Context) -> Iterator[Question]:
    cards = {card.id: card for card in queries.known_cards(ctx)}
    held = held_cards(ctx)
    published = set(ctx.store.column("SELECT card FROM published"))
    asks_before_writing = ctx.settings.write == "review"
    offers = global_offers(ctx)
    for card in cards.values():
        rival = cards.get(card.replaces)
        if card.status == "candidate" and rival and rival.status == "live":
            yield Question("conflict", card, card.reason, rival)
        elif card.status == "candidate":
            variant = rival if rival and rival.status == "candidate" else None
            if card.id in offers:
                yield Question("widespread", card, f"{card.reason}; {offers[card.id]}", variant)
            else:
                yield Question("candidate", card, card.reason, variant)
        if card.id in held and card.status == "live":
            yield Question("rolled back", card, "its bullet left AGENTS.md, but not by a plain deletion")
        elif card.id in held and not any(cards[other].replaces == card.id for other in held & cards.keys()):
            yield Question("rolled back", card, f"it is {card.status}, but git brought its bullet back")
        if card.status != "live":
            continue
        if card.flag == "stale":
            yield Question("stale", card, card.flag_note)
        elif card.flag == "retire":
            yield Question("withdrawn", card, f"the user later said: {card.flag_note}")
        elif asks_before_writing and card.is_ours and not card.private and card.id not in published:
            yield Question("unwritten", card, "write is set to review")
        if card.id in offers and not ctx.state(_KEPT_HERE + card.id):
            yield Question("global", card, offers[card.id])
    yield from _global_offers(ctx)


def _global_offers(ctx: Context) -> Iterator[Question]:
    # Adopted bullets and card files may be a stranger's, and never leave their checkout.
    own = "status = 'live' AND kind = 'preference' AND origin IN ('learned', 'user', 'imported')"
    elsewhere = {card.id: card for card in queries.select(ctx.store, f"workspace != ? AND {own}", ctx.workspace)}
    if not elsewhere:
        return
    shortlist = Shortlist()
    for card in elsewhere.values():
        shortlist.add(card.id, card.text)
    for card in queries.select(ctx.store, f"workspace = ? AND scope = 'workspace' AND {own}", ctx.workspace):
        twins = [elsewhere[key] for key in shortlist.near(card.text) if says(elsewhere[key].text, card.text)]
        if twins and all(twin.scope == "workspace" for twin in twins) and not ctx.state(_KEPT_HERE + card.id):
            yield Question(
                "global", card, f"you said the same in {len({twin.workspace for twin in twins}) + 1} workspaces"
            )
