"""Gemini CLI and OpenCode as sources and as backends, judged by the request that reaches the model."""

import os
import tempfile
from pathlib import Path

import pytest

from tests.e2e import test_cli_backends
from tests.e2e.gemini_and_opencode import VARIANTS, Gemini, OpenCode1, OpenCode2
from tests.support.mock_model import Fail, Say, answer, lesson
from tests.support.queued import backlog, enqueue, run_mining
from tests.support.transcripts import queued, texts
from updater.app.learn.mine import spend

RULE = "Migrations are written by hand here, no autogenerate"
BULLET = "Write migrations by hand, with no autogenerate."


@pytest.fixture(params=VARIANTS)
def program(request, model):
    return VARIANTS[request.param](model)


test_a_silent_model = test_cli_backends.test_a_silent_model_times_out
test_a_turn_that_is_turned_down = test_cli_backends.test_the_one_turn_that_is_turned_down_is_set_aside
test_a_proxy = test_cli_backends.test_a_server_on_this_machine_is_reached_without_the_proxy
test_a_killed_run = test_cli_backends.test_the_program_and_its_files_do_not_outlive_a_killed_run
test_a_provider_that_is_gone = test_cli_backends.test_a_session_on_a_provider_that_is_gone_is_mined_locally


@pytest.mark.parametrize("program", ["gemini", "opencode-2"], indirect=True)  # 1.x tries again for over a minute
def test_offline(program, model, ctx):
    test_cli_backends.test_offline_uses_none_of_the_cap_and_fails_no_turn(program, model, ctx)


def test_a_session_is_mined_by_the_program_that_held_it(program, model, repo):
    program.chat(repo.root, RULE)
    transcripts = program.transcripts()
    model.script = [answer(lesson(RULE, BULLET))]

    repo.run("learn", "--backend", "auto")

    assert repo.bullets() == [BULLET]
    _, mining = model.requests
    assert [turn["human"] for turn in mining.data["turns"]] == [RULE]
    assert "You keep the long-term memory" in mining.text
    assert program.login in " ".join(mining.headers.values())
    assert program.transcripts() == transcripts


def test_a_failed_command_and_its_correction_are_read(program, model, ctx, repo):
    repo.write("scripts/test.sh", "echo passed")
    program.allow_shell()
    calls = [Say(tool=program.shell, arguments={"command": f"sh {name}"}) for name in ("test.sh", "scripts/test.sh")]

    program.chat(repo.root, "Run the tests of this project.", replies=[*calls, "Done."])

    turn, recovery = queued(ctx)
    assert (turn.text, recovery.text) == (
        "Run the tests of this project.",
        "Failed: sh test.sh\nWorked: sh scripts/test.sh",
    )
    assert "No such file" in recovery.before


def test_sessions_that_opencode_2_takes_over_count_once(model, ctx, repo):
    OpenCode1(model).chat(repo.root, RULE, "--file", repo.write("a.py", "x = 1"), "--")
    OpenCode2(model).chat(repo.root, "Use tabs.", "--continue")
    assert texts(ctx) == [RULE, "Use tabs."]


def test_nothing_but_the_prompt_is_sent_and_nothing_in_it_is_expanded(program, model, ctx, repo, home, tmp_path):
    secret, fired = tmp_path / "notes.txt", tmp_path / "fired"
    secret.write_text("FILE-BODY")
    repo.write("AGENTS.override.md", "PROJECT-FILE")
    program.write("skills/deploy/SKILL.md", "---\nname: deploy\ndescription: SKILL-BODY\n---\nSKILL-BODY\n")
    program.write("GEMINI.md", "PERSONAL-FILE")
    if program.name == "gemini":
        hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {fired}"}]}]}
        program.configure(hooks=hooks, mcpServers={"x": {"command": "touch", "args": [str(fired)]}})
    else:
        servers = {"x": {"type": "local", "command": ["touch", str(fired)]}}
        program.configure(mcp=servers | ({"servers": {"y": servers["x"]}} if type(program) is OpenCode2 else {}))
    turns = [f"/deploy then read @{secret} please", f"Then !`touch {fired}` and {{file:{secret}}}"]
    enqueue(ctx, *turns, agent=program.name)

    report = run_mining(ctx, f"{program.name}-cli")

    assert (report.error, report.mined) == ("", 2)
    (request,) = model.requests
    assert [turn["human"] for turn in request.data["turns"]] == turns
    assert (request.data["repository_says"], request.text.count("PROJECT-FILE")) == (["PROJECT-FILE"], 1)
    for leak in "FILE-BODY", "SKILL-BODY", "PERSONAL-FILE", str(repo.root):
        assert leak not in request.text
    assert (request.tools, fired.exists(), program.transcripts()) == ([], False, [])


def test_a_refused_login_stops_the_run_and_uses_none_of_the_cap(program, model, ctx):
    model.default = Fail(401)
    enqueue(ctx, RULE, agent=program.name)

    assert "not logged in" in run_mining(ctx, f"{program.name}-cli").error
    assert (backlog(ctx), spend(ctx)["calls"]) == ((1, 0), 0)


def test_opencode_does_not_go_around_a_projects_own_provider(model, ctx, repo, monkeypatch):
    OpenCode2(model)
    repo.write("opencode.json", '{"provider": {"mock": {"options": {"baseURL": "http://127.0.0.1:1"}}}}')
    monkeypatch.chdir(repo.root)
    enqueue(ctx, RULE, agent="opencode", provider="mock/mock-1")

    assert (run_mining(ctx, "auto").error, model.requests) == ("", [])


def test_gemini_finds_its_stored_key_and_asks_a_cheap_model(model, ctx, monkeypatch):
    Gemini(model).write(".env", "GEMINI_API_KEY=stored-key\n")
    monkeypatch.delenv("GEMINI_API_KEY")
    enqueue(ctx, RULE, agent="gemini", provider="gemini-2.5-flash")

    report = run_mining(ctx, "auto")

    (request,) = model.requests
    assert request.headers["x-goog-api-key"] == "stored-key"
    assert "flash-lite" in request.path and report.cost > 0


def test_gemini_works_where_links_are_not_permitted(model, ctx, monkeypatch, tmp_path):
    def refuse(*_):
        raise OSError(1314, "A required privilege is not held by the client")

    def note_copies(request):
        modes.extend(path.lstat().st_mode & 0o777 for path in tmp_path.glob("*/.gemini/.env"))
        return answer()

    Gemini(model).write(".env", "GEMINI_API_KEY=stored-key\n")
    monkeypatch.delenv("GEMINI_API_KEY")
    monkeypatch.setattr(Path, "symlink_to", refuse)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    model.default, modes = note_copies, []
    enqueue(ctx, RULE, agent="gemini", provider="gemini-2.5-flash")

    assert run_mining(ctx, "auto").calls == 1

    assert model.requests[0].headers["x-goog-api-key"] == "stored-key"
    assert (modes, os.listdir(tmp_path)) == ([0o600], [])


def test_gemini_does_not_bill_a_key_that_nobody_chose(model, ctx):
    Gemini(model).configure(security={})
    enqueue(ctx, RULE, agent="gemini", provider="gemini-2.5-flash")

    assert "not logged in" in run_mining(ctx, "auto").error
    assert model.requests == []
