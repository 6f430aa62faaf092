"""A person's answers to what is waiting for them."""

import time
from collections.abc import Iterator, Sequence

from updater.app.curate import changes, reach
from updater.app.curate.changes import Step
from updater.app.curate.lookup import find_card, search
from updater.app.curate.outcome import Outcome
from updater.app.curate.questions import Answer, Question, questions
from updater.cards.operations import Change
from updater.errors import LearnmdError
from updater.workspace.context import Context


def answer(ctx: Context, asked: Sequence[Question], choice: Answer) -> Outcome:
    """Refused if a card has changed since its question was asked."""
    return changes.change(
        ctx, "review", lambda: [step for each in asked for step in steps(ctx, each, choice, each.card.revision)]
    )


def steps(ctx: Context, question: Question, choice: Answer, revision: int | None = None) -> Iterator[Step]:
    card, topic = question.card, question.topic
    if (topic, choice) == ("global", "reject"):
        yield Change(card.id, {"kept_here": True}, "kept here", revision)
    elif topic == "global":
        yield from reach.moving(ctx, card, "global", revision)
    elif topic == "enforce" and choice != "global":
        yield from changes.enforcing(ctx, card, choice == "approve", revision)
    elif choice == "global":
        yield _approval_everywhere(question, revision)
    elif choice != "reject":
        yield from changes.approval(ctx, card, choice == "both", revision)
        if topic == "widespread":
            yield Change(card.id, {"kept_here": True}, "kept here")
    elif topic == "stale" or topic == "withdrawn":
        yield changes.ended(card, "retired", topic, revision)
    else:
        yield from changes.rejection(ctx, card, revision)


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
