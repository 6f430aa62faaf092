import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from updater.safety.endpoint import OLLAMA_PORT, Endpoint


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.paths.append(self.path)
        self.send_response(302 if self.path == "/moved" else 200)
        self.send_header("Location", "/elsewhere")
        if self.path == "/short":
            self.send_header("Content-Length", "100")
        self.end_headers()
        self.wfile.write(b"{}")
        while self.path == "/drip" and not self.server.over.wait(0.01):
            self.wfile.write(b" ")

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.over = [], threading.Event()
        server.endpoint = Endpoint(f"127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.over.set()
        server.shutdown()


@pytest.mark.parametrize(
    ("address", "url"),
    [
        ("box", "http://box:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("::", "http://::1:11434"),
        ("[::]:80", "http://::1:80"),
        ("0.box", "http://0.box:11434"),
        ("box:80", "http://box:80"),
        ("http://box/ollama", "http://box:80/ollama"),
        ("https://box.example/v1/", "https://box.example:443"),
        ("http://[::1]", "http://::1:80"),
    ],
)
def test_ollama_addresses(address, url):
    at = Endpoint(address, OLLAMA_PORT)
    assert f"{at.scheme}://{at.host}:{at.port}{at.ollama_path('chat')}" == f"{url}/api/chat"


@pytest.mark.parametrize("address", ["ftp://box", "http://", "box:port", "http://[box"])
def test_what_is_no_http_address(address):
    with pytest.raises(ValueError):
        Endpoint(address)


def test_no_proxy_or_redirect_is_followed(server, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{server.server_port}")  # a proxy is sent the whole URL
    assert server.endpoint.post("/moved", {}, 30) == (302, b"{}")
    assert server.paths == ["/moved"]


@pytest.mark.parametrize(("path", "deadline", "error"), [("/drip", 1, TimeoutError), ("/short", 30, ConnectionError)])
def test_an_answer_that_is_never_whole(server, path, deadline, error):
    with pytest.raises(error):
        server.endpoint.post(path, {}, deadline)
