"""Codex as a model: one `codex exec` in a read-only sandbox, with no hooks, shell, project files or transcript."""

import json
import os
import re
from functools import partial
from typing import Any

from updater.agents import settings_files
from updater.agents.adapters import ProgramBackend
from updater.agents.codex import home
from updater.mining.model import process
from updater.mining.model.backend import (
    CUT_OFF,
    Backend,
    BackendError,
    Choice,
    NotServed,
    Prompt,
    Reply,
    TimedOut,
    paid_for,
)

NAME = "codex-cli"
PROGRAM = "codex"
CHEAP_MODEL = "gpt-6-luna"

_DIRECT = "openai"
HOSTED = (_DIRECT, "azure", "amazon-bedrock")
_SUBSCRIPTION = "chatgpt"
_KEYS = ("CODEX_API_KEY", "OPENAI_API_KEY")
# The user's configuration is ignored, except for what says where text goes and under which login.
_KEPT = (
    "openai_base_url",
    "chatgpt_base_url",
    "cli_auth_credentials_store",
    "forced_login_method",
    "forced_chatgpt_workspace_id",
    "analytics",
)
_ISOLATION = ("--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check", "-s", "read-only")
_FEATURES = """hooks shell_tool unified_exec plugins apps goals view_image image_generation sleep_tool tool_suggest
    memories multi_agent unbounded_connection_retries"""
_OVERRIDES: dict[str, Any] = {
    "approval_policy": "never",
    "project_doc_max_bytes": 0,
    "web_search": "disabled",
    "agents.enabled": False,
    "skills.include_instructions": False,
    "include_permissions_instructions": False,
    "include_environment_context": False,
    "tools.experimental_request_user_input.enabled": False,
    **{f"features.{feature}": False for feature in _FEATURES.split()},
}
# Codex would send a request five times more after a filtered reply. Its built-in providers refuse these settings.
_NO_RETRIES = {"request_max_retries": 0, "stream_max_retries": 0}


def place(provider: str) -> str:
    return provider or _DIRECT


def connect(choice: Choice) -> Backend | None:
    config = settings_files.read(home("config.toml"))
    configured = place(config.get("model_provider", ""))
    provider = configured if choice.provider is None else place(choice.provider)
    # For any other provider, the one model known to be there is the configured one.
    model = choice.model or (CHEAP_MODEL if provider == _DIRECT else config.get("model", ""))
    if provider not in (_DIRECT, configured):
        return None

    server = dict(config.get("model_providers", {}).get(provider, {}))
    login = _login(config)
    # An interactive session uses the stored login whatever the environment holds.
    stray = set() if choice.in_session and not login else set(_KEYS) - {server.get("env_key")}
    environment = {name: value for name, value in os.environ.items() if name not in stray}
    _move_secrets(server, environment)
    if server and not provider.startswith("amazon-bedrock"):  # the one built-in kind that may have a table
        server |= _NO_RETRIES

    overrides = _OVERRIDES | {name: config[name] for name in _KEPT if name in config} | {"model_provider": provider}
    if (secrets := settings_files.value(config, "features", "secret_auth_storage")) is not None:
        overrides["features.secret_auth_storage"] = secrets
    overrides |= {"model_providers": {provider: server}} if server else {}
    overrides |= {"model": model} if model else {}
    if provider == _DIRECT or server.get("requires_openai_auth"):
        metered = login != _SUBSCRIPTION or "env_key" in server
    else:
        metered = any(name in server for name in ("env_key", "env_http_headers", "auth")) or provider in HOSTED
    complete = partial(_complete, overrides, environment, choice.timeout)
    return Backend(name=NAME, model=model or provider, metered=metered, complete=complete)


def _login(config: dict[str, Any]) -> str:
    """The kind of the stored login; empty if there is none."""
    if config.get("cli_auth_credentials_store", "file") == "file":
        stored = settings_files.read(home("auth.json"))
        is_subscription = stored.get("tokens") and not stored.get("OPENAI_API_KEY")
        return stored.get("auth_mode") or (_SUBSCRIPTION if is_subscription else "other" if stored else "")
    try:  # only Codex can look in the system's keyring
        done = process.ask([PROGRAM, "login", "status"], {k: v for k, v in os.environ.items() if k not in _KEYS})
    except BackendError:
        return "other"
    said = (done.stdout + done.stderr).split("\n")
    return _SUBSCRIPTION if "Logged in using ChatGPT" in said else "" if "Not logged in" in said else "other"


def _move_secrets(server: dict[str, Any], environment: dict[str, str]) -> None:
    """Every user of the machine can read a command line, so a provider's inline secrets go by environment."""
    if token := server.pop("experimental_bearer_token", ""):
        environment[server.setdefault("env_key", "LEARNMD_PROVIDER_TOKEN")] = token
    for number, (header, value) in enumerate(server.pop("http_headers", {}).items()):
        variable = f"LEARNMD_PROVIDER_HEADER_{number}"
        environment[variable] = value
        server["env_http_headers"] = {header: variable, **server.get("env_http_headers", {})}


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(name)} = {_toml(item)}" for name, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def _complete(overrides: dict[str, Any], environment: dict[str, str], timeout: float, prompt: Prompt) -> Reply:
    with process.scratch({"system.md": prompt.instructions, "schema.json": json.dumps(prompt.schema)}) as folder:
        command = [PROGRAM, "exec", "--json", *_ISOLATION, "--output-schema", str(folder / "schema.json")]
        for name, value in (overrides | {"model_instructions_file": str(folder / "system.md")}).items():
            command += ["-c", f"{name}={_toml(value)}"]
        # Codex expands `$name` to a skill. The JSON escape reads the same to the model.
        data = prompt.data.replace("$", r"\u0024")
        try:
            done = process.run([*command, "-"], data, environment, timeout)
        except TimedOut as error:
            if _never_connected(process.events(error.printed)):
                raise NotServed(f"{PROGRAM} cannot reach its server; check the network and any proxy.") from None
            raise
    text = ""
    for event in process.events(done.stdout):
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(message)}}:
                text = message
            case {"type": "turn.completed", "usage": dict(usage)}:
                return Reply(text, usage.get("input_tokens", 0), usage.get("output_tokens", 0))
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                if "max_output_tokens" in message:
                    return Reply("", problem=CUT_OFF)
                # Of an HTTP 400, Codex prints only the body.
                failed = process.program_failure(PROGRAM, message, 400 if message.startswith("{") else None)
                raise paid_for(failed) if text else failed
    raise process.program_failure(PROGRAM, done.stderr.strip().rpartition("\n")[2])


def _never_connected(events: list[dict[str, Any]]) -> bool:
    """Whether no model has said anything, and it is still failing to connect."""
    errors = [str(event.get("message")) for event in events if event.get("type") == "error"]
    has_output = any(settings_files.value(event, "item", "type") not in (None, "error") for event in events)
    return bool(errors) and not has_output and bool(re.search(process.NO_CONNECTION, errors[-1], re.I))


BACKEND = ProgramBackend(NAME, PROGRAM, connect, place, HOSTED)
