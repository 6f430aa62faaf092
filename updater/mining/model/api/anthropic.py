"""Anthropic's Messages API, with structured output."""

import os
from functools import partial

from updater.mining.model.api.keys import api_key, how_to_log_in
from updater.mining.model.api.sdk import http_client, own_errors
from updater.mining.model.backend import (
    CUT_OFF,
    MAX_OUTPUT_TOKENS,
    NOT_AN_API,
    Backend,
    Choice,
    NotServed,
    Prompt,
    Reply,
)

NAME = "anthropic"
CHEAP_MODEL = "claude-haiku-5-5"
_KEY = "ANTHROPIC_API_KEY"


def connect(choice: Choice) -> Backend:
    model = choice.model or CHEAP_MODEL
    return Backend(name=NAME, model=model, metered=True, complete=partial(_complete, choice, model))


def _complete(choice: Choice, model: str, prompt: Prompt) -> Reply:
    if not (key := api_key(choice.key_file, _KEY)):
        raise NotServed(f"{NAME} has no API key; {how_to_log_in(_KEY)}.")
    import anthropic

    base_url = choice.base_url or os.environ.get("ANTHROPIC_BASE_URL", "")
    http = http_client(anthropic, base_url)
    # The SDK's own retries would obey any Retry-After while the workspace is locked.
    with (
        anthropic.Anthropic(api_key=key, base_url=base_url or None, http_client=http, max_retries=0) as client,
        own_errors(anthropic, NAME, str(client.base_url), choice.timeout, _KEY),
    ):
        try:
            message = client.messages.create(
                model=model,
                max_tokens=MAX_OUTPUT_TOKENS,
                system=prompt.instructions,
                messages=[{"role": "user", "content": prompt.data}],
                output_config={"format": {"type": "json_schema", "schema": prompt.schema}},
                timeout=choice.timeout,
            )
            text = "".join(block.text for block in message.content if block.type == "text")
            stop = message.stop_reason
            problem = "" if stop == "end_turn" else CUT_OFF if stop == "max_tokens" else f"the model stopped: {stop}"
            return Reply(text, message.usage.input_tokens, message.usage.output_tokens, problem=problem)
        except (ValueError, TypeError, AttributeError):  # the SDK passes on whatever a server sends
            return Reply("", problem=NOT_AN_API)
