"""Asking Codex which hooks it trusts. Only Codex knows how it hashes them."""

import json
import os
import subprocess
import threading
from collections.abc import Mapping

import msgspec

from updater import __version__
from updater.agents.codex.profiles import PROFILES
from updater.errors import LearnmdError
from updater.workspace.programs import find_program

_PATIENCE = 20
_QUIET = ("-c", "features.plugins=false", "-c", "analytics.enabled=false")  # neither is needed, and both go online


class Hook(msgspec.Struct, rename="camel"):
    key: str
    current_hash: str
    event_name: str
    trust_status: str
    enabled: bool = True
    command: str | None = None


def list_hooks(cwd: str, env: Mapping[str, str] = os.environ) -> list[Hook]:
    if not (program := find_program("codex")):
        raise LearnmdError("`codex` is not on PATH, so it cannot be asked which hooks it trusts")
    requests = (
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "learnmd", "version": __version__}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [cwd]}},
    )
    try:
        answer = json.loads(_ask(program, "".join(f"{json.dumps(request)}\n" for request in requests), env))
        return msgspec.convert(answer["result"]["data"][0]["hooks"], list[Hook])
    except (OSError, ValueError, LookupError, TypeError):
        raise LearnmdError("`codex app-server` did not say which hooks it trusts") from None


def _ask(program: str, requests: str, env: Mapping[str, str]) -> bytes:
    """The line that answers the last request. The server drops pending requests when its input closes."""
    pipe, command = subprocess.PIPE, [program, "app-server", *_QUIET]
    whole = {name: value for name, value in os.environ.items() if name != PROFILES.variable} | dict(env)
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=whole) as child:
        assert child.stdin and child.stdout
        timer = threading.Timer(_PATIENCE, child.terminate)
        timer.start()
        try:
            child.stdin.write(requests.encode())
            child.stdin.flush()
            answer = next((line for line in child.stdout if json.loads(line).get("id") == 2), b"")
            child.stdin.close()
            child.wait()
            return answer
        finally:
            timer.cancel()
            child.terminate()
