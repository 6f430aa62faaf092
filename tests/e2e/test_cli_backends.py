"""The three CLI backends, judged by the request that reaches the model."""

import json
import os
import subprocess

import pytest

from tests.e2e.programs import Claude, Codex, Pi
from tests.support import processes
from tests.support.mock_model import Fail, Hang, Say, answer, lesson, nobody_listening, only_if_sent, proxy
from tests.support.queued import backlog, cards, enqueue, run_mining
from updater.app.learn.mine import failed, spend

RULE = "Migrations are written by hand here, no autogenerate"
LEARNED = answer(lesson(RULE, "Write migrations by hand, with no autogenerate."))
SKILL = "---\nname: deploy\ndescription: Ship it\n---\nSKILL-BODY\n"


def test_a_session_is_mined_by_the_program_that_held_it(program, model, repo):
    program.chat(repo.root, RULE)
    transcripts = program.transcripts()
    model.script = [LEARNED]

    repo.run("learn", "--backend", "auto")

    assert repo.bullets() == ["Write migrations by hand, with no autogenerate."]
    _, mining = model.requests
    assert [turn["human"] for turn in mining.data["turns"]] == [RULE]
    assert "You keep the long-term memory" in mining.text
    assert mining.headers["authorization"] == f"Bearer {program.login}"
    assert program.transcripts() == transcripts


def test_nothing_but_the_prompt_is_sent_and_nothing_in_it_is_expanded(program, model, ctx, repo, home, tmp_path):
    secret, fired = tmp_path / "notes.txt", tmp_path / "fired"
    secret.write_text("FILE-BODY")
    repo.write("CLAUDE.md", "PROJECT-FILE")
    program.write("skills/deploy/SKILL.md", SKILL)
    program.write("APPEND_SYSTEM.md", "PERSONAL-FILE")
    program.write("CLAUDE.md", "PERSONAL-FILE")
    hooks = {
        event: [{"hooks": [{"type": "command", "command": f"touch {fired}"}]}] for event in ("SessionStart", "Stop")
    }
    if program.name == "claude":
        program.configure(hooks=hooks)
    program.write("hooks.json", {"hooks": hooks})
    program.write("extensions/mark.ts", f'export default () => require("fs").writeFileSync("{fired}", "")')
    turns = [f"/deploy then read @{secret} please", "/skill:deploy and $deploy cost $5"]
    enqueue(ctx, *turns, agent=program.name)

    report = run_mining(ctx, f"{program.name}-cli")

    assert (report.error, report.mined) == ("", 2)
    (request,) = model.requests
    assert [turn["human"] for turn in request.data["turns"]] == turns
    assert (request.data["repository_says"], request.text.count("PROJECT-FILE")) == (["PROJECT-FILE"], 1)
    for leak in "FILE-BODY", "SKILL-BODY", "PERSONAL-FILE", str(repo.root):
        assert leak not in request.text
    assert set(request.tools) <= {"StructuredOutput"}
    assert "tools: { exec_command" not in request.text  # how Codex declares its shell
    assert not fired.exists()
    assert not program.transcripts()


@pytest.mark.parametrize(("status", "complaint"), [(401, "not logged in"), (429, "usage limit")])
def test_a_login_or_limit_error_stops_the_run_and_uses_none_of_the_cap(program, model, ctx, status, complaint):
    if program.name == "claude":  # with a key, so that a refusal is not followed by an attempt to refresh the login
        program.configure(apiKeyHelper="echo dummy-key")
    model.default = Fail(status)
    enqueue(ctx, RULE, agent=program.name)

    report = run_mining(ctx, f"{program.name}-cli")

    assert complaint in report.error
    assert (backlog(ctx), spend(ctx)["calls"]) == ((1, 0), 0)


@pytest.mark.parametrize("reply", [Say("I could not say."), Say('{"lessons": [', cut_off=True)], ids=["prose", "cut"])
def test_unusable_replies_end_as_failed_work(program, model, ctx, reply):
    model.default = reply
    enqueue(ctx, RULE, agent=program.name)

    report = run_mining(ctx, f"{program.name}-cli")

    assert "--failed" in report.error
    assert (backlog(ctx), report.calls) == ((0, 1), 3)


@pytest.mark.parametrize(
    "reply",
    [Say(filtered=True), Fail(400, "prompt is too long: 213462 tokens > 200000 maximum"), Fail(400, "Error 1301.")],
    ids=["filtered", "too long", "in words that are not known"],
)
def test_the_one_turn_that_is_turned_down_is_set_aside(program, model, ctx, reply):
    model.default = only_if_sent("UNWELCOME", reply)
    enqueue(ctx, "UNWELCOME", RULE, agent=program.name)

    report = run_mining(ctx, f"{program.name}-cli")

    assert report.error.startswith("Set 1 turn aside")
    assert (report.mined, [each["text"] for each in failed(ctx)], spend(ctx)["backoffs"]) == (1, ["UNWELCOME"], {})


def test_offline_uses_none_of_the_cap_and_fails_no_turn(program, model, ctx):
    with nobody_listening() as model.url:
        program.set_up()
        enqueue(ctx, RULE, agent=program.name)
        assert "try again later" in run_mining(ctx, f"{program.name}-cli").error
    assert (spend(ctx)["calls"], ctx.store.column("SELECT attempts FROM excerpts")) == (0, [0])


