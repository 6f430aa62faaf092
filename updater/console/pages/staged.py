"""Import, once cards are staged: tick them, and apply, reject or discard them."""

from starlette.responses import PlainTextResponse, RedirectResponse, Response

from updater.app.curate import changes, decisions
from updater.app.report import browse
from updater.app.transfer import staged
from updater.cards.model import Card
from updater.console.visit import Visit
from updater.errors import LearnmdError
from updater.units import counted, first_few


def show(visit: Visit) -> Response:
    ctx, cards = visit.ctx, staged.staged_cards(visit.ctx)
    found = set(browse.with_words(ctx, [card.id for card in cards], visit.text("q")))
    page = browse.page_of([card for card in cards if card.id in found], visit.number("page", 1), browse.LONG_PAGE)
    ticks = {card.id for card in _ticked(visit)}
    return visit.page("import", total=len(cards), page=page, groups=staged.by_heading(ctx, page.items), ticks=ticks)


def tick(visit: Visit) -> Response:
    _note_ticks(visit)
    return PlainTextResponse(f"{len(_ticked(visit)):,}")


def confirm(visit: Visit) -> Response:
    _note_ticks(visit)
    _require_ticked(visit)
    return RedirectResponse(visit.link("import/apply"), 303)


def preview(visit: Visit) -> Response:
    if not (cards := _ticked(visit)):
        return RedirectResponse(visit.link("import"), 303)
    versions = " ".join(f"{card.id}:{decisions.version_of(visit.ctx, card)}" for card in cards)
    effect = decisions.effect_of_approving(visit.ctx, [card.id for card in cards])
    return visit.page("import_apply", cards=cards, versions=versions, effect=effect)


def apply(visit: Visit) -> Response:
    versions = dict(each.partition(":")[::2] for each in visit.text("versions").split())
    outcome = decisions.answer_all(visit.ctx, versions, approve=True)
    live = sum(card.status == "live" for card in outcome.cards)
    return visit.changed(f"Applied {counted(live, 'imported card')}.", outcome)


def reject(visit: Visit) -> Response:
    _note_ticks(visit)
    cards = _require_ticked(visit)
    outcome = changes.reject(visit.ctx, [card.id for card in cards])
    return visit.changed(f"Rejected {first_few([card.text for card in cards])}", outcome)


def discard(visit: Visit) -> Response:
    if visit.number("total") != len(staged.staged_cards(visit.ctx)):
        raise LearnmdError(
            "What is staged has changed after you opened it, so nothing was discarded; look again first."
        )
    outcome = staged.discard(visit.ctx)
    return visit.changed(f"Discarded {counted(len(outcome.cards), 'staged card')}.", outcome, to=visit.link("import"))


def _note_ticks(visit: Visit) -> None:
    """Those of other pages and searches stay."""
    others = visit.launch.ticks.get(visit.ctx.workspace, set()).difference(visit.text("shown").split())
    visit.launch.ticks[visit.ctx.workspace] = others.union(map(str, visit.form.getlist("chosen")))


def _ticked(visit: Visit) -> list[Card]:
    return staged.unopposed(visit.ctx, visit.launch.ticks.get(visit.ctx.workspace, set()))


def _require_ticked(visit: Visit) -> list[Card]:
    if cards := _ticked(visit):
        return cards
    raise LearnmdError("No card is ticked; tick at least one.")


ROUTES = {("GET", "import/apply"): preview, ("POST", "import/staged/discard"): discard} | {
    ("POST", f"import/{step.__name__}"): step for step in (tick, confirm, apply, reject)
}
