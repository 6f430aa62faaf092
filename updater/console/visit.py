"""One request: its workspace, what it sent, and the ways to answer it."""

import dataclasses
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import date
from typing import Any, TypeVar
from urllib.parse import urlencode

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from updater.app.curate.lookup import naming_rules
from updater.app.curate.opening import open_context
from updater.app.curate.outcome import Advice, Outcome
from updater.app.curate.sync import catch_up
from updater.app.curate.undo import undo
from updater.app.report.status import status
from updater.app.report.workspaces import names_of, used_workspaces
from updater.cards.model import Card
from updater.console.memory import Launch, Notice, Undo
from updater.console.render import TEMPLATES
from updater.safety.hygiene import MAX_TEXT
from updater.store.database import Store
from updater.units import counted, first_few, with_full_stop
from updater.workspace.context import Context

Choice = TypeVar("Choice", bound=str)
Typed = Mapping[str, str]
_NOTHING: Typed = {}
_MOST_NAMED = 3


class Visit:
    def __init__(self, launch: Launch, store: Store, request: Request, form: FormData) -> None:
        self.launch, self.request, self.form = launch, request, form
        self.workspaces = used_workspaces(open_context(store, launch.cwd))
        alias = request.path_params.get("workspace", self.workspaces[0].checkout.alias)
        self.ctx = self.workspace_named(alias)
        self.places, self._names = {each.workspace: each for each in self.workspaces}, names_of(self.workspaces)
        self.warning = (catch_up(self.ctx) if request.method == "GET" else "") or self.ctx.settings.problem

    def workspace_named(self, alias: str) -> Context:
        for each in self.workspaces:
            if each.checkout.alias == alias:
                return each
        raise HTTPException(404, "There is no such workspace")

    def name(self, workspace: Context | None = None) -> str:
        return self._names[(workspace or self.ctx).workspace]

    def text(self, name: str) -> str:
        """A part of the path, or else a field of the form or of the query."""
        sent = self.form if self.request.method == "POST" else self.request.query_params
        return str(self.request.path_params.get(name) or sent.get(name, ""))

    def sent(self, name: str) -> str | None:
        """A field that the form may lack."""
        return self.text(name) if name in self.form else None

    def day(self, name: str) -> date | None:
        try:
            return date.fromisoformat(self.text(name)) if self.text(name) else None
        except ValueError:
            raise HTTPException(400, f"The field `{name}` must be a date, as YYYY-MM-DD") from None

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
        notice = self.launch.notices.items.pop(self.text("notice"), None)
        shared = {"visit": self, "link": self.link, "root": self.launch.root, "status": status(self.ctx)}
        shared |= {"notice": notice, "typed": notice.typed if notice else {}}
        return HTMLResponse(TEMPLATES.get_template(f"{template}.html").render(shared | values))

    def changed(self, headline: str, outcome: Outcome, card: Card | None = None, to: str = "") -> Response:
        """Report a change to cards. The headline names its object, which may be one `card`."""
        return self.go(self.undoable(self.notice(headline, outcome, card), outcome.run), to)

    def notice(self, headline: str, outcome: Outcome, card: Card | None = None, **fields: Any) -> Notice:
        return Notice(headline, notes=[*_news(outcome, card), *self.notes(outcome)], diff=outcome.diff, **fields)

    def undoable(self, notice: Notice, run: int | None, of: str = "", typed: Typed = _NOTHING) -> Notice:
        """With a button that takes the run back, and then puts `typed` in the form that made it."""
        return self._with_undo(notice, lambda ctx: undo(ctx, run), of, typed) if run else notice

    def did(self, headline: str, reverse: Callable[[Context], object], typed: Typed = _NOTHING) -> Response:
        """Report a change to anything else. `typed` stays in its form."""

        def act(ctx: Context) -> None:
            reverse(ctx)

        return self.go(self._with_undo(Notice(headline, typed=typed), act, "", typed))

    def notes(self, outcome: Outcome) -> list[str]:
        said = (note.fact if isinstance(note, Advice) else note for note in outcome.notes)
        return [naming_rules(self.ctx.store, note) for note in said]

    def refuse(self, reason: str, to: str = "") -> Response:
        return self.go(Notice(naming_rules(self.ctx.store, reason), failed=True, typed=self.typed()), to)

    def typed(self) -> dict[str, str]:
        return {name: str(self.form[name]) for name in self.form}

    def go(self, notice: Notice, to: str = "") -> Response:
        """Show a notice at `to`, or else on the page that held the form, so that reloading repeats nothing."""
        to = to or self._back()
        return RedirectResponse(f"{to}{'&' if '?' in to else '?'}notice={self.launch.notices.keep(notice)}", 303)

    def _back(self) -> str:
        return back if (back := self.text("back")).startswith(f"{self.launch.root}/") else self.link("")

    def _with_undo(self, notice: Notice, act: Callable[[Context], Outcome | None], of: str, typed: Typed) -> Notice:
        key = self.launch.undos.keep(Undo(of or notice.text, act, self._back(), typed, notice.is_undo))
        return dataclasses.replace(notice, undo=self.link(f"undo/{key}"))


def _news(outcome: Outcome, card: Card | None) -> Iterator[str]:
    """The headline has named the card already, and the sidebar counts what waits."""
    waiting = {each.text for each in outcome.cards if each.status == "candidate"}
    for heading, listed in outcome.news.items():
        rules = list(dict.fromkeys(listed))
        if heading not in outcome.beyond_diff or not waiting.issuperset(rules):
            is_long = len(rules) > _MOST_NAMED or (rules[1:] and sum(map(len, rules)) > MAX_TEXT)
            named = counted(len(rules), "rule") if is_long else first_few(rules)
            yield with_full_stop(heading if card and rules == [card.text] else f"{heading}: {named}")
