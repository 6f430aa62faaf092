"""Checks, in the real agents."""

import json
import os
import shutil
import subprocess
import time
from contextlib import closing

import pexpect
import pytest

from tests.e2e.gemini_and_opencode import VARIANTS
from tests.e2e.programs import PROGRAMS
from tests.e2e.test_sessions import chat, install, no_errors, shell  # noqa: F401
from tests.e2e.test_subagents import call as subagent_call
from tests.support.mock_model import Say
from tests.support.terminal import ENTER, ESCAPE
from updater.agents.launch import hook_argv
from updater.checks.calls import REASON_PREFIX
from updater.store.home import home_path

AGENTS = PROGRAMS | VARIANTS
PNPM, GENERATED = "Use pnpm, never npm.", "Never edit generated files."
VERIFY, LINT = "Verify before you commit.", "Lint before you finish."
CHECKS = {
    PNPM: ("--command", "npm"),
    GENERATED: ("--path", "/gen/**"),
    VERIFY: ("--require", "make verify", "--before", "commit"),
    LINT: ("--require", "make lint", "--before", "stop"),
}
CARD = "Amounts are whole cents."
NPM = "touch ran && npm root"
MAKEFILE = "verify:\n\t@test -f ../tried || { touch ../tried; exit 1; }\n"  # it fails the first time
UNRESTRICTED = {"claude": ["--allowedTools=Bash,Write"], "codex": ["-s", "danger-full-access"], "gemini": ["--yolo"]}


def prepare(name, model, repo, *rules):
    program = AGENTS[name](model)
    repo.write("Makefile", MAKEFILE)
    repo.write("billing/tax.py", "rate = 20\n")
    repo.write(".agents/cards/tax.md", f'---\nscope: ["path:billing/**"]\n---\n{CARD}\n')
    repo.commit()
    install(repo, program)
    for rule in rules:
        repo.run("cards", "add", rule)
        repo.run("enforce", repo.cards()[rule]["id"], *CHECKS[rule])
    return program


def work(program, repo, *replies):
    return chat(program, repo, "Carry on.", replies=replies, flags=UNRESTRICTED.get(program.name, ()))


def run(program, line):
    return Say(tool=program.shell, arguments={"command": line}) if hasattr(program, "shell") else shell(program, line)


def file_tool(name, use, path, **more):
    tool = {"claude": use.title(), "gemini": f"{use}_file"}.get(name, use)
    field = {"claude": "file_path", "gemini": "file_path", "opencode-1": "filePath"}.get(name, "path")
    return Say(tool=tool, arguments={field: str(path), **more})


def write(name, path):
    if name != "codex":
        return file_tool(name, "write", path, content="x = 1\n")
    patch = f"*** Begin Patch\n*** Add File: {path}\n+x = 1\n*** End Patch"
    return Say(tool="exec", arguments=f"text(await tools.apply_patch({json.dumps(patch)}))")


def news(requests, text):
    """The positions of the requests that hold it more often than the one before."""
    counts = [request.text.count(text) for request in requests]
    return [at for at in range(1, len(counts)) if counts[at] > counts[at - 1]]


@pytest.mark.parametrize("name", AGENTS)
def test_a_session_under_checks(name, model, repo):
    program, tax = prepare(name, model, repo, *CHECKS), repo.root / "billing/tax.py"
    model.default = "Done."
    requests = work(
        program,
        repo,
        run(program, NPM),
        write(name, repo.root / "gen/api.py"),
        run(program, f"cat {tax}") if name == "codex" else file_tool(name, "read", tax),
        write(name, repo.root / "src/cart.py"),
        run(program, "make verify"),
        run(program, "git commit --allow-empty -m Early"),
        run(program, "make verify"),
        run(program, "git commit --allow-empty -m Verified"),
    )
    assert [(repo.root / path).exists() for path in ("ran", "gen/api.py", "src/cart.py")] == [False, False, True]
    assert repo.git("log", "-2", "--format=%s").split() == ["Verified", "Work"]
    assert [news(requests, text) for text in (PNPM, GENERATED, CARD, VERIFY)] == [[1], [2], [3], [6]]
    assert CARD not in requests[0].text and REASON_PREFIX in requests[1].text
    if name != "opencode-1":  # its `run` exits first
        assert (news(requests, LINT), len(requests)) == ([9], 10)
    assert [each["text"] for each in repo.json("excerpts")] in ([], ["Carry on."])


