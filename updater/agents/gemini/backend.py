"""Gemini CLI as a model: one `gemini -p` in a home of its own, which shares nothing with the user's but the login."""

import json
import os
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from updater.agents import providers, settings_files
from updater.agents.adapters import ProgramBackend
from updater.agents.gemini import home
from updater.mining.model import process
from updater.mining.model.backend import REFUSED, Backend, Choice, NotServed, Prompt, Reply

NAME = "gemini-cli"
PROGRAM = "gemini"
CHEAP_MODEL = "flash-lite"

_GOOGLE = "google"
HOSTED = (_GOOGLE,)
_KEY_LOGINS = {"gemini-api-key": ("GEMINI_API_KEY",), "vertex-ai": ("GOOGLE_API_KEY",)}
_LOGIN_FILES = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json", "installation_id")
_NO_LOGIN = 41  # an exit status
_ISOLATION = {
    "tools": {"core": []},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "context": {"memoryBoundaryMarkers": [], "includeDirectoryTree": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 2},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
}


def place(provider: str) -> str:
    """A transcript names only the model. One that is not Google's was served by a custom endpoint."""
    return _GOOGLE if not provider or provider.startswith(("gemini-", "auto")) else provider


def connect(choice: Choice) -> Backend | None:
    if choice.provider is not None and place(choice.provider) != _GOOGLE:
        return None
    login = settings_files.value(settings_files.read(home("settings.json"), comments=True), "security", "auth") or {}
    kind = str(settings_files.value(login, "selectedType"))
    environment = providers.environment(choice, _KEY_LOGINS.get(kind, ()))
    model = choice.model or CHEAP_MODEL
    complete = partial(_complete, model, login, environment, choice.timeout)
    return Backend(name=NAME, model=model, metered=kind != "oauth-personal", complete=complete)


def _complete(model: str, login: Any, environment: dict[str, str], timeout: float, prompt: Prompt) -> Reply:
    with process.scratch({"system.md": prompt.instructions_with_schema()}) as folder:
        _furnish(folder / ".gemini", login)
        environment = environment | {
            "GEMINI_CLI_HOME": str(folder),
            "GEMINI_SYSTEM_MD": str(folder / "system.md"),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_SANDBOX": "false",
            "NO_BROWSER": "true",
        }
        command = [PROGRAM, "-m", model, "-o", "json", "-e", "none", "--allowed-mcp-server-names", "none"]
        # Gemini sends the file that an `@path` names, even with no tools. In JSON this escape means the same.
        data = prompt.data.replace("@", "\\u0040")
        done = process.run([*command, "-p", "Answer with JSON only."], data, environment, timeout, folder)
    result = _last_object(done.stdout) or _last_object(done.stderr)
    tokens = [used["tokens"] for used in (settings_files.value(result, "stats", "models") or {}).values()]
    sent = sum(each["prompt"] for each in tokens)
    received = sum(each["candidates"] + each["thoughts"] for each in tokens)
    if settings_files.value(result, "error", "type") == "INVALID_STREAM":  # the model answered, with nothing of use
        message = str(result["error"].get("message")).rstrip(".")
        return Reply("", sent, received, problem=REFUSED if "blocked" in message else message)
    if done.returncode or result.get("error") or "response" not in result:
        message, code = (settings_files.value(result, "error", name) for name in ("message", "code"))
        status = 401 if done.returncode == _NO_LOGIN else code if code in range(400, 600) else None
        raise process.program_failure(PROGRAM, str(message or done.stderr), status)
    return Reply(str(result["response"]), sent, received)


def _furnish(folder: Path, login: Any) -> None:
    folder.mkdir()
    (folder / "settings.json").write_text(json.dumps(_ISOLATION | {"security": {"auth": login}}), "utf-8")
    links = {name: home(name) for name in _LOGIN_FILES if os.path.isfile(home(name))}
    # Gemini loads the nearest .env, so without one here it would look in the shared temporary folder.
    if variables := next(filter(os.path.isfile, (home(".env"), home("..", ".env"))), None):
        links[".env"] = variables
    else:
        (folder / ".env").touch()
    try:
        for name, target in links.items():
            _lend(target, folder / name)
    except OSError as error:
        raise NotServed(f"{NAME} cannot pass on {target} ({error.strerror}); check that file.") from None


def _lend(file: str, to: Path) -> None:
    try:
        to.symlink_to(os.path.abspath(file))
    except OSError:  # Windows permits links only in developer mode. The folder is private, and goes with the call.
        to.touch(0o600)
        shutil.copyfile(file, to)


def _last_object(output: str) -> dict[str, Any]:
    """It is spread over lines, and may follow other output."""
    try:
        return dict(json.JSONDecoder().raw_decode(output, f"\n{output}".rindex("\n{"))[0])
    except ValueError:
        return {}


BACKEND = ProgramBackend(NAME, PROGRAM, connect, place, HOSTED)
