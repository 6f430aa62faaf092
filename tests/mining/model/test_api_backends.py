import json

import pytest

from tests.support.mock_model import Drop, Fail, Hang, Say, answer, lesson, nobody_listening, proxy
from tests.support.queued import backlog, cards, enqueue, run_mining
from updater.app.learn.mine import failed, spend
from updater.mining.model.audience import Audience
from updater.mining.model.backend import Backend, BackendError
from updater.mining.model.gateway import Gateway, Request
from updater.mining.model.ledger import Budget

RULE = "we keep SQL out of the handlers"
LEARNED = answer(lesson(RULE, "Keep SQL out of the handlers."))


@pytest.fixture(params=["anthropic", "openai", "ollama"])
def backend(request, model, monkeypatch, ctx):
    monkeypatch.setenv("LEARNMD_BACKEND", request.param)
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
    enqueue(ctx, RULE)
    return request.param


def test_an_answer_becomes_a_card(backend, model, ctx):
    model.script = [LEARNED]
    report = run_mining(ctx)
    assert (report.error, report.mined, report.calls) == ("", 1, 1)
    assert cards(ctx)["Keep SQL out of the handlers."].status == "live"
    assert report.cost == spend(ctx)["cost"] == pytest.approx(0 if backend == "ollama" else 0.00015)
    body = model.requests[0].body
    match backend:
        case "anthropic":
            schema = body["output_config"]["format"]["schema"]
        case "openai":
            schema = body["response_format"]["json_schema"]["schema"]
            assert body["store"] is False
        case _:
            schema = body["format"]
    assert schema["required"] == ["lessons", "mistaken", "cues"]
    assert "tools" not in body


@pytest.mark.parametrize("host", ["127.0.0.1", "LocalHost", "0.0.0.0"])
@pytest.mark.parametrize("setting", ["ours", "the vendor's"])
def test_a_server_on_this_machine_is_reached_without_the_proxy(backend, model, ctx, monkeypatch, host, setting):
    monkeypatch.delenv("LEARNMD_BASE_URL")
    for name in ["LEARNMD_BASE_URL"] if setting == "ours" else ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "OLLAMA_HOST"]:
        monkeypatch.setenv(name, model.url.replace("127.0.0.1", host))
    with proxy(monkeypatch) as elsewhere:
        assert (run_mining(ctx).error, len(model.requests), elsewhere.requests) == ("", 1, [])


@pytest.mark.parametrize("backend", ["anthropic", "openai"], indirect=True)
def test_any_other_server_is_reached_through_the_proxy(backend, ctx, monkeypatch):
    monkeypatch.setenv("LEARNMD_BASE_URL", "http://models.invalid")
    with proxy(monkeypatch) as gateway:
        assert (run_mining(ctx).error, len(gateway.requests)) == ("", 1)


@pytest.mark.parametrize(
    ("status", "complaint"), [(401, "not logged in"), (429, "limit"), (529, "later"), (400, "check")]
)
def test_a_refused_call_stops_the_run_and_uses_none_of_the_cap(backend, model, ctx, status, complaint):
    model.default = Fail(status)
    assert complaint in run_mining(ctx).error
    assert [len(request.data["turns"]) for request in model.requests] == ([1, 0] if status == 400 else [1])
    assert (backlog(ctx), spend(ctx)["calls"]) == ((1, 0), 0)
    assert ctx.store.column("SELECT failures FROM backoffs") == [1]


@pytest.mark.parametrize(("reply", "reason"), [(Say('{"lessons": []}', cut_off=True), "cut off"), (Say(""), "empty")])
def test_an_unusable_reply_is_kept_with_its_reason(backend, model, ctx, reply, reason):
    model.default = reply
    assert "--failed" in run_mining(ctx).error
    assert reason in failed(ctx)[0]["reason"]


@pytest.mark.parametrize("body", [b"<html>Sign in to the wifi</html>", b"{}"])
def test_a_server_that_is_no_api_stops_the_backend(backend, model, ctx, body):
    model.default = Fail(200, body=body)
    assert all("check base_url" in run_mining(ctx).error for _ in range(4))
    assert (backlog(ctx), spend(ctx)["calls"], len(spend(ctx)["backoffs"])) == ((1, 0), 0, 1)


def test_a_silent_server_times_out_and_the_call_still_counts(backend, model, ctx, monkeypatch):
    monkeypatch.setenv("LEARNMD_MODEL_TIMEOUT", "1")
    model.default = Hang()
    assert "did not answer" in run_mining(ctx).error
    assert (backlog(ctx), spend(ctx)["calls"]) == ((1, 0), 1)


