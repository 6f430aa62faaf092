"""Many questions at once: the user marks them, sees the diff, and accepts them as one change."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from updater.app.curate import changes, decisions, reach, review
from updater.app.curate.changes import Step
from updater.app.curate.dry_run import dry_run
from updater.app.curate.outcome import Outcome
from updater.app.curate.publish import reject_deleted_proposals
from updater.app.curate.questions import ANSWERS, Answer, Question, Topic, questions, short_list
from updater.app.curate.sync import catch_up
from updater.cards import queries
from updater.cards.model import Card, Evidence
from updater.cards.wording import fingerprint
from updater.errors import LearnmdError
from updater.safety.personal import is_personal
from updater.safety.screen import hazard
from updater.store import locks
from updater.units import first_few
from updater.workspace.context import Context


@dataclass(frozen=True)
class Mark:
    """What someone made of an item, in a front that keeps no items between requests."""

    version: str  # of the card as it was shown
    topic: Topic
    answer: Answer | None
    text: str | None = None  # None: as it is
    private: bool | None = None


@dataclass(eq=False)
class Item:
    ctx: Context
    question: Question
    quote: Evidence | None
    text: str
    private: bool
    why: str  # what keeps it from being ticked
    answer: Answer | None = None  # None leaves it waiting

    @property
    def answers(self) -> dict[Answer, str]:
        return ANSWERS[self.question.topic]

    @property
    def sessions(self) -> int:
        """In which the user said it. An import counts its files as sessions."""
        return self.question.sessions if self.question.card.origin != "imported" else 0

    def toggle(self) -> None:
        """Unticking what came ticked is a no. Anything else just goes on waiting."""
        unticked: Answer | None = "reject" if self.question.is_sure else None
        self.answer = "approve" if self.answer in (None, "reject") else unticked

    def reword(self, text: str, listed: Sequence["Item"]) -> None:
        """Words that the screens hold are unticked, with the reason."""
        card = self.question.card
        with dry_run(self.ctx, [card.id]) as copy:
            changes.edit(copy, card.id, text)
            new = queries.get(copy.store, card.id)
        others = (each for each in listed if each is not self and each.ctx is self.ctx)
        if any(fingerprint(each.text) == fingerprint(new.text) for each in others):
            raise LearnmdError("Another rule in this list already says that; say no to one of them instead.")
        self.text, self.private = new.text, self.private or (new.private and not card.private)
        if new.reason != card.reason:
            self.answer, self.why = None, new.why
        else:
            self.why = "" if self.question.is_sure else self.question.doubt

    def toggle_private(self) -> None:
        card = self.question.card
        if card.origin == "file" or card.scope == "global":
            raise LearnmdError("That rule is in no guide of your team's, so there is nothing to make private.")
        self.private = not self.private


def items(ctx: Context, also: Callable[[Card], bool] = lambda card: False) -> tuple[list[Item], int]:
    """The short list and `also` some others, the most repeated first; and how many are left out."""
    reject_deleted_proposals(ctx)
    waiting = questions(ctx)
    best = {question.card.id for question in short_list(waiting)}
    asked = [_item(ctx, question) for question in waiting if question.card.id in best or also(question.card)]
    return sorted(asked, key=lambda item: (-item.sessions, not item.answer)), len(waiting) - len(asked)


def _item(ctx: Context, question: Question) -> Item:
    card, evidence = question.card, queries.evidence_of(ctx.store, question.card.id)
    quote = max(evidence, key=lambda each: (not each.doubt, not each.is_doubted, each.at), default=None)
    answer: Answer | None = "approve" if question.is_sure else None
    return Item(ctx, question, quote, card.text, card.private, "" if answer else question.doubt, answer)


def with_marks(ctx: Context, marks: Mapping[str, Mark]) -> list[Item]:
    """The items of these cards, as marked. A rule that is turned down keeps its wording."""
    marked = []
    for name, mark in marks.items():
        card = decisions.as_seen(ctx, name, mark.version)
        marked.append(_item(ctx, Question(mark.topic, card, "", decisions.rival_of(ctx, card))))
        marked[-1].answer = mark.answer
    for item, mark in zip(marked, marks.values(), strict=True):
        if mark.private not in (None, item.private):
            item.toggle_private()
        if mark.text is not None and mark.text.split() != item.text.split() and mark.answer != "reject":
            item.reword(mark.text, marked)
    return marked


def answer(ctx: Context, card: str, mark: Mark) -> tuple[Item, Outcome]:
    """One question, and perhaps a new wording, as one run."""
    with locks.writer_lock(ctx.workspace):
        catch_up(ctx)
        marked = with_marks(ctx, {card: mark})
        return marked[0], accept(marked)


def by_workspace(marked: Sequence[Item]) -> list[list[Item]]:
    """Those about which something was decided."""
    groups: dict[int, list[Item]] = {}
    for item in marked:
        card = item.question.card
        if item.answer or (item.text, item.private) != (card.text, card.private):
            groups.setdefault(item.ctx.workspace, []).append(item)
    return list(groups.values())


def preview(marked: Sequence[Item]) -> Outcome:
    """Of one workspace's items."""
    with dry_run(marked[0].ctx) as copy:
        outcome = accept([dataclasses.replace(item, ctx=copy) for item in marked])
    if dropped := [
        item.text for item in marked if item.answer == "reject" and item.question.card.status == "candidate"
    ]:
        outcome.beyond_diff["Turned down, and not offered again"] = dropped
    return outcome


def accept(marked: Sequence[Item]) -> Outcome:
    """One workspace's items, as one run. A rule that changed while the list was open is left as it is."""
    ctx, fresh = marked[0].ctx, list[Item]()

    def operations() -> Iterator[Step]:
        fresh.extend(filter(_is_as_shown, marked))
        for item in fresh:
            yield from _operations(item)

    outcome = changes.change(ctx, "review", operations)
    if stale := [item.text for item in marked if item not in fresh]:
        outcome.notes.append(f"Changed while the list was open, and so left alone: {first_few(stale)}.")
    return outcome


def _is_as_shown(item: Item) -> bool:
    def shown(card: Card) -> tuple[object, ...]:
        return card.text, card.status, card.private, card.scope, card.replaces, card.checks

    cards = filter(None, [item.question.card, item.question.rival])
    return all(list(map(shown, queries.select(item.ctx.store, "id = ?", card.id))) == [shown(card)] for card in cards)


def _operations(item: Item) -> Iterator[Step]:
    card, is_reworded = item.question.card, item.text != item.question.card.text
    if is_reworded:
        yield (reworded := changes.rewording(item.ctx, card, item.text))
        if not item.answer or (item.private and not hazard(item.text)):
            yield from changes.side_effects(card, reworded)
    if item.private != card.private or (is_reworded and card.scope != "global" and is_personal(item.text)):
        yield from reach.moving(item.ctx, card, "private" if item.private else "share")
    if item.answer:
        yield from review.steps(item.ctx, item.question, item.answer)
