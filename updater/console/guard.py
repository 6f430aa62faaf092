"""Who may ask, and what a browser may do with the answer.

The token is the first part of every path. A cookie would also go to every other server on this host, whatever its port.
"""

import secrets
import time

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
_TICKET_SECONDS = 120
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    # Under `no-referrer`, browsers would send our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self.app, self.token = app, token
        self.origin = f"http://{HOST}:{port}"
        self.url = f"{self.origin}/{token}/"
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        self._ticket, self._ticket_expiry = "", 0.0

    def ticket_url(self) -> str:
        """A link that works once. Other users of the machine can read the command line that starts a browser."""
        self._ticket, self._ticket_expiry = secrets.token_urlsafe(), time.monotonic() + _TICKET_SECONDS
        return f"{self.origin}/{self._ticket}/"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._turn_away(scope) or self.app)(scope, receive, send_guarded)

    def _turn_away(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if headers.get("host") not in self._hosts:
            return _refusal(f"The console answers only at {self.origin}")
        own_origin = f"http://{headers['host']}"
        if headers.get("origin", own_origin if scope["method"] in ("GET", "HEAD") else "") != own_origin:
            return _refusal("This request did not come from the console's own page")
        key = scope["path"].removeprefix("/").partition("/")[0].encode()
        if time.monotonic() < self._ticket_expiry and secrets.compare_digest(key, self._ticket.encode()):
            self._ticket_expiry = 0.0
            return RedirectResponse(self.url, 303)
        if not secrets.compare_digest(key, self.token.encode()):
            return _refusal("This link lacks the token of the console that is running now")
        return None


def _refusal(cause: str) -> Response:
    return PlainTextResponse(f"{cause}; open the link that `learnmd serve` printed.\n", 403)
