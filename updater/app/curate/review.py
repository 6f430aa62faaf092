"""A person's answers to what is waiting for them."""

import time
from collections.abc import Sequence

from updater.app.curate import changes
from updater.app.curate.lookup import find_card, search
from updater.app.curate.outcome import Outcome
from updater.app.curate.questions import KEPT_HERE, Answer, Question, questions
from updater.cards.operations import Change, Operation
from updater.errors import LearnmdError
from updater.workspace.context import Context


def answer(ctx: Context, asked: Sequence[Question], choice: Answer) -> Outcome:
    """Refused if a card has changed since its question was asked."""

    def chosen() -> list[Operation]:
        return [each for question in asked for each in operations(ctx, question, choice, question.card.revision)]

    outcome = changes.change(ctx, "review", chosen) if chosen() else Outcome([], {}, "", [])
    for question in asked:
        note_answer(ctx, question, choice)
    return outcome


def operations(ctx: Context, question: Question, choice: Answer, revision: int | None = None) -> list[Operation]:
    card, topic = question.card, question.topic
    if topic == "global":
        return [] if choice == "reject" else [changes.moving(ctx, card, "global", revision)]
    if topic == "enforce" and choice != "global":
        return changes.enforcing(ctx, card, choice == "approve", revision)
    if choice == "global":
        return [_approval_everywhere(question, revision)]
    if choice != "reject":
        return list(changes.approval(ctx, card, choice == "both" or topic == "widespread", revision))
    if topic == "stale" or topic == "withdrawn":
        return [changes.ended(card, "retired", topic, revision)]
    return list(changes.rejection(ctx, card, revision))


def note_answer(ctx: Context, question: Question, choice: Answer) -> None:
    """A card that was kept to this workspace is not offered as global again."""
    if (question.topic, choice) in (("global", "reject"), ("widespread", "approve")):
        ctx.set_state(KEPT_HERE + question.card.id)


def _approval_everywhere(question: Question, revision: int | None) -> Change:
    """In one step, so that its bullet never passes through AGENTS.md."""
    card = question.card
    if question.topic != "widespread":
        raise LearnmdError(f"Card {card.id} is not offered as global; approve it, then run `learnmd cards global`.")
    fields = {"status": "live", "reason": "", "replaces": "", "scope": "global", "confirmed": True}
    return Change(card.id, fields | {"said_at": time.time()}, "approved as global", revision)


def question_about(ctx: Context, name: str) -> Question:
    named, waiting = {card.text for card in search(ctx, name)}, questions(ctx)
    # A search passes over the cards that only carry checks.
    offers = [
        q.card for q in waiting if q.card.guide and name.lower() in q.card.text.lower() and named <= {q.card.text}
    ]
    card = offers[0] if len(offers) == 1 else find_card(ctx, name)
    return next((q for q in waiting if q.card.id == card.id), Question("candidate", card, card.why))
