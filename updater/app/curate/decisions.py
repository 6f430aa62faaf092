"""Review for a front that shows each answer's effect first, and gets the answer some time later."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from updater.app.curate import changes, review
from updater.app.curate.dry_run import dry_run
from updater.app.curate.lookup import find_card
from updater.app.curate.outcome import Outcome
from updater.app.curate.questions import ANSWERS, Answer, Question, Topic
from updater.app.curate.sync import catch_up
from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import StaleRevisionError
from updater.errors import LearnmdError
from updater.store import locks
from updater.units import quoted
from updater.workspace.context import Context


@dataclass(frozen=True)
class Effect:
    diff: str  # of AGENTS.md
    notes: list[str]
    injected: bool  # a card would be live outside AGENTS.md


def rival_of(ctx: Context, card: Card) -> Card | None:
    return next(iter(queries.select(ctx.store, "id = ?", card.replaces)), None)


def version_of(ctx: Context, card: Card) -> str:
    """Changes whenever the card does, or the one that an answer about it could retire."""
    rival = rival_of(ctx, card)
    return f"{card.revision}.{rival.revision if rival else 0}"


def as_seen(ctx: Context, name: str, version: str) -> Card:
    card = find_card(ctx, name)
    if version_of(ctx, card) != version:
        raise StaleRevisionError(f"{quoted(card.text)} or its rival changed after you opened it; look again first.")
    return card


def effects(ctx: Context, question: Question) -> dict[Answer, Effect]:
    def effect(choice: Answer) -> Effect:
        return _effect(ctx, [question.card.id], lambda copy: review.answer(copy, [question], choice))

    return {choice: effect(choice) for choice in ANSWERS[question.topic]}


def effect_of_approving(ctx: Context, cards: list[str]) -> Effect:
    return _effect(ctx, cards, lambda copy: changes.approve(copy, cards))


def answer_all(ctx: Context, versions: Mapping[str, str], approve: bool) -> Outcome:
    """Approve or reject several candidates in one run, or none of them."""
    with _unchanged(ctx, versions):
        return (changes.approve if approve else changes.reject)(ctx, list(versions))


def answer_several(ctx: Context, seen: Mapping[str, tuple[str, Topic]], choice: Answer) -> Outcome:
    """One answer, in one run, about cards that were seen in these versions and under these topics."""
    with _unchanged(ctx, {card: version for card, (version, _) in seen.items()}):
        asked = [Question(topic, find_card(ctx, card), "") for card, (_, topic) in seen.items()]
        if choice == "approve" and any(q.card.status == "candidate" and q.card.replaces in seen for q in asked):
            raise LearnmdError("Nothing changed: one of those rules would replace another; say yes to only one.")
        return review.answer(ctx, asked, choice)


def _effect(ctx: Context, cards: list[str], change: Callable[[Context], Outcome]) -> Effect:
    with dry_run(ctx, cards) as copy:
        try:
            outcome = change(copy)
        except LearnmdError as error:
            return Effect("", [str(error)], False)
        added = [line for line in outcome.diff.split("\n") if line.startswith("+")]
        unwritten = (card for card in outcome.cards if card.status == "live" and card.id not in outcome.written)
        injected = any(all(card.text not in line for line in added) for card in unwritten)
        return Effect(outcome.diff, outcome.notes, injected)


@contextmanager
def _unchanged(ctx: Context, versions: Mapping[str, str]) -> Iterator[None]:
    with locks.writer_lock(ctx.workspace):
        catch_up(ctx)
        for card, seen in versions.items():
            as_seen(ctx, card, seen)
        yield
