"""Overview, and the repeats behind its chart."""

from datetime import date

from starlette.responses import Response

from updater.app.learn import autolearn
from updater.app.report import browse, repeats, stats
from updater.app.setup import doctor
from updater.cards import queries
from updater.console.plot import Column, plot
from updater.console.visit import Visit
from updater.units import counted

_PLOT_DAYS = 14
_LISTED = 5


def show(visit: Visit) -> Response:
    ctx = visit.ctx
    return visit.page(
        "overview",
        learning=autolearn.headline(autolearn.state(ctx)),
        proposed=len(queries.known_cards(ctx, "status = 'candidate' AND reason = 'proposed'")),
        written=browse.find_cards(ctx, browse.CardFilter(status="live", reach="written")).total,
        lately=browse.lately_learned(ctx, _LISTED),
        repeats=plot([_repeats_in(visit, period) for period in repeats.over_time(ctx)]),
        tokens=plot([_tokens_on(visit, *each) for each in stats.tokens_per_day(ctx, _PLOT_DAYS).items()]),
        noisy=stats.noisy_cards(ctx),
        stale=browse.find_cards(ctx, browse.CardFilter(status="live", flag="stale")),
        listed=_LISTED,
    )


def said_again(visit: Visit) -> Response:
    rules = repeats.by_rule(repeats.said_again(visit.ctx, visit.day("since"), visit.day("until")))
    times = sum(len(each["times"]) for each in rules)
    return visit.page("repeats", page=browse.page_of(rules, visit.number("page", 1)), times=times)


def health(visit: Visit) -> Response:
    return visit.page("health", checks=doctor.checks(visit.ctx))


def _repeats_in(visit: Visit, period: repeats.Period) -> Column:
    sessions = counted(period.sessions, "session")
    said = f"{period.known} after it was learned and {period.not_yet_known} before, in {sessions}"
    link = visit.link("repeats", since=period.since, until=period.until)
    return Column(period.since, (period.known, period.not_yet_known), said, link)


def _tokens_on(visit: Visit, day: str, tokens: int) -> Column:
    link = visit.link("activity", view="injections", since=day, until=day)
    return Column(date.fromisoformat(day), (tokens,), counted(tokens, "token"), link)


ROUTES = {("GET", ""): show, ("GET", "repeats"): said_again, ("GET", "health"): health}
