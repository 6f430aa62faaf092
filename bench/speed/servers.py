"""MCP tools and console pages. A server stays up for many requests, so these rows time one request to a warm one."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

from bench.speed.sessions import Claude
from bench.speed.table import Row
from bench.speed.workspace import Timing
from tests.support.console import Client

_GREETING = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
_PAGES = (
    *("", "health", "review", "cards", "cards?q=test+file", "cards?verdict=noisy"),
    *("activity", "activity?view=injections", "import", "settings"),
    *("checklist", "checks", "sources", "repeats"),
)


@contextmanager
def _started(space, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
    with subprocess.Popen([space.program, *arguments], cwd=space.root, env=space.env, **pipes) as server:
        try:
            yield server
        finally:
            server.terminate()


def _timed(request, expect):
    began = time.perf_counter()
    answer = request()
    seconds = time.perf_counter() - began
    if expect not in answer:
        sys.exit(f"The server should have answered {expect!r}:\n{answer[:2000]}")
    return Timing(seconds)


def _ask(server, method, parameters):
    print(
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}), file=server.stdin, flush=True
    )
    return server.stdout.readline()


def mcp_start(space):
    def work():
        with _started(space, "mcp") as server:
            return _timed(lambda: _ask(server, "initialize", _GREETING), "serverInfo")

    return Row(work, space.bare_python)


def tool(name, prepare):
    """`prepare(space)` gives the arguments of a call, and something that its answer must hold."""

    def case(space):
        server = space.cleanup.enter_context(_started(space, "mcp"))
        _ask(server, "initialize", _GREETING)
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin, flush=True)

        def work():
            arguments, expect = prepare(space)
            return _timed(lambda: _ask(server, "tools/call", {"name": name, "arguments": arguments}), expect)

        return Row(work, space.bare_python)

    return case


def _search(space):
    card = space.take("live")
    return {"query": " ".join(card.cues[:2])}, card.id


def _lesson(space):
    rule = space.prose.rule()
    Claude(space.home, space.root).converse(10, saying=rule)
    return {"text": rule, "quote": rule}, "Saved"


def page(prepare):
    """`prepare(space, client)` gives a function that makes the request."""

    def case(space):
        url = space.cleanup.enter_context(_started(space, "serve", "--no-open")).stdout.readline().strip()
        with space.context() as ctx:
            console = SimpleNamespace(
                base=f"{url}{ctx.checkout.alias}/", guard=SimpleNamespace(origin=url.rsplit("/", 2)[0])
            )
        client = space.cleanup.enter_context(Client(console))

        def work():
            request = prepare(space, client)
            return _timed(lambda: _page_text(request()), "</")

        return Row(work, space.bare_python)

    return case


def _page_text(response):
    if response.status_code != 200 or 'role="alert"' in response.text:
        sys.exit(f"{response.url} failed:\n{response.text[:2000]}")
    return response.text


def _get(path):
    return page(lambda space, client: partial(client.get, path))


CASES = {
    "MCP: start": mcp_start,
    "MCP: `search_context`": tool("search_context", _search),
    "MCP: `expand_card`": tool("expand_card", lambda space: ({"ids": [space.take("live").id]}, "last said")),
    "MCP: `rate_cards`": tool("rate_cards", lambda space: ({"ratings": {space.take("live").id: "cited"}}, "Rated")),
    "MCP: `save_lesson`": tool("save_lesson", _lesson),
    **{f"Console: `/{path}`": _get(path) for path in _PAGES},
    "Console: one card": page(lambda space, client: partial(client.get, f"cards/{space.take('live').id}")),
    "Console: try a prompt": page(
        lambda space, client: partial(client.post, "prompt", data={"prompt": space.prose.sentence()})
    ),
    "Console: approve a card": page(
        lambda space, client: partial(client.form("review?group=candidate", "/review/"), choice="approve")
    ),
}
