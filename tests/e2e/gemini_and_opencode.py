"""The real Gemini CLI and both lines of OpenCode, each set up in the test's home to talk to a mock model."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.e2e.programs import BIN, Program

LIMIT = {"context": 200_000, "output": 8_000}


class Gemini(Program):
    name, folder, sessions, one_turn = "gemini", ".gemini", "tmp", ()
    shell, subagent = "run_shell_command", ("invoke_agent", {"agent_name": "generalist"})
    resume = "--resume", "latest"

    def set_up(self):
        os.environ.update(GOOGLE_GEMINI_BASE_URL=self.model.url, GEMINI_API_KEY=self.login)
        os.environ.update(GEMINI_CLI_TRUST_WORKSPACE="true", GEMINI_CLI_NO_RELAUNCH="1")
        self.configure()

    def configure(self, **settings):
        usual = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-flash"},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 1},
        }
        self.write("settings.json", usual | settings)

    def command(self, cwd, name, text="", replies=()):
        return self.chat(cwd, f"/{name} {text}".strip(), replies=replies)

    def allow_shell(self):
        self.one_turn = ("--yolo",)

    def chat(self, cwd, prompt, *options, **more):
        """Nothing may stand between `-p` and the prompt."""
        return super().chat(cwd, prompt, *options, "-p", **more)


class OpenCode1(Program):
    name, folder, one_turn = "opencode", ".config/opencode", ("run", "--title", "Work")
    package, table, shell = "opencode-ai", "session", "bash"
    subagent = "task", {"subagent_type": "general"}
    resume = ("--continue",)

    def set_up(self):
        """Both lines install `opencode`, so this one is put first on PATH."""
        link = Path.home() / self.package / "opencode"
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(BIN.parent / self.package / "bin/opencode.exe")
        os.environ["PATH"] = f"{link.parent}{os.pathsep}{os.environ['PATH']}"
        for feature in "AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS":
            os.environ[f"OPENCODE_DISABLE_{feature}"] = "1"
        # Or 1.x waits for a download before it runs any plugin.
        self.write("node_modules/.keep", "")
        self.write("package-lock.json", {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}})
        self.configure()

    def configure(self, **settings):
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": self.login}
        mock = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock-1": {"limit": LIMIT}}}
        usual = {"autoupdate": False, "share": "disabled", "model": "mock/mock-1", "enabled_providers": ["mock"]}
        self.write("opencode.json", usual | {"provider": {"mock": mock}} | settings)

    def allow_shell(self):
        """It is allowed by default."""

    def command(self, cwd, name, text="", replies=("Shown.",)):
        return self.chat(cwd, text, "--command", name, replies=replies)

    def run(self, cwd, *arguments, **env):
        return super().run(cwd, *arguments, PWD=str(cwd), **env)

    def transcripts(self):
        path = Path.home() / ".local/share/opencode/opencode.db"
        if not path.exists():
            return []
        with closing(sqlite3.connect(path)) as database:
            return database.execute(f"SELECT id FROM {self.table}").fetchall()


class OpenCode2(OpenCode1):
    one_turn = ("run", "--standalone", "--title", "Work")
    package, table, shell = "@opencode/cli", "session_v2", "shell"
    subagent = "subagent", {"agent": "general"}

    def post(self, cwd, path, **body):
        done = self.run(cwd, "api", "--standalone", "post", path, "--data", json.dumps(body))
        return json.loads(done.stdout or "{}")

    def command(self, cwd, name, text=""):
        """`run` does not expand commands, so this calls the server as the interactive program does."""
        before = len(self.model.requests)
        session = self.post(cwd, "/api/session", location={"directory": str(cwd)})["data"]["id"]
        self.post(cwd, f"/api/session/{session}/command", name=name, text=text)
        return self.model.requests[before:]


VARIANTS = {"gemini": Gemini, "opencode-1": OpenCode1, "opencode-2": OpenCode2}
