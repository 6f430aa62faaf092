"""Overview."""

from starlette.responses import Response

from updater.app.learn import autolearn
from updater.app.report import browse, stats
from updater.app.setup import doctor
from updater.console.plot import by_day
from updater.console.visit import Visit

_PLOT_DAYS = 14
_LISTED = 5


def show(visit: Visit) -> Response:
    ctx = visit.ctx
    stale = browse.find_cards(ctx, browse.CardFilter(status="live", flag="stale"))
    return visit.page(
        "overview",
        learning=autolearn.headline(autolearn.state(ctx)),
        lately=browse.lately_learned(ctx, _LISTED),
        plot=by_day(stats.tokens_per_day(ctx, _PLOT_DAYS)),
        noisy=stats.noisy_cards(ctx),
        stale=stale,
        listed=_LISTED,
    )


def health(visit: Visit) -> Response:
    return visit.page("health", checks=doctor.checks(visit.ctx))


ROUTES = {("GET", ""): show, ("GET", "health"): health}
