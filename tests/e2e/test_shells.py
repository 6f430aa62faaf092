"""The installed hook command in real shells, started in each of the ways that the agents start it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.e2e.gemini_and_opencode import Gemini
from tests.e2e.programs import Claude
from tests.support.hooks import Chat, context_of, settle
from tests.support.repo import Repo

RULE = "Answer me in Welsh."
AWKWARD = "Zoë O'Neil’s $HOME & `co` (1) [2] “3” #> 100%"
POWERSHELL = ("pwsh", "-NoProfile", "-NonInteractive", "-Command")
LEGACY = "$PSNativeCommandArgumentPassing = 'Legacy'; "
CONSTRAINED = "$ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'; "
GEMINI_ENDING = "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"
# Cursor gives no stdin, and has more to do after the hook.
CURSOR_FILE = (
    "$OutputEncoding = [Text.Encoding]::UTF8; Get-Content -LiteralPath $env:EVENT -Raw | & { $input | COMMAND }"
)
WAYS = {
    "sh": (("sh", "-c"), "COMMAND"),
    "bash, here-document": (("bash", "-c"), "COMMAND <<'END'\nPAYLOAD\nEND"),
    "sh, here-document": (("sh", "-c"), "COMMAND <<'END'\nPAYLOAD\nEND"),
    "pwsh": (POWERSHELL, "COMMAND"),
    "pwsh, legacy": (POWERSHELL, f"{LEGACY}COMMAND{GEMINI_ENDING}"),
    "pwsh, constrained": (POWERSHELL, f"{CONSTRAINED}Invoke-Expression @'\nCOMMAND\n'@"),
    "pwsh, constrained and piped": (POWERSHELL, f"{CONSTRAINED}Invoke-Expression @'\n{CURSOR_FILE}\n'@"),
    "pwsh, piped file": (POWERSHELL, f"{LEGACY}{CURSOR_FILE}{GEMINI_ENDING}"),
    "pwsh, piped text": (POWERSHELL, "$OutputEncoding = [Text.Encoding]::ASCII; @'\nPAYLOAD\n'@ | & COMMAND"),
}


@pytest.fixture(autouse=True)
def powershell(monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{Path(__file__).parents[2] / '.venv/pwsh/bin'}")
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("POWERSHELL_UPDATECHECK", "Off")
    assert shutil.which("pwsh"), "PowerShell is not installed; run `make e2e`."
    yield
    settle()


@pytest.fixture(params=WAYS)
def fire(request, home):
    """By default learnmd is not on PATH, so only the launcher can answer."""
    (shell, *options), form = WAYS[request.param]

    def fire(command, payload, path="/usr/bin:/bin"):
        text = json.dumps(payload, ensure_ascii=False)
        (event := home / "event.json").write_text(text, encoding="utf-8")
        done = subprocess.run(
            [shutil.which(shell), *options, form.replace("PAYLOAD", text).replace("COMMAND", command)],
            input=b"" if "PAYLOAD" in form or "EVENT" in form else text.encode(),
            env=os.environ | {"PATH": path, "EVENT": str(event)},
            capture_output=True,
            timeout=90,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}")

    return fire


def installed(repo, home):
    repo.run("cards", "add", "--private", RULE)
    repo.run("init", "--agent", "claude", "--yes")
    return json.loads((home / ".claude/settings.json").read_bytes())["hooks"]["Stop"][0]["hooks"][0]["command"]


def test_any_path_and_any_text_arrive(home, fire, monkeypatch):
    monkeypatch.setenv("LEARNMD_HOME", str(home / AWKWARD / "state"))
    repo = Repo.create(home / "café 日本語 🙂")  # the card is found only if this name survives stdin
    (home / AWKWARD).mkdir()
    (home / AWKWARD / "env").symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(home / AWKWARD / "env/bin/python"))
    assert RULE in context_of(fire(installed(repo, home), Chat(repo).payload("SessionStart")))
    repo.run("uninstall", "--yes")
    assert not (home / ".claude").exists()


def test_it_succeeds_in_silence_whatever_is_gone(repo, home, fire, monkeypatch):
    monkeypatch.setenv("LEARNMD_HOME", str(home / "my state"))
    command, launcher = installed(repo, home), home / "my state/hooks/learnmd-claude"
    whole = launcher.read_text()
    for broken in whole.replace(sys.prefix, "/gone"), whole.replace("updater.hook", "gone"), "":
        launcher.write_text(broken)
        assert fire(command, Chat(repo).payload("SessionStart")) == {}
    launcher.unlink()
    assert fire(command, Chat(repo).payload("SessionStart")) == {}
    assert RULE in context_of(fire(command, Chat(repo).payload("SessionStart"), os.environ["PATH"]))


@pytest.mark.parametrize("fire", ["bash, here-document", "pwsh, piped file"], indirect=True)
def test_cursors_command_gets_the_event_under_a_plain_path(repo, home, fire):
    repo.run("cards", "add", "--private", RULE)
    repo.run("init", "--agent", "cursor", "--yes")
    command = json.loads((home / ".cursor/hooks.json").read_bytes())["hooks"]["sessionStart"][0]["command"]
    event = {"hook_event_name": "sessionStart", "conversation_id": "c", "cursor_version": "3"}
    assert RULE in fire(command, event | {"workspace_roots": [str(repo.root)]})["additional_context"]


@pytest.mark.parametrize("state", ["state", "my state"])
def test_claude_code_runs_it_through_powershell(repo, home, model, monkeypatch, state):
    """As it does on Windows without Git Bash."""
    monkeypatch.setenv("LEARNMD_HOME", str(home / state))
    claude = Claude(model)
    installed(repo, home)
    settings = json.loads((claude.home / "settings.json").read_bytes())
    for (group,) in settings["hooks"].values():
        group["hooks"][0]["shell"] = "powershell"
    claude.write("settings.json", settings)
    assert RULE in claude.chat(repo.root, "Say hello.")[0].text


def test_gemini_finds_no_variable_of_its_own_in_it(repo, home, model, monkeypatch):
    monkeypatch.setenv("LEARNMD_HOME", str(home / AWKWARD))
    gemini = Gemini(model)
    repo.run("cards", "add", "--private", RULE)
    repo.run("init", "--agent", "gemini", "--yes")
    without_fallback = os.environ["PATH"].replace(os.path.dirname(sys.executable), "/nowhere")
    assert RULE in gemini.chat(repo.root, "Say hello.", PATH=without_fallback, file="'")[0].text
