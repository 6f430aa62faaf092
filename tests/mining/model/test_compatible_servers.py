"""The `openai` backend against servers that answer as OpenRouter, Mistral and DeepSeek are reported to."""

import json
import select
import socket
import socketserver
import threading

import pytest

from tests.support.mock_model import Fail, answer, nobody_listening
from tests.support.queued import backlog, enqueue, run_mining
from updater.app.learn.mine import spend
from updater.mining.model.api.dialect import Dialect


@pytest.fixture(autouse=True)
def two_batches(model, ctx, monkeypatch):
    monkeypatch.setenv("LEARNMD_BACKEND", "openai")
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
    enqueue(ctx, "Look at the cart.")
    enqueue(ctx, "Look at the till.", agent="codex")


def body(status, **fields):
    return Fail(status, body=json.dumps(fields).encode())


def mistral(request):
    extra = [name for name in ("store", "max_completion_tokens") if name in request.body]
    detail = [{"type": "extra_forbidden", "loc": ["body", name]} for name in extra]
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": json.dumps(answer())}]
    return body(422, message={"detail": detail}) if extra else body(200, choices=[{"message": {"content": parts}}])


def deepseek(request):
    if request.body["response_format"]["type"] == "json_schema":
        return Fail(400, "This response_format type is unavailable now")
    if request.body["max_tokens"] > 8192:
        return Fail(400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]")
    assert "JSON" in request.text and '"additionalProperties"' in request.text
    return answer()


def in_front_of_openai(request):
    assert request.body["store"] is False
    if "max_tokens" in request.body:
        return Fail(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    return answer()


def without_formats(request):
    return Fail(400, "response_format is not supported") if "response_format" in request.body else answer()


@pytest.mark.parametrize(
    ("server", "refusals"), [(mistral, 1), (deepseek, 2), (in_front_of_openai, 1), (without_formats, 2)]
)
def test_the_request_is_fitted_to_the_server_once_and_keeps_its_limit(model, ctx, server, refusals):
    model.default = server
    report = run_mining(ctx)
    assert (report.error, report.mined, report.calls, len(model.requests)) == ("", 2, 2, 2 + refusals)
    for request in model.requests:
        assert 0 < request.body.get("max_tokens", 0) + request.body.get("max_completion_tokens", 0) <= 12_000


def test_a_server_that_complains_of_everything_is_given_up(model, ctx):
    model.default = Fail(400, "Bad: store, response_format, max_tokens, max_completion_tokens")
    assert "check the model" in run_mining(ctx).error
    assert (backlog(ctx), spend(ctx)["calls"], model.requests[-1].body["max_completion_tokens"]) == ((2, 0), 0, 3000)


@pytest.mark.parametrize("address", ["", "https://API.openai.com/v1", "https://eu.api.openai.com/v1"])
def test_openai_itself_is_always_told_not_to_store(address):
    dialect = Dialect(address)
    assert not dialect.adapt("Unknown parameter: 'store'")
    assert dialect.parameters({}).items() >= {"store": False, "max_completion_tokens": 12_000}.items()


@pytest.mark.parametrize("backend", ["openai", "anthropic"])
@pytest.mark.parametrize(("code", "complaint"), [(401, "not logged in"), ("429", "usage limit"), (502, "later")])
def test_an_error_under_http_200_counts_as_that_error(model, ctx, monkeypatch, backend, code, complaint):
    monkeypatch.setenv("LEARNMD_BACKEND", backend)
    model.default = body(200, error={"code": code, "message": "Provider returned error"})
    error = run_mining(ctx).error
    assert complaint in error and "Provider returned error" in error
    assert (len(model.requests), backlog(ctx), spend(ctx)["calls"]) == (1, (2, 0), 0)


def test_an_error_in_the_middle_of_an_answer_stays_booked(model, ctx):
    choice = {"message": {"content": json.dumps(answer())}, "finish_reason": "error", "error": {"code": 502}}
    model.default = body(200, choices=[choice])
    assert "later" in run_mining(ctx).error
    assert (backlog(ctx), spend(ctx)["calls"]) == ((2, 0), 1)


class Socks(socketserver.BaseRequestHandler):
    """A SOCKS 5 proxy that leads every connection to the mock."""

    def handle(self):
        client = self.request
        client.recv(99)
        client.sendall(b"\5\0")
        self.server.asked.append(client.recv(999))
        client.sendall(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(("127.0.0.1", self.server.onward)) as model:
            while data := (ready := select.select([client, model], [], [])[0][0]).recv(65536):
                (model if ready is client else client).sendall(data)


@pytest.mark.parametrize("backend", ["openai", "anthropic"])
def test_a_socks_proxy_is_used(model, ctx, monkeypatch, backend):
    monkeypatch.setenv("LEARNMD_BACKEND", backend)
    monkeypatch.setenv("LEARNMD_BASE_URL", "http://models.invalid")
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        server.asked, server.onward = [], int(model.url.rpartition(":")[2])
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5h://127.0.0.1:{server.server_address[1]}")
        report = run_mining(ctx)
        server.shutdown()
    assert (report.error, report.mined) == ("", 2)
    assert b"models.invalid" in server.asked[0]


@pytest.mark.parametrize("scheme", ["socks5", "socks4", "socks"])
def test_a_proxy_that_cannot_be_used_costs_nothing(ctx, monkeypatch, scheme):
    monkeypatch.setenv("LEARNMD_BASE_URL", "http://models.invalid")
    with nobody_listening() as address:
        monkeypatch.setenv("ALL_PROXY", address.replace("http://", f"{scheme}://me:hunter2@"))
        error = run_mining(ctx).error
    assert "proxy" in error and "hunter2" not in error
    assert (backlog(ctx), spend(ctx)["calls"]) == ((2, 0), 0)
