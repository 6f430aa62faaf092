"""One completion from a private server of OpenCode 2.x.

Its agents always keep a tool, and `opencode api` takes the text only as an argument, which other users could read.
"""

import base64
import json
import secrets
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

from updater.mining.model import process
from updater.mining.model.backend import BackendError, NoRoute, NotServed, Reply, TimedOut

_COMMAND = ("opencode", "serve", "--stdio", "--hostname", "127.0.0.1", "--port", "0")
_ENDPOINT = "/api/experimental/generate/text"
# On a busy machine the server says this before it has asked any model, so asking again costs nothing.
_STILL_STARTING = "plugins did not finish activating"
_PAUSE_SECONDS = 0.5


def generate(model: str, text: str, environment: dict[str, str], timeout: float) -> Reply:
    provider, _, name = model.partition("/")
    body = {"prompt": text} | ({"model": {"providerID": provider, "id": name}} if name else {})
    password = secrets.token_urlsafe()
    streams: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    environment = environment | {"OPENCODE_PASSWORD": password}
    # The server is ended first, which frees the thread that waits for it.
    with ThreadPoolExecutor(1) as pool, process.started(_COMMAND, environment, **streams) as child:
        try:
            answer = pool.submit(_ask, child, password, body).result(timeout)
        except TimeoutError:
            raise TimedOut(_COMMAND[0], timeout) from None
    if "data" in answer:
        return Reply(str(answer["data"]["text"]))
    if answer.get("_tag") == "ModelNotFoundError":
        raise NoRoute(f"opencode has no model {model}; set model, or choose another backend.")
    raise process.program_failure(_COMMAND[0], str(answer.get("message", "")), answer.get("status"))


def _ask(child: subprocess.Popen[bytes], password: str, body: object) -> dict[str, Any]:
    from http.client import HTTPConnection, HTTPException

    assert child.stdout
    login = base64.b64encode(f"opencode:{password}".encode()).decode()
    headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
    try:
        address = next(json.loads(line)["url"] for line in child.stdout if line.startswith(b'{"url"'))
        while True:
            with closing(HTTPConnection("127.0.0.1", urlsplit(address).port)) as connection:
                connection.request("POST", _ENDPOINT, json.dumps(body), headers)
                answer = dict(json.load(connection.getresponse()))
            if _STILL_STARTING not in str(answer.get("message")):
                return answer
            time.sleep(_PAUSE_SECONDS)
    except (StopIteration, ConnectionRefusedError):
        raise NotServed("opencode's server did not start; check that `opencode serve` does.") from None
    except (OSError, ValueError, HTTPException):
        raise BackendError("opencode's server gave no answer; check that `opencode serve` starts.") from None
