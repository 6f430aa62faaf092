"""Putting the pages on a loopback port."""

import mimetypes
import secrets
import socket
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import closing
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from updater.app.curate.outcome import UnwrittenError
from updater.app.setup.repair import explain
from updater.console.guard import HOST, Guard
from updater.console.memory import Launch
from updater.console.pages import (
    activity,
    cards,
    checklist,
    checks,
    imports,
    overview,
    prompt,
    review,
    settings,
    sources,
    staged,
)
from updater.console.render import problem_page
from updater.console.visit import Visit
from updater.errors import LearnmdError, in_words
from updater.store.database import Store

PAGES = (overview, review, checklist, cards, prompt, checks, activity, sources, imports, staged, settings)
# Room for a long pasted prompt, percent-encoded.
MAX_BODY = 1_000_000
# A checklist has six for each rule.
MAX_FIELDS = 10_000


class Console:
    """Listens from the moment that it is made, so its URL may be opened before `run`."""

    def __init__(self, cwd: str, port: int = 0) -> None:
        try:
            self.socket = socket.create_server((HOST, port))
        except OSError as error:
            cause = str(error.strerror).partition(" (while")[0]
            raise LearnmdError(f"Port {port} cannot be used ({cause}); choose another, or leave out --port.") from None
        # A response is two writes, and the second would wait 40 ms for the first to be acknowledged.
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        token = secrets.token_urlsafe(24)
        self.guard = Guard(_application(Launch(cwd, f"/{token}")), self.socket.getsockname()[1], token)
        config = uvicorn.Config(
            self.guard,
            access_log=False,  # it would hold the token
            log_level="error",
            proxy_headers=False,
            ws="none",
            lifespan="off",
        )
        self.server = uvicorn.Server(config)

    def run(self) -> None:
        self.server.run([self.socket])


def _application(launch: Launch) -> Starlette:
    def home(visit: Visit) -> Response:
        return RedirectResponse(visit.link(""), 303)

    def failed(request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return problem_page(launch.root, f"{error.detail}.", error.status_code, error.headers)
        return problem_page(launch.root, _sentence(error), 500)

    # Windows takes these from its registry, where they are often wrong, and a browser then refuses the file.
    for suffix, media_type in (".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml"):
        mimetypes.add_type(media_type, suffix)
    routes: list[BaseRoute] = [
        Route("/", _endpoint(launch, home)),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    for page in PAGES:
        for (method, path), handler in page.ROUTES.items():
            routes.append(Route(f"/{{workspace}}/{path}", _endpoint(launch, handler), methods=[method]))
    expected = (HTTPException, LearnmdError, sqlite3.DatabaseError, OSError)
    return Starlette(
        routes=[Mount(launch.root, routes=routes)],
        exception_handlers=dict.fromkeys(expected, failed),
        max_body_size=MAX_BODY,
    )


def _endpoint(launch: Launch, handler: Callable[[Visit], Response]) -> Callable[[Request], Awaitable[Response]]:
    def respond(request: Request, form: FormData) -> Response:
        with closing(Store.open()) as store:
            visit = Visit(launch, store, request, form)
            try:
                return handler(visit)
            except UnwrittenError as error:
                error.outcome.notes.append("Once that is mended, `learnmd learn` brings the file up to date.")
                headline = f"The change is saved, but is not in the file. {error}"
                notice = visit.notice(headline, error.outcome, failed=True)
                return visit.go(visit.undoable(notice, error.outcome.run, "that change."))
            except (LearnmdError, sqlite3.OperationalError, OSError) as error:
                if request.method != "POST":
                    raise
                return visit.refuse(_sentence(error))

    async def endpoint(request: Request) -> Response:
        # No uploads: they would be spooled to disk.
        async with request.form(max_files=0, max_fields=MAX_FIELDS) as form:
            return await run_in_threadpool(respond, request, form)

    return endpoint


def _sentence(error: Exception) -> str:
    if isinstance(error, sqlite3.DatabaseError):
        return explain(error)
    return str(error) if isinstance(error, LearnmdError) else f"{in_words(error)}; fix that and try again."
