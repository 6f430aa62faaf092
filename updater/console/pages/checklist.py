"""The checklist: many rules marked at once, their diff, and accepting them as one change."""

import secrets

from starlette.responses import RedirectResponse, Response

from updater.app.curate import checklist, decisions
from updater.app.curate.checklist import Item, Mark
from updater.app.curate.questions import ANSWERS
from updater.app.report import browse
from updater.console.visit import Visit
from updater.errors import LearnmdError
from updater.units import counted


def show(visit: Visit) -> Response:
    items, more = checklist.items(visit.ctx, lambda card: card.reason == "old")
    versions = {item.question.card.id: decisions.version_of(visit.ctx, item.question.card) for item in items}
    _, marks = visit.launch.marks.get(visit.ctx.workspace, ("", {}))
    return visit.page("checklist", items=items, more=more, versions=versions, marks=marks)


def mark(visit: Visit) -> Response:
    shown = {card.id: card.text for card in browse.cards_by_id(visit.ctx, visit.text("cards").split())}
    marks = {card: _mark(visit, card, shown.get(card, "")) for card in visit.text("cards").split()}
    visit.launch.marks[visit.ctx.workspace] = secrets.token_hex(4), marks
    if visit.text("quietly"):
        return Response(None, 204)
    return RedirectResponse(visit.link("checklist/preview"), 303)


def preview(visit: Visit) -> Response:
    try:
        key, items = _decided(visit)
        return visit.page("checklist_preview", key=key, items=items, outcome=checklist.preview(items))
    except LearnmdError as error:
        return visit.refuse(str(error), visit.link("checklist"))


def accept(visit: Visit) -> Response:
    key, items = _decided(visit)
    if key != visit.text("key"):
        raise LearnmdError("The checklist was marked again after this preview, so nothing was done; look again first.")
    outcome = checklist.accept(items)
    return visit.changed(f"Decided on {counted(len(items), 'rule')}.", outcome, to=visit.link(""))


def _mark(visit: Visit, card: str, shown: str) -> Mark:
    topic = visit.choice(f"topic.{card}", ANSWERS)
    answer = visit.choice(f"answer.{card}", ANSWERS[topic]) if visit.text(f"answer.{card}") else None
    private = bool(visit.text(f"private.{card}")) if visit.text(f"may_hide.{card}") else None
    text = visit.sent(f"text.{card}")
    return Mark(visit.text(f"version.{card}"), topic, answer, None if text == shown else text, private)


def _decided(visit: Visit) -> tuple[str, list[Item]]:
    key, marks = visit.launch.marks.get(visit.ctx.workspace, ("", {}))
    if not (groups := checklist.by_workspace(checklist.with_marks(visit.ctx, marks))):
        raise LearnmdError("Nothing is marked; say yes or no to at least one rule.")
    return key, groups[0]


ROUTES = {
    ("GET", "checklist"): show,
    ("POST", "checklist"): mark,
    ("GET", "checklist/preview"): preview,
    ("POST", "checklist/accept"): accept,
}