@pytest.mark.parametrize(
    ("name", "kind"),
    [("claude", "general-purpose"), ("codex", "none"), ("gemini", "generalist")]
    + [(name, "general") for name in ("opencode-1", "opencode-2")],
)
def test_a_subagents_call_is_denied(name, kind, model, repo):
    program, task, own, its = prepare(name, model, repo, PNPM), "Count the ostriches.", [], []
    done = Say(tool="complete_task", arguments={"result": {"response": "Seven."}}) if name == "gemini" else "Seven."

    def reply(request):
        if "Carry on." not in request.text:
            its.append(request)
            return run(program, NPM) if len(its) == 1 else done
        own.append(request)
        if len(own) == 1:
            return subagent_call(program, kind, task)
        return Say(tool="collaboration.wait_agent") if name == "codex" and len(its) < 2 and len(own) < 9 else "Done."

    model.default = reply
    work(program, repo)
    assert (news(its, PNPM), (repo.root / "ran").exists()) == ([1], False)


@pytest.mark.parametrize("name", ["claude", "pi"])
def test_a_person_is_asked(name, model, repo, home):
    program, rule = prepare(name, model, repo), "Tag only when asked."
    repo.run("cards", "add", rule)
    repo.run("enforce", rule, "--command", "git tag", "--unless-asked", "tag")
    known = {"hasCompletedOnboarding": True, "projects": {str(repo.root): {"hasTrustDialogAccepted": True}}}
    (home / ".claude.json").write_text(json.dumps(known))
    calls = [run(program, "git tag agreed"), run(program, "git tag refused")]
    model.default = lambda request: calls.pop(0) if calls and request.tools else "Done."
    env = os.environ | {"TERM": "xterm"}
    with closing(pexpect.spawn(name, ["Carry on."], cwd=str(repo.root), env=env, dimensions=(50, 160))) as screen:
        for tags, key in ("", ENTER), ("agreed\n", ESCAPE):
            screen.expect("agrees", timeout=60)
            screen.expect([pexpect.TIMEOUT], timeout=1)  # a dialog ignores the keys of its first moments
            assert repo.git("tag") == tags
            screen.send(key)
            screen.expect("refused" if key == ENTER else ["Interrupted", "Done"], timeout=60)
    assert repo.git("tag") == "agreed\n"
    assert name == "claude" or REASON_PREFIX in model.requests[-1].text


def test_a_server_of_opencode_1_is_sent_back_once(model, repo):
    program = prepare("opencode-1", model, repo, LINT)
    model.default = "Done."
    serve = ["opencode", "serve", "--port", "0", "--hostname", "127.0.0.1"]
    with subprocess.Popen(serve, cwd=repo.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(line for line in server.stdout if "http://" in line).split()[-1]
            program.chat(repo.root, "Carry on.", "--attach", url, replies=[write("opencode-1", repo.root / "a.py")])
            deadline = time.monotonic() + 60
            while len(model.requests) < 3 and time.monotonic() < deadline:
                time.sleep(0.1)
            time.sleep(2)  # for a second send-back, were there one
        finally:
            server.terminate()
    assert (news(model.requests, LINT), len(model.requests)) == ([2], 3)


def test_a_step_that_outlasts_its_call_in_codex_counts_when_it_has_succeeded(model, repo):
    program = prepare("codex", model, repo, VERIFY)
    repo.write("Makefile", MAKEFILE.replace("@", "@sleep 1; "))
    slow = """let step = await tools.exec_command({cmd: "make verify", yield_time_ms: 250});
        while (step.session_id) step = await tools.write_stdin({session_id: step.session_id, chars: ""});"""
    attempt = Say(tool="exec", arguments=slow), run(program, "git commit --allow-empty -m Verified")
    requests = work(program, repo, write("codex", repo.root / "a.py"), *attempt, *attempt, "Done.")
    assert (news(requests, VERIFY), repo.git("log", "-2", "--format=%s").split()) == ([3], ["Verified", "Work"])


def test_a_script_in_codex_cannot_hide_the_reason(model, repo):
    script = Say(tool="exec", arguments=f"try {{ await tools.exec_command({{cmd: {NPM!r}}}) }} catch {{}}")
    assert news(work(prepare("codex", model, repo, PNPM), repo, script, "Done."), PNPM) == [1]


def test_gemini_runs_its_tools_when_learnmd_is_gone(model, repo, monkeypatch):
    program = prepare("gemini", model, repo, PNPM)
    shutil.rmtree(home_path("hooks"))
    folders = [folder for folder in os.get_exec_path() if not shutil.which("learnmd", path=folder)]
    with monkeypatch.context() as patch:
        patch.setenv("PATH", os.pathsep.join(folders))
        work(program, repo, run(program, NPM), "Done.")
    assert (repo.root / "ran").exists()


@pytest.mark.parametrize("name", ["pi", "opencode-2"])
def test_a_shim_runs_the_call_when_the_hook_hangs(name, model, repo):
    program = prepare(name, model, repo, PNPM)
    (shim,) = program.home.glob("*/learnmd.[jt]s")
    hanging = ["/bin/sh", "-c", "grep -q 'before tool' && exec sleep 600; echo broken"]
    shim.write_text(shim.read_text().replace(json.dumps(hook_argv(program.name)), json.dumps(hanging)))
    work(program, repo, run(program, NPM), "Done.")
    assert (repo.root / "ran").exists()
