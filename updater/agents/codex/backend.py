"""Codex as a model: one `codex exec` in a read-only sandbox, with no hooks, shell, project files or transcript."""

import json
import os
from functools import partial
from typing import Any

from updater.agents import settings_files
from updater.agents.adapters import ProgramBackend
from updater.agents.codex import home
from updater.mining.model import process
from updater.mining.model.backend import CUT_OFF, Backend, Choice, Prompt, Reply

NAME = "codex-cli"
PROGRAM = "codex"
CHEAP_MODEL = "gpt-6-luna"

_DIRECT = "openai"
HOSTED = (_DIRECT, "azure", "amazon-bedrock")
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
    memories multi_agent"""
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
    login = settings_files.read(home("auth.json"))
    # An interactive session uses the stored login whatever the environment holds.
    stray = set() if choice.in_session and not login else set(_KEYS) - {server.get("env_key")}
    environment = {name: value for name, value in os.environ.items() if name not in stray}
    _move_secrets(server, environment)

    overrides = _OVERRIDES | {name: config[name] for name in _KEPT if name in config} | {"model_provider": provider}
    overrides |= {"model_providers": {provider: server}} if server else {}
    overrides |= {"model": model} if model else {}
    if provider == _DIRECT or server.get("requires_openai_auth"):
        metered = not login.get("tokens")
    else:
        metered = any(name in server for name in ("env_key", "env_http_headers", "auth")) or provider in HOSTED
    complete = partial(_complete, overrides, environment, choice.timeout)
    return Backend(name=NAME, model=model or provider, metered=metered, complete=complete)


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
        done = process.run([*command, "-"], prompt.data.replace("$", r"\u0024"), environment, timeout)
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
                raise process.program_failure(PROGRAM, message)
    raise process.program_failure(PROGRAM, done.stderr.strip().rpartition("\n")[2])


BACKEND = ProgramBackend(NAME, PROGRAM, connect, place, HOSTED)
