"""Sources: the sessions that could not be placed, and those that wait to be learned from."""

from starlette.responses import Response

from updater.app.learn import linking
from updater.app.report.browse import page_of
from updater.console.visit import Visit
from updater.errors import LearnmdError
from updater.store.home import short_path
from updater.transcripts.queue import backlog_by_session
from updater.units import counted
from updater.workspace.context import Context

_ANSWERS = {"yes": True, "no": False, "unsaid": None}


def show(visit: Visit) -> Response:
    ctx = visit.ctx
    waiting = page_of(backlog_by_session(ctx.store, ctx.workspace), visit.number("page", 1))
    return visit.page("sources", folders=linking.as_last_seen(ctx), page=waiting)


def place(visit: Visit) -> Response:
    """Only of a folder that the page lists: the console does not choose what else is read from disk."""
    path, belongs = visit.text("path"), _ANSWERS[visit.choice("belongs", _ANSWERS)]
    folders = linking.as_last_seen(visit.ctx)
    if all(each["path"] != path for listed in folders.values() for each in listed):
        raise LearnmdError(f"{path} is no longer among this workspace's folders; look again first.")
    before = next((each["belongs"] for each in folders["links"] if each["path"] == path), None)
    return visit.did(_say(visit.ctx, path, belongs), lambda ctx: _say(ctx, path, before))


def _say(ctx: Context, path: str, belongs: bool | None) -> str:
    if belongs is None:
        linking.drop_link(ctx, path)
        return f"Left it open whose the sessions in {short_path(path)} are."
    sessions = counted(linking.set_link(ctx, path, belongs, None).sessions, "session")
    return (
        f"Linked {short_path(path)}, with {sessions} for the next run." if belongs else f"Left out {short_path(path)}."
    )


ROUTES = {("GET", "sources"): show, ("POST", "sources"): place}
