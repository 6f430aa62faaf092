"""Review: one question at a time, with what each answer would do."""

from collections import Counter

from starlette.responses import Response

from updater.app.curate import decisions, lookup
from updater.app.curate.questions import ANSWERS, Question, questions, short_list
from updater.app.report import activity
from updater.console.visit import Visit

_BEFORE, _SHOWN = 2, 7
_DONE = {"approve": "Approved.", "both": "Kept both.", "reject": "Rejected."}


def show(visit: Visit) -> Response:
    ctx, everything = visit.ctx, questions(visit.ctx)
    groups = Counter(map(_group, everything))
    group = visit.text("group") if visit.text("group") in (*groups, "everything") else ""
    best = short_list(everything)
    queue = [each for each in everything if group in ("everything", _group(each))] if group else best
    undoable = activity.last_answer(ctx)
    if not queue:
        return visit.page("review_done", undoable=undoable, more=len(everything))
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
        undoable=undoable,
    )


def answer(visit: Visit) -> Response:
    topic = visit.choice("topic", ANSWERS)
    choice = visit.choice("choice", ANSWERS[topic])
    outcome = decisions.answer(visit.ctx, visit.text("card"), visit.text("version"), topic, choice)
    label = ANSWERS[topic][choice]
    headline = _DONE[choice] if label == choice or choice == "both" else f"You chose to {label}."
    return visit.changed(headline, outcome, visit.link("review", group=visit.text("group"), at=visit.number("at", 0)))


def _group(question: Question) -> str:
    card = question.card
    return "imported" if (card.status, card.origin) == ("candidate", "imported") else question.topic


ROUTES = {("GET", "review"): show, ("POST", "review/{card}"): answer}
