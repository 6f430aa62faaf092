"""A person's answers to what is waiting for them."""

import time

from updater.app.curate import changes
from updater.app.curate.lookup import find_card
from updater.app.curate.outcome import Outcome
from updater.app.curate.questions import KEPT_HERE, Answer, Question, questions
from updater.cards.operations import Change
from updater.errors import LearnmdError
from updater.workspace.context import Context


def answer(ctx: Context, question: Question, choice: Answer) -> Outcome:
    """Refused if the card has changed since the question was asked."""
    card, topic = question.card, question.topic
    if topic == "global" and choice == "reject":
        ctx.set_state(KEPT_HERE + card.id)
        return Outcome([], {}, "", [])
    if topic == "global":
        return changes.move(ctx, card.id, "global", card.revision)
    if choice == "global":
        return _approve_everywhere(ctx, question)
    if topic == "widespread" and choice == "approve":
        outcome = changes.approve(ctx, [card.id], True, card.revision)
        ctx.set_state(KEPT_HERE + card.id)
        return outcome
    if choice != "reject":
        return changes.approve(ctx, [card.id], choice == "both", card.revision)
    if topic == "stale" or topic == "withdrawn":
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
    return next((q for q in questions(ctx) if q.card.id == card.id), Question("candidate", card, card.why))
