"""Activity: runs and injections, and taking back the last run."""

from datetime import date

from starlette.exceptions import HTTPException
from starlette.responses import Response

from updater.agents import AGENTS
from updater.app.curate.undo import undo
from updater.app.report import activity
from updater.console.visit import Visit

_EVERY_WORKSPACE = "all"


def show(visit: Visit) -> Response:
    alias = visit.text("in") or visit.ctx.checkout.alias
    wanted = activity.ActivityFilter(
        workspace=None if alias == _EVERY_WORKSPACE else visit.workspace_named(alias).workspace,
        agent=visit.text("agent"),
        since=_day(visit, "since"),
        until=_day(visit, "until"),
    )
    injections = visit.text("view") == "injections"
    return visit.page(
        "activity",
        page=(activity.injections if injections else activity.runs)(visit.ctx, wanted, visit.number("page", 1)),
        injections=injections,
        alias=alias,
        agents=AGENTS,
        filtered=bool(wanted.agent or wanted.since or wanted.until),
        undoable=activity.undoable(visit.ctx),
        workspaces={each.workspace: each for each in visit.workspaces},
    )


def take_back(visit: Visit) -> Response:
    return visit.changed("Undone.", undo(visit.ctx, visit.number("run")))


def _day(visit: Visit, name: str) -> date | None:
    try:
        return date.fromisoformat(visit.text(name)) if visit.text(name) else None
    except ValueError:
        raise HTTPException(400, f"The field `{name}` must be a date, as YYYY-MM-DD") from None


ROUTES = {("GET", "activity"): show, ("POST", "undo"): take_back}
