import json
import sys
import time

import pytest

from updater.store import log
from updater.workspace.sessions import note_seen


@pytest.fixture(autouse=True)
def set_up(repo):
    repo.run("init", "--agent", "claude", "--yes")


def findings(repo, status):
    checks = json.loads(repo.run("doctor", "--json", status=status).stdout)
    assert all(check["ok"] or check["fix"] for check in checks)
    return {check["name"]: check for check in checks}


def failing(repo):
    return {name: f"{c['detail']} {c['fix']}" for name, c in findings(repo, 1).items() if not c["ok"]}


def test_a_fresh_set_up_is_healthy_and_shows_the_last_hook(repo, ctx):
    repo.run("cards", "add", "Name migrations after rivers.")
    assert findings(repo, 0)["Claude Code hooks"]["detail"] == "none has run yet"
    note_seen(ctx.store, "claude", "s", time.time(), "stop")
    assert "last ran 0 min ago (stop)" in repo.run("doctor").stdout


def test_missing_and_stale_wiring(repo, home, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(home / "moved/python"))
    assert "hooks/learnmd-claude" in failing(repo)["Claude Code set-up"]
    repo.run("uninstall", "--yes")
    (home / ".claude").mkdir()
    assert "learnmd init --agent claude" in failing(repo)["Claude Code set-up"]


def test_a_hidden_agents_md_is_a_fault_only_when_no_hook_makes_up_for_it(repo):
    repo.write("AGENTS.md", "Hello.\n")
    repo.write("CLAUDE.md", "Hello.\n")
    assert "CLAUDE.md hides" in findings(repo, 0)["Claude Code and AGENTS.md"]["detail"]
    repo.write(".claude/settings.json", '{"disableAllHooks": true}')
    assert set(failing(repo)) == {"Claude Code hooks", "Claude Code and AGENTS.md"}


@pytest.mark.parametrize(
    ("name", "content", "check", "says"),
    [
        (".learnmd/learnmd.db", b"not a database" * 99, "Store", "aside"),
        (".learnmd/config.toml", b"backend = ", "Settings", "config.toml"),
        (".claude/settings.json", b"{", "Claude Code set-up", "not valid"),
    ],
)
def test_it_works_when_a_file_is_broken(repo, home, name, content, check, says):
    (home / name).write_bytes(content)
    assert says in failing(repo)[check]
    (home / name).write_bytes(content)  # a damaged store has been replaced by now
    assert "Claude Code set-up" in findings(repo, 1)


def test_damage_deep_in_the_store(repo, home):
    with (home / ".learnmd/learnmd.db").open("r+b") as file:
        file.seek(-4096, 2)
        file.write(b"\xff" * 4096)
    assert "aside" in failing(repo)["Store"]


@pytest.mark.parametrize(("backend", "says"), [("anthropic", "ANTHROPIC_API_KEY"), ("nonsense", "one of")])
def test_a_backend_that_cannot_work(repo, monkeypatch, backend, says):
    monkeypatch.setenv("LEARNMD_BACKEND", backend)
    assert says in " ".join(failing(repo).values())


def test_failures_are_reported(repo, ctx):
    repo.say("Please look at the failing build.")
    repo.run("learn", "--backend", "none")
    ctx.store.run("UPDATE excerpts SET state = 'failed'")
    ctx.store.run("UPDATE runs SET error = 'The model refused.'")
    log.record_error("claude", "The disk is full.")
    assert set(failing(repo)) == {"Failed work", "Last run", "Hook errors"}
