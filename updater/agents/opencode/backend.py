"""OpenCode as a model, with no tools, project files or saved session. Its two lines need different means."""

import json
import os
import re
from functools import partial
from pathlib import Path
from typing import Any

from updater.agents import providers, settings_files
from updater.agents.adapters import ProgramBackend
from updater.agents.opencode import SETTINGS_NAMES, home, server
from updater.agents.settings_files import value
from updater.mining.model import process
from updater.mining.model.backend import CUT_OFF, REFUSED, TOO_LONG, Backend, Choice, NoRoute, Prompt, Reply
from updater.safety.loopback import is_loopback
from updater.store.home import folders_up

NAME = "opencode-cli"
PROGRAM = "opencode"
HOSTED, place = (*providers.HOSTED, "opencode"), providers.place

_AGENT = "learnmd-miner"
_NO_TOOLS = {"*": "deny"}
_PROBLEMS = {"ContentFilterError": REFUSED, "ContextOverflowError": TOO_LONG}
_ISOLATION = {f"OPENCODE_DISABLE_{name}": "1" for name in ("PROJECT_CONFIG", "CLAUDE_CODE", "AUTOUPDATE", "SHARE")}


def connect(choice: Choice) -> Backend | None:
    settings = _settings([Path(home())])
    settings += [settings_files.read(path, comments=True) for path in [os.environ.get("OPENCODE_CONFIG")] if path]
    session = _last(settings, "model") if choice.provider is None else choice.provider
    provider, _, usual = session.partition("/")
    if choice.provider is not None:
        # The run leaves out these settings, which may point the provider at another server.
        above = [Path(folder, inner) for folder in folders_up(os.getcwd()) for inner in ("", ".opencode")]
        inline = os.environ.get("OPENCODE_CONFIG_CONTENT", "")
        if not usual or _defines(_settings(above), provider) or f'"{provider}"' in inline:
            return None
    if place(small := _last(settings, "small_model")) == provider:
        usual = small.partition("/")[2]
    elif not _defines(settings, provider):
        usual = providers.CHEAP_MODELS.get(provider, usual)
    model = f"{provider}/{choice.model or usual}".strip("/")
    if "/" in choice.model and (choice.provider is None or place(choice.model) == provider):
        model = choice.model

    environment = providers.environment(choice, re.findall(r"\{env:(\w+)\}", json.dumps(settings))) | _ISOLATION
    complete = partial(_complete, model, _without_servers(settings), environment, choice.timeout)
    addresses = (str(value(each, "provider", place(model), "options", "baseURL")) for each in settings)
    metered = place(model) not in providers.SUBSCRIPTIONS and not any(map(is_loopback, addresses))
    return Backend(name=NAME, model=model or "its default model", metered=metered, complete=complete)


def _settings(folders: list[Path]) -> list[dict[str, Any]]:
    return [settings_files.read(folder / name, comments=True) for folder in folders for name in SETTINGS_NAMES]


def _last(settings: list[dict[str, Any]], name: str) -> str:
    return next((each[name] for each in reversed(settings) if isinstance(each.get(name), str)), "")


def _defines(settings: list[dict[str, Any]], provider: str) -> bool:
    return any(value(each, table, provider) for each in settings for table in ("provider", "providers"))


def _without_servers(settings: list[dict[str, Any]]) -> dict[str, Any]:
    """Settings that keep each MCP server from starting, in the spelling of 1.x or of 2.x."""
    idle = {"type": "local", "command": ["false"]}
    off: dict[str, Any] = {}
    for each in settings:
        for name in value(each, "mcp") or ():
            if value(each, "mcp", name, "type"):
                off[name] = idle | {"enabled": False}
            elif name == "servers":
                off.setdefault(name, {}).update(dict.fromkeys(each["mcp"][name], idle | {"disabled": True}))
    return {"mcp": off}


def _complete(
    model: str, servers: dict[str, Any], environment: dict[str, str], timeout: float, prompt: Prompt
) -> Reply:
    version = process.ask([PROGRAM, "--version"], environment).stdout
    if version.strip().startswith("1."):
        return _run_agent(model, servers, environment, timeout, prompt)
    environment = environment | {"OPENCODE_CONFIG_CONTENT": json.dumps(servers)}
    return server.generate(model, f"{prompt.instructions_with_schema()}\n{prompt.data}", environment, timeout)


def _run_agent(
    model: str, servers: dict[str, Any], environment: dict[str, str], timeout: float, prompt: Prompt
) -> Reply:
    with process.scratch({"system.md": prompt.instructions_with_schema()}) as folder:
        agent = {"mode": "primary", "prompt": f"{{file:{(folder / 'system.md').as_posix()}}}", "permission": _NO_TOOLS}
        # Denied twice, since OpenCode falls back to its usual agent without a word.
        settings = {"agent": {_AGENT: agent}, "permission": _NO_TOOLS, "share": "disabled", "snapshot": False}
        environment = environment | {
            "OPENCODE_DB": ":memory:",
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings | servers),
        }
        command = [PROGRAM, "run", "--pure", "--agent", _AGENT, "--title", "learnmd", "--format", "json"]
        done = process.run([*command, *(("--model", model) if model else ())], prompt.data, environment, timeout)
    events = process.events(done.stdout)
    steps = [event["part"] for event in events if event.get("type") == "step_finish"]
    error = next((event["error"] for event in events if event.get("type") == "error"), None)
    if value(error, "name") == "UnknownError" and not steps:  # all that it says of a model that it lacks
        raise NoRoute(f"{NAME} runs without plugins and cannot reach {model}; set model, or choose another backend.")
    cost = sum(step["cost"] for step in steps)
    if problem := _PROBLEMS.get(value(error, "name")):
        return Reply("", cost=cost, problem=problem)
    if error or not steps:
        message, status = value(error, "data", "message"), value(error, "data", "statusCode")
        raise process.program_failure(PROGRAM, message or done.stderr, status)
    return Reply(
        "".join(event["part"]["text"] for event in events if event.get("type") == "text"),
        cost=cost,
        problem=CUT_OFF if steps[-1].get("reason") == "length" else "",
    )


BACKEND = ProgramBackend(NAME, PROGRAM, connect, place, HOSTED)
