"""OpenAI's chat completions, which every compatible server offers."""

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

NAME = "openai"
CHEAP_MODEL = "gpt-6-luna"
_KEY = "OPENAI_API_KEY"


def connect(choice: Choice) -> Backend:
    model, base_url = choice.model or CHEAP_MODEL, choice.base_url or os.environ.get("OPENAI_BASE_URL", "")
    # A server that wants no key has nobody to bill.
    metered = not base_url or bool(choice.key_file or os.environ.get(_KEY))
    return Backend(name=NAME, model=model, metered=metered, complete=partial(_complete, choice, model, base_url))


def _complete(choice: Choice, model: str, base_url: str, prompt: Prompt) -> Reply:
    if not (key := api_key(choice.key_file, _KEY)) and not base_url:
        raise NotServed(f"{NAME} has no API key; {how_to_log_in(_KEY)}.")
    import openai

    http = http_client(openai, base_url)
    with (
        openai.OpenAI(api_key=key or "none", base_url=base_url or None, http_client=http, max_retries=0) as client,
        own_errors(openai, NAME, str(client.base_url), choice.timeout, _KEY),
    ):
        try:
            completion = client.chat.completions.create(
                model=model,
                messages=[
                    {"role": "system", "content": prompt.instructions_with_schema()},
                    {"role": "user", "content": prompt.data},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "schema": prompt.schema, "strict": True},
                },
                max_completion_tokens=MAX_OUTPUT_TOKENS,
                store=False,
                timeout=choice.timeout,
            )
            answer, usage = completion.choices[0], completion.usage
            tokens = (usage.prompt_tokens, usage.completion_tokens) if usage else (0, 0)
            refusal = "the model refused" if answer.message.refusal else ""
            problem = CUT_OFF if answer.finish_reason == "length" else refusal
            return Reply(answer.message.content or "", *tokens, problem=problem)
        except (ValueError, TypeError, AttributeError, IndexError):  # the SDK passes on whatever a server sends
            return Reply("", problem=NOT_AN_API)
