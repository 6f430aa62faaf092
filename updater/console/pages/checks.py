"""Checks: what each stops, what history and the hooks say of it, and its switch."""

from starlette.responses import Response

from updater.app.curate.lookup import find_card
from updater.app.enforce import switching
from updater.app.learn.pipeline import require_learning
from updater.app.report import stats
from updater.cards import denials
from updater.console.visit import Visit
from updater.errors import LearnmdError
from updater.units import quoted

_MOST_HITS, _MOST_DENIALS = 50, 500


def show(visit: Visit) -> Response:
    ctx = visit.ctx
    stopped = denials.latest(ctx.store, ctx.workspace, _MOST_DENIALS)[::-1]
    return visit.page("checks", rules=stats.checks(ctx, _MOST_HITS), stopped=stopped)


def switch(visit: Visit) -> Response:
    require_learning(visit.ctx)
    card, on = find_card(visit.ctx, visit.text("card")), visit.choice("to", ("on", "off")) == "on"
    if on and not card.has_checks:
        raise LearnmdError(f"{quoted(card.text)} was reworded after its check was made; look again first.")
    outcome = switching.switch(visit.ctx, [card.id], on, visit.number("revision"))
    return visit.changed(f"Switched {'on' if on else 'off'} the check of {quoted(card.text)}", outcome, card)


ROUTES = {("GET", "checks"): show, ("POST", "checks/{card}"): switch}
