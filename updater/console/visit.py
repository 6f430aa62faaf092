"""One request: its workspace, what it sent, and the ways to answer it."""

import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import urlencode

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from updater.app.curate.opening import open_context
from updater.app.curate.outcome import Outcome
from updater.app.curate.sync import catch_up
from updater.app.report.status import status
from updater.app.report.workspaces import used_workspaces
from updater.app.transfer.import_job import ImportJob
from updater.console.render import TEMPLATES
from updater.store.database import Store
from updater.workspace.context import Context

Choice = TypeVar("Choice", bound=str)


@dataclass(frozen=True)
class Notice:
    """What the page after a form says about it."""

    text: str
    failed: bool = False
    notes: list[str] = field(default_factory=list)
    diff: str = ""
    typed: Mapping[str, str] = field(default_factory=dict)  # a refused form, so that its text is not lost


@dataclass
class Launch:
    """What lasts as long as the server. None of it is written anywhere."""

    cwd: str
    root: str  # the path that holds the token
    notices: dict[str, Notice] = field(default_factory=dict)  # each until it is shown
    imports: dict[int, ImportJob] = field(default_factory=dict)  # by workspace


class Visit:
    def __init__(self, launch: Launch, store: Store, request: Request, form: FormData) -> None:
        self.launch, self.request, self.form = launch, request, form
        self.workspaces = used_workspaces(open_context(store, launch.cwd))
        alias = request.path_params.get("workspace", self.workspaces[0].checkout.alias)
        self.ctx = self.workspace_named(alias)
        self.warning = (catch_up(self.ctx) if request.method == "GET" else "") or self.ctx.settings.problem

    def workspace_named(self, alias: str) -> Context:
        for each in self.workspaces:
            if each.checkout.alias == alias:
                return each
        raise HTTPException(404, "There is no such workspace")

    def text(self, name: str) -> str:
        """A part of the path, or else a field of the form or of the query."""
        sent = self.form if self.request.method == "POST" else self.request.query_params
        return str(self.request.path_params.get(name) or sent.get(name, ""))

    def number(self, name: str, default: int | None = None) -> int:
        text = self.text(name)
        if text.isdecimal() and len(text) < 16:
            return int(text)
        if text or default is None:
            raise HTTPException(400, f"The field `{name}` must be a whole number")
        return default

    def choice(self, name: str, choices: Collection[Choice]) -> Choice:
        for each in choices:
            if each == self.text(name):
                return each
        raise HTTPException(400, f"The field `{name}` must be one of {', '.join(filter(None, choices))}")

    def link(self, path: str, workspace: Context | None = None, /, **query: object) -> str:
        given = urlencode({name: value for name, value in query.items() if value})
        return f"{self.launch.root}/{(workspace or self.ctx).checkout.alias}/{path}{'?' * bool(given)}{given}"

    def relink(self, **changes: object) -> str:
        """This page, with part of its query changed."""
        path = self.request.url.path.removeprefix(self.link(""))
        return self.link(path, **{**self.request.query_params, "notice": "", **changes})

    def page(self, template: str, **values: Any) -> Response:
        notice = self.launch.notices.pop(self.text("notice"), None)
        shared = {"visit": self, "link": self.link, "root": self.launch.root, "status": status(self.ctx)}
        shared |= {"notice": notice, "typed": notice.typed if notice else {}}
        return HTMLResponse(TEMPLATES.get_template(f"{template}.html").render(shared | values))

    def changed(self, headline: str, outcome: Outcome, to: str = "") -> Response:
        """Report a change to cards."""
        return self.go(Notice(headline, notes=outcome.notes, diff=outcome.diff), to)

    def refuse(self, reason: str) -> Response:
        return self.go(Notice(reason, failed=True, typed={name: str(self.form[name]) for name in self.form}))

    def go(self, notice: Notice, to: str = "") -> Response:
        """Show a notice at `to`, or else on the page that held the form, so that reloading repeats nothing."""
        to = to or self.text("back")
        if not to.startswith(f"{self.launch.root}/"):
            to = self.link("")
        self.launch.notices[key := secrets.token_hex(4)] = notice
        return RedirectResponse(f"{to}{'&' if '?' in to else '?'}notice={key}", 303)