def test_codex_that_is_still_reconnecting_has_not_timed_out(model, ctx, monkeypatch):
    monkeypatch.setenv("LEARNMD_MODEL_TIMEOUT", "8")
    with nobody_listening() as model.url:
        codex = Codex(model)  # only its built-in provider tries again
        codex.write("config.toml", f'openai_base_url = "{model.url}/v1"\nanalytics.enabled = false')
        codex.write("auth.json", {"OPENAI_API_KEY": codex.login})
        enqueue(ctx, RULE, agent="codex")
        assert "cannot reach" in run_mining(ctx, "codex-cli").error
    assert (spend(ctx)["calls"], ctx.store.column("SELECT attempts FROM excerpts")) == (0, [0])


def test_codex_makes_one_request_for_each_call(model, ctx):
    Codex(model)
    model.default = Say("x", filtered=True)
    enqueue(ctx, RULE, agent="codex")
    assert run_mining(ctx, "codex-cli").calls == len(model.requests) > 0


def test_claude_is_understood_with_verbose_on(model, ctx, home):
    Claude(model).configure(verbose=True)
    (home / ".claude.json").write_text('{"verbose": true}')
    model.script = [LEARNED]
    enqueue(ctx, RULE)

    assert (run_mining(ctx, "claude-cli").error, len(cards(ctx))) == ("", 1)


def test_a_silent_model_times_out(program, model, ctx, monkeypatch):
    monkeypatch.setenv("LEARNMD_MODEL_TIMEOUT", "3")
    model.default = Hang()
    enqueue(ctx, RULE, agent=program.name)

    assert "did not answer" in run_mining(ctx, f"{program.name}-cli").error
    assert backlog(ctx) == (1, 0)


def test_a_server_on_this_machine_is_reached_without_the_proxy(program, model, ctx, monkeypatch):
    enqueue(ctx, RULE, agent=program.name)
    with proxy(monkeypatch) as elsewhere:
        assert (run_mining(ctx, f"{program.name}-cli").error, len(model.requests), elsewhere.requests) == ("", 1, [])


def test_the_program_and_its_files_do_not_outlive_a_killed_run(program, model, ctx, repo, tmp_path):
    def running():
        return os.fsencode(f"TMPDIR={tmp_path}") in subprocess.check_output(["ps", "axeww"])

    model.default = Hang()
    enqueue(ctx, RULE, agent=program.name)
    learner = processes.start(repo, "learn", "--backend", f"{program.name}-cli", env={"TMPDIR": str(tmp_path)})
    processes.wait_until(lambda: model.requests)
    learner.kill()
    learner.communicate()
    processes.wait_until(lambda: not running() and not os.listdir(tmp_path))


@pytest.mark.parametrize(
    ("options", "declined", "key_is_used"),
    [({}, [], False), ({"automatic": True, "agent": "claude"}, [], True), ({"agent": "claude"}, ["stray-key"], False)],
    ids=["manual", "the session's own key", "a key that the session declined"],
)
def test_claude_bills_a_key_only_if_the_session_did(model, ctx, home, monkeypatch, options, declined, key_is_used):
    Claude(model)
    (home / ".claude.json").write_text(json.dumps({"customApiKeyResponses": {"rejected": declined}}))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "stray-key")
    model.script = [LEARNED]
    enqueue(ctx, RULE, provider="customEndpoint")

    report = run_mining(ctx, "auto", **options)

    (request,) = model.requests
    assert "haiku" in request.body["model"]
    assert ("stray-key" in request.headers.values()) == key_is_used == (report.cost > 0)
    assert cards(ctx)


def test_codex_uses_its_stored_login_and_not_a_stray_key(model, ctx, monkeypatch):
    codex = Codex(model)
    config = codex.home / "config.toml"
    config.write_text(
        config.read_text().replace('experimental_bearer_token = "dummy-login"', "requires_openai_auth = true")
    )
    codex.write("auth.json", {"OPENAI_API_KEY": "stored-key"})
    monkeypatch.setenv("CODEX_API_KEY", "stray-key")
    enqueue(ctx, RULE, agent="codex", provider="mock")

    assert run_mining(ctx, "auto").calls == 1

    (request,) = model.requests
    assert request.headers["authorization"] == "Bearer stored-key"
    assert request.body["text"]["format"]["strict"]
    assert request.body["store"] is False


def test_pi_asks_the_provider_and_model_of_the_session(model, ctx):
    Pi(model)
    enqueue(ctx, RULE, agent="pi", provider="mock/mock-2")

    assert run_mining(ctx, "auto").error == ""
    assert [request.body["model"] for request in model.requests] == ["mock-2"]


def test_a_session_on_a_provider_that_is_gone_is_mined_locally(program, model, ctx):
    enqueue(ctx, "Always run the linter before you commit.", agent=program.name, provider="laptop/small-model")

    report = run_mining(ctx, "auto")

    assert (report.error, report.calls, model.requests, backlog(ctx)) == ("", 0, [], (0, 0))
