"""Activity: changes, sessions and model calls, each in full, and taking a change back."""

import dataclasses

from starlette.exceptions import HTTPException
from starlette.responses import Response

from updater.agents import AGENTS
from updater.app.curate.outcome import Outcome
from updater.app.curate.undo import undo
from updater.app.report import activity, sessions
from updater.app.report.browse import LONG_PAGE, Page
from updater.console.memory import Notice
from updater.console.visit import Visit
from updater.errors import LearnmdError
from updater.mining.model.ledger import calls_today
from updater.store.locks import BusyError
from updater.units import first_few

_EVERY_WORKSPACE = "all"
_CARDS_LISTED = 4


def show(visit: Visit) -> Response:
    view = visit.choice("view", ("", "injections", "calls"))
    if view == "calls":
        return visit.page("calls", calls=calls_today(visit.ctx.store))
    alias = visit.text("in") or visit.ctx.checkout.alias
    wanted = activity.ActivityFilter(
        workspace=None if alias == _EVERY_WORKSPACE else visit.workspace_named(alias).workspace,
        agent=visit.text("agent"),
        since=visit.day("since"),
        until=visit.day("until"),
    )
    return visit.page(
        "activity",
        page=(sessions.listed if view else activity.changes)(visit.ctx, wanted, visit.number("page", 1), _CARDS_LISTED),
        injections=bool(view),
        alias=alias,
        agents=AGENTS,
        filtered=dataclasses.replace(wanted, workspace=None) != activity.ActivityFilter(),
    )


def show_change(visit: Visit) -> Response:
    number = max(1, visit.number("page", 1))
    read = activity.run if visit.choice("kind", ("runs", "edits")) == "runs" else activity.edit
    if not (entry := read(visit.ctx, visit.number("number"), slice((number - 1) * LONG_PAGE, number * LONG_PAGE))):
        raise HTTPException(404, "There is no such change")
    return visit.page("change", entry=entry, page=Page(entry["cards"], number, entry["count"], LONG_PAGE))


def show_session(visit: Visit) -> Response:
    if not (session := sessions.opened(visit.ctx, visit.text("id"))):
        raise HTTPException(404, "No such session was given a card")
    return visit.page("session", session=session)


def undo_run(visit: Visit) -> Response:
    outcome = undo(visit.ctx, visit.number("number"))
    rules = first_few([card.text for card in outcome.cards])
    return _report(visit, f"{rules or 'a change'} in {visit.name()}.", outcome, bool(visit.text("again")))


def undo_from_notice(visit: Visit) -> Response:
    undos = visit.launch.undos.items
    if not (chosen := undos.get(key := visit.text("key"))):
        raise LearnmdError("That is undone already, or too long ago to be undone from here; see Activity.")
    try:
        outcome = chosen.act(visit.ctx)
    except BusyError as error:
        return visit.go(Notice(str(error), failed=True, undo=visit.link(f"undo/{key}")))
    undos.pop(key, None)
    return _report(
        visit, chosen.of, outcome or Outcome([], {}, "", []), chosen.is_redo, chosen.back, typed=chosen.typed
    )


def _report(visit: Visit, what: str, outcome: Outcome, is_redo: bool, to: str = "", **fields: object) -> Response:
    headline = f"{'Redone' if is_redo else 'Undone'}: {what}"
    notice = visit.notice(headline, outcome, None, is_undo=not is_redo, **fields)
    return visit.go(visit.undoable(notice, outcome.run, what), to)


ROUTES = {
    ("GET", "activity"): show,
    ("GET", "activity/session"): show_session,
    ("GET", "activity/{kind}/{number}"): show_change,
    ("POST", "activity/runs/{number}/undo"): undo_run,
    ("POST", "undo/{key}"): undo_from_notice,
}
