"""Anthropic's Messages API, with structured output."""

import os
from functools import partial

from updater.mining.model.api.keys import api_key, how_to_log_in
from updater.mining.model.api.sdk import connected, raise_reported_error
from updater.mining.model.backend import (
    CUT_OFF,
    MAX_OUTPUT_TOKENS,
    REFUSED,
    TOO_LONG,
    Backend,
    Choice,
    NotServed,
    Prompt,
    Reply,
    not_an_api,
)

NAME = "anthropic"
CHEAP_MODEL = "claude-haiku-5-5"
_KEY = "ANTHROPIC_API_KEY"
_STOPS = {"end_turn": "", "max_tokens": CUT_OFF, "refusal": REFUSED, "model_context_window_exceeded": TOO_LONG}


def connect(choice: Choice) -> Backend:
    model = choice.model or CHEAP_MODEL
    return Backend(name=NAME, model=model, metered=True, complete=partial(_complete, choice, model))


def _complete(choice: Choice, model: str, prompt: Prompt) -> Reply:
    if not (key := api_key(choice.key_file, _KEY)):
        raise NotServed(f"{NAME} has no API key; {how_to_log_in(_KEY)}.")
    import anthropic

    base_url = choice.base_url or os.environ.get("ANTHROPIC_BASE_URL", "")
    with connected(anthropic, anthropic.Anthropic, NAME, key, _KEY, base_url, choice.timeout) as client:
        try:
            message = client.messages.create(
                model=model,
                max_tokens=MAX_OUTPUT_TOKENS,
                system=prompt.instructions,
                messages=[{"role": "user", "content": prompt.data}],
                output_config={"format": {"type": "json_schema", "schema": prompt.schema}},
            )
            raise_reported_error(NAME, message, _KEY)
            text = "".join(block.text for block in message.content if block.type == "text")
            problem = _STOPS.get(message.stop_reason, f"the model stopped: {message.stop_reason}")
            return Reply(text, message.usage.input_tokens or 0, message.usage.output_tokens or 0, problem=problem)
        except (ValueError, TypeError, AttributeError):  # the SDK passes on whatever a server sends
            raise not_an_api(NAME) from None
