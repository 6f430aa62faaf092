"""Review: one question at a time, with what each answer would do."""

from collections import Counter

from starlette.responses import Response

from updater.app.curate import checklist, decisions, lookup
from updater.app.curate.checklist import Mark
from updater.app.curate.questions import ANSWERS, Question, questions, short_list
from updater.app.transfer.staged import why_no_bullet
from updater.cards import queries
from updater.console.visit import Visit
from updater.units import quoted

_BEFORE, _SHOWN = 2, 7
_DONE = {"approve": "Approved", "keep both": "Kept both", "reject": "Rejected"}


def show(visit: Visit) -> Response:
    ctx, everything = visit.ctx, questions(visit.ctx)
    groups = Counter(map(_group, everything))
    group = visit.text("group") if visit.text("group") in (*groups, "everything") else ""
    best = short_list(everything)
    queue = [each for each in everything if group in ("everything", _group(each))] if group else best
    if visit.text("card") in {each.card.id for each in everything} - {each.card.id for each in queue}:
        group, queue = "everything", everything
    if not queue:
        return visit.page("review_done", more=len(everything))
    # Once a card is answered, the next one has its place.
    places = (place for place, each in enumerate(queue) if each.card.id == visit.text("card"))
    at = next(places, min(visit.number("at", 0), len(queue) - 1))
    question, start = queue[at], max(0, min(at - _BEFORE, len(queue) - _SHOWN))
    return visit.page(
        "review",
        groups=groups,
        best=len(best),
        group=group,
        queue=queue,
        at=at,
        nearby=range(len(queue))[start : start + _SHOWN],
        question=question,
        story=lookup.explain(ctx, question.card),
        rival=decisions.rival_of(ctx, question.card) if question.card.status == "candidate" else None,
        version=decisions.version_of(ctx, question.card),
        answers=ANSWERS[question.topic],
        effects=decisions.effects(ctx, question),
        no_bullet=why_no_bullet(question.card),
    )


def answer(visit: Visit) -> Response:
    topic = visit.choice("topic", ANSWERS)
    choice = visit.choice("choice", ANSWERS[topic])
    mark = Mark(visit.text("version"), topic, choice, visit.sent("text"))
    item, outcome = checklist.answer(visit.ctx, visit.text("card"), mark)
    card, label = queries.get(visit.ctx.store, item.question.card.id), ANSWERS[topic][choice]
    if card.status == "candidate" and choice != "reject":  # its new wording, or a live opposite, raises a question
        return visit.changed(f"Not in force yet: {quoted(card.text)}", outcome, card)
    onward = visit.link("review", group=visit.text("group"), at=visit.number("at", 0))
    return visit.changed(f"{_DONE.get(label, f'You chose to {label}')}: {quoted(card.text)}", outcome, card, onward)


def _group(question: Question) -> str:
    card = question.card
    return "imported" if (card.status, card.origin) == ("candidate", "imported") else question.topic


ROUTES = {("GET", "review"): show, ("POST", "review/{card}"): answer}