def test_a_server_that_is_down(backend, ctx, monkeypatch):
    with nobody_listening() as address:
        monkeypatch.setenv("LEARNMD_BASE_URL", address)
        assert "cannot be reached" in run_mining(ctx).error
    assert spend(ctx)["calls"] == 0


@pytest.mark.parametrize("backend", ["anthropic", "openai"], indirect=True)
@pytest.mark.parametrize("reply", [Drop(), Fail(504)], ids=["dropped", "gateway timeout"])
def test_a_call_that_the_model_may_have_worked_on_stays_booked(backend, model, ctx, reply):
    model.default = reply
    report = run_mining(ctx)
    assert (bool(report.error), report.calls, report.cost > 0, backlog(ctx)) == (True, 1, True, (1, 0))


def test_an_unexpected_error_is_one_sentence_and_its_call_stays_booked(model, ctx):
    reply = {"content": [], "stop_reason": "end_turn", "usage": {"input_tokens": None, "output_tokens": None}}
    model.default = Fail(200, body=json.dumps(reply).encode())
    enqueue(ctx, RULE)
    report = run_mining(ctx)
    assert "empty" in report.error and report.cost == pytest.approx(spend(ctx)["cost"]) != 0

    def broken(prompt):
        return {}[prompt.data]

    gateway = Gateway(
        Backend(name="new", model="m", metered=True, complete=broken), Audience(), Budget(ctx.store, ctx.settings)
    )
    with pytest.raises(BackendError, match=r"new failed unexpectedly \(KeyError at") as raised:
        gateway.ask(Request("", {"turns": [RULE]}, {}, frozenset()))
    assert RULE not in str(raised.value)
    assert (gateway.budget.spent().calls, list(spend(ctx)["backoffs"])) == (1, ["new (m)"])


def test_a_key_file_beats_the_environment_however_it_was_saved(model, ctx, home, monkeypatch):
    (home / "key").write_bytes(b"\xef\xbb\xbffile-key\r\n\r\n")
    monkeypatch.setenv("LEARNMD_KEY_FILE", "~/key")
    enqueue(ctx, RULE)
    run_mining(ctx)
    assert model.requests[0].headers["authorization"] == "Bearer file-key"


@pytest.mark.parametrize(
    ("content", "complaint"), [(None, "cannot be read"), ("", "no API key"), ("a\nb", "more than")]
)
def test_a_bad_key_file(model, ctx, home, monkeypatch, content, complaint):
    if content is not None:
        (home / "key").write_text(content)
    monkeypatch.setenv("LEARNMD_KEY_FILE", "~/key")
    enqueue(ctx, RULE)
    assert complaint in run_mining(ctx).error
    assert not model.requests


def test_one_backends_key_and_model_do_not_follow_to_another(model, ctx, home, monkeypatch):
    (home / "key").write_text("anthropic-key")
    monkeypatch.setenv("LEARNMD_KEY_FILE", "~/key")
    monkeypatch.setenv("LEARNMD_MODEL", "claude-sonnet-5-6")
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    enqueue(ctx, RULE)
    assert run_mining(ctx, "openai").cost == 0
    (request,) = model.requests
    assert (request.headers["authorization"], request.body["model"]) == ("Bearer none", "gpt-6-luna")


def test_a_key_that_the_server_echoes_is_redacted(model, ctx):
    key = "sk-ant-api03-" + "aB3dE6gH9" * 6
    model.default = Fail(401, f"Invalid key {key}")
    enqueue(ctx, RULE)
    assert key not in run_mining(ctx).error + str(spend(ctx))


@pytest.mark.parametrize("host", ["0.0.0.0:{}", ":{}", "http://0.0.0.0:{}/", ' "0.0.0.0:{}"\r'])
def test_ollama_is_not_dialled_at_the_address_on_which_it_listens(model, ctx, monkeypatch, host):
    port = model.url.rpartition(":")[2]
    monkeypatch.delenv("LEARNMD_BASE_URL")
    monkeypatch.setenv("OLLAMA_HOST", host.format(port))
    enqueue(ctx, RULE)
    assert run_mining(ctx, "ollama").error == ""
    assert model.requests[0].headers["host"] == f"127.0.0.1:{port}"


def test_an_unknown_backend_is_refused(repo):
    assert "one of auto, local, anthropic" in repo.run("learn", "--backend", "antropic", status=1).stderr
