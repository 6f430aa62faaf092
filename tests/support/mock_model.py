"""A loopback server that stands in for a model. It speaks the protocols of Anthropic, OpenAI, Google and Ollama."""

import contextlib
import json
import socket
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import model_protocols


@dataclass
class Say:
    """A reply: text, or a call to the tool of that name with `arguments`."""

    text: str = ""
    tool: str = ""
    arguments: dict | str = field(default_factory=dict)  # a string is the input of one of Codex's custom tools
    cut_off: bool = False
    filtered: bool = False  # stopped as a refusal, or by a content filter
    tokens: tuple[int, int] = (1000, 100)


@dataclass
class Fail:
    status: int
    message: str = "Refused."
    code: str = "error"
    body: bytes = b""  # sent as it is, in place of an error object


class Hang:
    """No reply until the server closes."""


class Drop:
    """The connection is closed once the request has been read."""


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Every string in the request."""
        return "\n".join(_strings(self.body))

    @property
    def tools(self):
        tools = [tool for entry in self.body.get("tools") or [] for tool in entry.get("functionDeclarations", [entry])]
        return [tool.get("name") or tool["function"]["name"] for tool in tools]

    @property
    def data(self):
        """The JSON object that a mining call shows the model."""
        return json.JSONDecoder().raw_decode(self.text, self.text.rindex('\n{"repository_says"') + 1)[0]


class MockModel:
    """Answers with each item of `script` in turn, then with `default`.

    An item is a Say, Fail, Hang or Drop, a string, a dict to give as structured output, or a function of the Request.
    """

    def __init__(self):
        self.requests, self.script, self.default = [], [], {"lessons": [], "mistaken": [], "cues": []}
        self.closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def reply_to(self, request):
        self.requests.append(request)
        reply = self.script.pop(0) if self.script else self.default
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, dict):
            as_tool = "StructuredOutput" in request.tools  # Claude Code's way of taking a schema
            return Say(tool="StructuredOutput", arguments=reply) if as_tool else Say(json.dumps(reply))
        return Say(reply) if isinstance(reply, str) else reply


@contextlib.contextmanager
def proxy(monkeypatch):
    """Another mock, named as the proxy in every spelling."""
    with MockModel() as server:
        for name in "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY":
            monkeypatch.setenv(name, server.url)
            monkeypatch.setenv(name.lower(), server.url)
        yield server


@contextlib.contextmanager
def nobody_listening():
    """The address of a port that is ours, and refuses every connection."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}"


def only_if_sent(text, reply):
    """Gives this reply to a request that holds the text, and an empty answer to any other."""
    return lambda request: reply if text in request.text else answer()


def lesson(quote, text, turn="t1", **fields):
    """One lesson of a mining answer: a stated preference, unless `fields` say otherwise."""
    usual = {"kind": "preference", "action": "add", "card": "", "stated": True, "confidence": 0.95, "always": True}
    rest = {"contradicts": "", "private": False, "risky": False, "credential": False, "paths": [], "cues": []}
    return {"evidence": [{"turn": turn, "quote": quote}], "text": text, **usual, **rest, **fields}


def answer(*lessons, mistaken=(), cues=()):
    return {"lessons": list(lessons), "mistaken": list(mistaken), "cues": list(cues)}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        protocol = model_protocols.for_path(path)
        if protocol is None:
            return self.do_GET()
        request = Request(path, {name.lower(): value for name, value in self.headers.items()}, json.loads(raw))
        reply = self.server.model.reply_to(request)
        if isinstance(reply, Hang):
            return self.server.model.closed.wait()
        if isinstance(reply, Drop):
            return None
        if isinstance(reply, Fail):
            error = {"type": "error", "error": {"type": reply.code, "code": reply.code, "message": reply.message}}
            return self._send(reply.status, "application/json", reply.body or json.dumps(error).encode())
        content_type, text = protocol(reply, request.body)
        return self._send(200, content_type, text.encode())

    def do_GET(self):
        self._send(404, "application/json", b"{}")

    def _send(self, status, content_type, body):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
