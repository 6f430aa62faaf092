"""The real agents, each set up in the test's home to talk to a mock model."""

import json
import os
import subprocess
from pathlib import Path

BIN = Path(__file__).parent / "node_modules/.bin"
QUIET = {
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "PI_OFFLINE": "1",
    "PI_TELEMETRY": "0",
    "PI_SKIP_VERSION_CHECK": "1",
}


class Program:
    name = folder = ""
    login = "dummy-login"  # the credential that its requests should carry

    def __init__(self, model):
        self.model = model
        self.home = Path.home() / self.folder
        self.set_up()

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    def run(self, cwd, *arguments, **env):
        done = subprocess.run(
            [self.name, *arguments],
            cwd=cwd,
            env=os.environ | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def chat(self, cwd, prompt, *options, replies=("Done.",), **env):
        """Run one session, and return the requests that it made."""
        before = len(self.model.requests)
        self.model.script[:0] = replies
        self.run(cwd, *self.one_turn, *options, prompt, **env)
        return self.model.requests[before:]

    def transcripts(self):
        return sorted((self.home / self.sessions).rglob("*.jsonl"))


class Claude(Program):
    name, folder, sessions, one_turn = "claude", ".claude", "projects", ("-p",)

    def set_up(self):
        """Logged in with a subscription."""
        self.configure()
        oauth = {"accessToken": self.login, "refreshToken": "dummy", "expiresAt": 4102444800000}
        scopes = {"scopes": ["user:inference"], "subscriptionType": "pro"}
        self.write(".credentials.json", {"claudeAiOauth": oauth | scopes})

    def configure(self, **settings):
        self.write("settings.json", {"env": {"ANTHROPIC_BASE_URL": self.model.url}, **settings})


class Codex(Program):
    name, folder, sessions, one_turn = "codex", ".codex", "sessions", ("exec",)

    def set_up(self):
        self.write(
            "config.toml",
            f"""model_provider = "mock"
model = "gpt-6-luna"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
[model_providers.mock]
name = "mock"
base_url = "{self.model.url}/v1"
experimental_bearer_token = "{self.login}"
wire_api = "responses"
""",
        )


class Pi(Program):
    name, folder, sessions, one_turn = "pi", ".pi/agent", "sessions", ("-p",)

    def set_up(self):
        server = {"baseUrl": f"{self.model.url}/v1", "api": "openai-completions", "apiKey": self.login}
        self.write("models.json", {"providers": {"mock": server | {"models": [{"id": "mock-1"}, {"id": "mock-2"}]}}})
        self.write("settings.json", {"defaultProvider": "mock", "defaultModel": "mock-1", "retry": {"enabled": False}})


PROGRAMS = {program.name: program for program in (Claude, Codex, Pi)}
