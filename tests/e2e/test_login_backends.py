"""Which logins count as metered, and a login that an agent keeps from its hooks."""

import hashlib
import json
import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from tests.e2e.programs import Claude, Codex
from tests.e2e.test_sessions import BULLET, TAUGHT, chat, install, obeying_the_skill
from tests.support import processes
from tests.support.hooks import Chat, context_of
from tests.support.queued import backlog, enqueue, run_mining
from updater.app.learn.routes import named_backend

TOKENS = {"id_token": "e30.e30.x", "access_token": "dummy", "refresh_token": "dummy"}


@pytest.mark.parametrize("provider", ["anthropicGoogleCloud", "firstParty"])
def test_claude_on_google_cloud_is_held_to_the_dollar_cap_and_to_its_own_turns(model, ctx, monkeypatch, provider):
    Claude(model).write("settings.json", {"env": {"CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD": "1"}})
    monkeypatch.setenv("CLAUDE_CODE_SKIP_ANTHROPIC_GOOGLE_CLOUD_AUTH", "1")
    monkeypatch.setenv("ANTHROPIC_GOOGLE_CLOUD_BASE_URL", model.url)
    monkeypatch.setenv("ANTHROPIC_GOOGLE_CLOUD_PROJECT", "dummy")
    monkeypatch.setenv("ANTHROPIC_GOOGLE_CLOUD_WORKSPACE_ID", "dummy")
    monkeypatch.setenv("LEARNMD_DOLLARS_PER_DAY", "0.01")
    enqueue(ctx, TAUGHT, provider=provider)

    (note,) = run_mining(ctx, "auto").notes

    assert ("without a model" if provider == "firstParty" else "dollars_per_day") in note
    assert not model.requests


def test_claude_is_asked_about_a_switch_that_is_not_known(model, ctx, monkeypatch):
    Claude(model)
    monkeypatch.setenv("CLAUDE_CODE_USE_POWERSHELL_TOOL", "1")
    assert not named_backend(ctx, "claude-cli").metered

    monkeypatch.setenv("CLAUDE_CODE_USE_FOUNDRY", "1")
    monkeypatch.setattr("updater.agents.claude.backend._CLOUDS", {})  # as when a release adds a route
    assert named_backend(ctx, "claude-cli").metered

    monkeypatch.delenv("CLAUDE_CODE_USE_FOUNDRY")
    monkeypatch.setenv("PATH", os.devnull)  # so that it cannot say
    assert named_backend(ctx, "claude-cli").metered


def codex_with_stored_login(model, store):
    codex = Codex(model)
    config = codex.home / "config.toml"
    text = config.read_text().replace('experimental_bearer_token = "dummy-login"', "requires_openai_auth = true")
    config.write_text(f'cli_auth_credentials_store = "{store}"\nchatgpt_base_url = "{model.url}"\n{text}')
    return codex


@pytest.mark.parametrize("store", ["file", "auto", "keyring"])
@pytest.mark.parametrize("key", [None, "stored-key"])
def test_codexs_file_counts_as_a_subscription_only_if_codex_uses_it_as_one(model, ctx, store, key):
    codex_with_stored_login(model, store).write("auth.json", {"tokens": TOKENS, "OPENAI_API_KEY": key})
    assert named_backend(ctx, "codex-cli").metered == bool(key or store == "keyring")


@pytest.fixture
def keyring(tmp_path, monkeypatch):
    """A secret service on a bus of the test's own."""
    if not all(map(shutil.which, ["dbus-daemon", "gnome-keyring-daemon", "secret-tool"])):
        pytest.skip("Needs dbus, gnome-keyring and libsecret-tools.")
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address := f"unix:path={tmp_path}/bus")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    with ExitStack() as stack:

        def start(*command):
            daemon = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE))
            stack.callback(daemon.kill)
            daemon.stdin.write(b"dummy")
            daemon.stdin.close()

        start("dbus-daemon", "--session", "--nofork", f"--address={address}")
        processes.wait_until((tmp_path / "bus").exists)
        start("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
        names = ["dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"]
        processes.wait_until(lambda: b"org.freedesktop.secrets" in subprocess.check_output(names))
        yield


def test_a_codex_subscription_in_the_keyring_is_not_metered_and_beats_a_stray_key(model, ctx, monkeypatch, keyring):
    codex = codex_with_stored_login(model, "keyring")
    account = f"cli|{hashlib.sha256(os.fsencode(codex.home)).hexdigest()[:16]}"
    entry = ["service", "Codex Auth", "username", account, "target", "default"]
    login = json.dumps({"tokens": TOKENS, "last_refresh": "2099-01-01T00:00:00Z"})
    subprocess.run(["secret-tool", "store", "--label=Codex", *entry], input=login, text=True, check=True)
    monkeypatch.setenv("CODEX_API_KEY", "stray-key")
    enqueue(ctx, TAUGHT, agent="codex", provider="mock")

    report = run_mining(ctx, "auto", agent="codex")

    assert (report.error, report.calls, report.cost) == ("", 1, 0)
    assert model.requests[0].headers["authorization"] == "Bearer dummy"


@pytest.mark.parametrize("backend", ["auto", "claude-cli"])
def test_learn_runs_in_a_session_that_keeps_its_token_from_the_hook(model, repo, ctx, monkeypatch, backend):
    claude = Claude(model)
    (claude.home / ".credentials.json").unlink()
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy-token")
    claude.chat(repo.root, TAUGHT)
    install(repo, claude)
    monkeypatch.setenv("LEARNMD_BACKEND", backend)
    elsewhere = {"agent": "cursor"}, {"provider": "bedrock"}, {"provider": "customEndpoint", "profile": str(repo.root)}
    for source in elsewhere:
        enqueue(ctx, "SAID-ELSEWHERE", **source)

    requests = chat(claude, repo, "/learn", replies=obeying_the_skill(claude), flags=["--allowedTools=Bash"])

    assert "Trigger: /learn." in requests[0].text
    assert repo.bullets() == [BULLET]
    assert not any("SAID-ELSEWHERE" in request.text for request in model.requests)
    assert backlog(ctx) == (1 if backend == "auto" else 3, 0)


def test_the_user_is_told_why_and_the_session_is_shown_no_private_card(model, repo, ctx, monkeypatch):
    (Claude(model).home / ".credentials.json").unlink()
    monkeypatch.setenv("LEARNMD_BACKEND", "auto")
    enqueue(ctx, TAUGHT, provider="customEndpoint")
    repo.run("cards", "add", "--private", "I like short answers.")

    assert "claude auth login" in run_mining(ctx, agent="claude", automatic=True).error
    reply = Chat(repo).prompt("/learn")
    assert "CLAUDE_CODE_OAUTH_TOKEN" in reply["systemMessage"]
    assert context_of(reply).endswith("prompt --auto claude\n</learnmd>")
    assert "short answers" not in repo.json("prompt", "--auto", "claude")["data"]
