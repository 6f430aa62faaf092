"""Claude Code as a model: one `claude -p` with no tools, hooks, project files or transcript."""

import contextlib
import json
import os
from functools import partial
from pathlib import Path
from typing import Any

from updater.agents import settings_files
from updater.agents.adapters import ProgramBackend
from updater.agents.claude import home
from updater.mining.model import process
from updater.mining.model.backend import (
    CUT_OFF,
    MAX_OUTPUT_TOKENS,
    REFUSED,
    TOO_LONG,
    Backend,
    BackendError,
    Choice,
    LoginWithheld,
    Prompt,
    Reply,
    paid_for,
)

NAME = "claude-cli"
PROGRAM = "claude"
CHEAP_MODEL = "haiku"

_DIRECT, _CUSTOM = "anthropic", "customEndpoint"
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": "bedrock",
    "CLAUDE_CODE_USE_VERTEX": "vertex",
    "CLAUDE_CODE_USE_FOUNDRY": "foundry",
    "CLAUDE_CODE_USE_ANTHROPIC_AWS": "anthropicAws",
    "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD": "anthropicGoogleCloud",
    "CLAUDE_CODE_USE_MANTLE": "mantle",
    "CLAUDE_CODE_USE_GATEWAY": "gateway",
}
HOSTED = (_DIRECT, *_CLOUDS.values())
_SWITCH = "CLAUDE_CODE_USE_"
_KEY, _TOKEN = "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"
_ISOLATION = ("--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence")
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or an `@path` in a turn would upload that file
    "CLAUDE_CODE_MAX_RETRIES": "1",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(MAX_OUTPUT_TOKENS),
}
_WITHHELD = (
    "claude is not logged in outside its session, since Claude Code keeps CLAUDE_CODE_OAUTH_TOKEN from hooks; "
    "run `claude auth login`, or `learnmd learn` in a terminal that has the token, or set backend to agent."
)


def place(provider: str) -> str:
    """Where a session's text went. A transcript that names no provider was served by Anthropic."""
    return _DIRECT if provider in ("", "firstParty") else provider


def connect(choice: Choice) -> Backend | None:
    settings = settings_files.read(home("settings.json"))
    account = settings_files.read(Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~", ".claude.json").expanduser())
    environment = {name: value for name, value in os.environ.items() if name != "CLAUDECODE"} | _VARIABLES
    configured = {name: str(value) for name, value in (settings.get("env") or {}).items()}
    provider = _provider(environment | configured)
    if choice.provider is not None and not _reaches(choice.provider, provider, environment | configured):
        return None

    # `claude -p` bills a key in the environment even if the user told Claude Code not to use it.
    declined = (account.get("customApiKeyResponses") or {}).get("rejected", ())
    if not choice.in_session or environment.get(_KEY, "")[-20:] in declined:
        environment.pop(_KEY, None)
    if not choice.in_session and provider != _CUSTOM:  # a custom endpoint's token comes with its address
        environment.pop(_TOKEN, None)

    effective = environment | configured
    keys = effective.get(_KEY), effective.get(_TOKEN), settings.get("apiKeyHelper"), account.get("primaryApiKey")
    model = choice.model or effective.get("ANTHROPIC_DEFAULT_HAIKU_MODEL") or CHEAP_MODEL
    if model == CHEAP_MODEL and provider == _CUSTOM:  # it may serve only the model that the user set
        model = effective.get("ANTHROPIC_MODEL") or model
    complete = partial(_complete, model, environment, choice)
    return Backend(name=NAME, model=model, metered=any(keys) or provider not in (_DIRECT, _CUSTOM), complete=complete)


def _reaches(recorded: str, current: str, variables: dict[str, str]) -> bool:
    """Transcripts do not say which custom endpoint served them. In `provider/model`, the model tells two apart."""
    provider, _, model = recorded.partition("/")
    models = {value for name, value in variables.items() if name.startswith("ANTHROPIC_") and name.endswith("_MODEL")}
    return place(provider) == current and (not model or model in models)


def _provider(variables: dict[str, str]) -> str:
    switches = [
        name
        for name, value in variables.items()
        if name.startswith(_SWITCH) and value.strip().lower() in ("1", "true", "yes", "on")
    ]
    unknown = sorted(set(switches) - set(_CLOUDS))
    # Some of these choose a tool and not a route. If Claude Code cannot say, it is a route that no session took.
    if unknown and (reported := place(_reported_provider(variables) or unknown[0])) != _DIRECT:
        return reported
    if cloud := next((cloud for name, cloud in _CLOUDS.items() if name in switches), ""):
        return cloud
    return (
        _DIRECT if variables.get("ANTHROPIC_BASE_URL", "").rstrip("/") in ("", "https://api.anthropic.com") else _CUSTOM
    )


def _reported_provider(variables: dict[str, str]) -> str:
    with contextlib.suppress(BackendError, ValueError):
        status = json.loads(process.ask([PROGRAM, "auth", "status"], variables).stdout)
        return str(settings_files.value(status, "apiProvider") or "")
    return ""


def _complete(model: str, environment: dict[str, str], choice: Choice, prompt: Prompt) -> Reply:
    with process.scratch({"system.md": prompt.instructions}) as folder:
        command = [PROGRAM, "-p", *_ISOLATION, "--model", model, "--system-prompt-file", str(folder / "system.md")]
        command += ["--max-turns", "2", "--output-format", "json", "--json-schema", json.dumps(prompt.schema)]
        command += ["--max-budget-usd", f"{prompt.booked:.6f}"] if prompt.booked else []
        done = process.run(command, prompt.data, environment, choice.timeout)
    result = next((event for event in process.events(done.stdout) if event.get("type") == "result"), None)
    if result is None:
        raise process.program_failure(PROGRAM, done.stderr or done.stdout)
    text, cost = str(result.get("result") or ""), result.get("total_cost_usd")
    if result.get("structured_output") is not None:
        return Reply(json.dumps(result["structured_output"]), cost=cost)
    if problem := _problem(result, text):
        return Reply("", cost=cost, problem=problem)
    if result.get("is_error") and not str(result.get("subtype")).startswith("error_max"):
        status = 503 if result.get("api_error") == "connection_failed" else result.get("api_error_status")
        if choice.in_session and not status and text.startswith("Not logged in"):
            raise LoginWithheld(_WITHHELD)
        error = process.program_failure(PROGRAM, text or done.stderr, status)
        raise paid_for(error) if cost else error
    return Reply(text, cost=cost)


def _problem(result: dict[str, Any], text: str) -> str:
    if result.get("stop_reason") == "refusal":
        return REFUSED
    if result.get("terminal_reason") == "prompt_too_long":
        return TOO_LONG
    return CUT_OFF if "output token maximum" in text else ""


BACKEND = ProgramBackend(NAME, PROGRAM, connect, place, HOSTED)
