"""Ollama's own API: unlike its OpenAI-compatible one, it can be told how much context a prompt needs."""

import json
import os
from functools import partial

from updater.mining.model.backend import (
    CUT_OFF,
    MAX_OUTPUT_TOKENS,
    Backend,
    Choice,
    NotServed,
    Prompt,
    Reply,
    TimedOut,
    failure,
    not_an_api,
    unreachable,
)

NAME = "ollama"
CHEAP_MODEL = "qwen3:8b"
# Ollama silently drops the start of a prompt that does not fit, and reloads the model when this changes.
_CONTEXT_TOKENS = 32_768


def connect(choice: Choice) -> Backend:
    model = choice.model or CHEAP_MODEL
    return Backend(name=NAME, model=model, metered=False, complete=partial(_complete, choice, model))


def _complete(choice: Choice, model: str, prompt: Prompt) -> Reply:
    from updater.safety.endpoint import OLLAMA_PORT, Endpoint  # http and ssl are slow to import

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
    address = choice.base_url or os.environ.get("OLLAMA_HOST", "").strip(" \t\r\n\"'") or "127.0.0.1"
    try:
        server = Endpoint(address, OLLAMA_PORT)
        status, raw = server.post(server.ollama_path("chat"), body, choice.timeout)
    except TimeoutError:
        raise TimedOut(NAME, choice.timeout) from None
    except (ConnectionError, ValueError):
        raise unreachable(NAME, address) from None
    if status == 404:
        raise NotServed(f"{NAME} has no model {model}; run `ollama pull {model}`, or set model.")
    if status >= 300:
        raise failure(NAME, status, raw.decode(errors="replace"), "run `ollama signin`")
    try:
        answer = json.loads(raw)
        return Reply(
            str(answer["message"]["content"]), problem=CUT_OFF if answer.get("done_reason") == "length" else ""
        )
    except (ValueError, TypeError, KeyError):
        raise not_an_api(NAME) from None
