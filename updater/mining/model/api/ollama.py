"""Ollama's own API: unlike its OpenAI-compatible one, it can be told how much context a prompt needs."""

import json
import os
from functools import partial
from urllib.parse import urlsplit

from updater.mining.model.backend import (
    CUT_OFF,
    MAX_OUTPUT_TOKENS,
    NOT_AN_API,
    Backend,
    Choice,
    NotServed,
    Prompt,
    Reply,
    TimedOut,
    failure,
    unreachable,
)

NAME = "ollama"
CHEAP_MODEL = "qwen3:8b"
_PORT = 11434
# Ollama silently drops the start of a prompt that does not fit, and reloads the model when this changes.
_CONTEXT_TOKENS = 32_768


def connect(choice: Choice) -> Backend:
    model = choice.model or CHEAP_MODEL
    return Backend(name=NAME, model=model, metered=False, complete=partial(_complete, choice, model))


def server_url(address: str) -> str:
    """As Ollama reads OLLAMA_HOST: the scheme and the port may be left out."""
    if "://" not in address:
        address = f"http://{address}" if urlsplit(f"//{address}").port else f"http://{address}:{_PORT}"
    return address.rstrip("/").removesuffix("/v1")


def _complete(choice: Choice, model: str, prompt: Prompt) -> Reply:
    import http.client
    import urllib.error
    import urllib.request

    body = {
        "model": model,
        "messages": [
            {"role": "system", "content": prompt.instructions_with_schema()},
            {"role": "user", "content": prompt.data},
        ],
        "format": prompt.schema,
        "stream": False,
        "think": False,
        "options": {"temperature": 0, "num_ctx": _CONTEXT_TOKENS, "num_predict": MAX_OUTPUT_TOKENS},
    }
    address = choice.base_url or os.environ.get("OLLAMA_HOST") or "127.0.0.1"
    # People choose a local model to keep text local, so no proxy in the environment gets to see it.
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        url = f"{server_url(address)}/api/chat"
        request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
        with opener.open(request, timeout=choice.timeout) as response:
            raw = response.read()
    except urllib.error.HTTPError as error:
        if error.code == 404:
            raise NotServed(f"{NAME} has no model {model}; run `ollama pull {model}`, or set model.") from None
        raise failure(NAME, error.code, error.read().decode(errors="replace"), "run `ollama signin`") from None
    except TimeoutError:
        raise TimedOut(NAME, choice.timeout) from None
    except (OSError, ValueError, http.client.HTTPException):
        raise unreachable(NAME, address) from None
    try:
        answer = json.loads(raw)
        return Reply(
            str(answer["message"]["content"]), problem=CUT_OFF if answer.get("done_reason") == "length" else ""
        )
    except (ValueError, TypeError, KeyError):
        return Reply("", problem=NOT_AN_API)
