"""OpenAI's chat completions, which every compatible server offers."""

import os
from functools import partial
from typing import Any

from updater.errors import LearnmdError
from updater.mining.model.api.dialect import Dialect
from updater.mining.model.api.keys import api_key, how_to_log_in
from updater.mining.model.api.sdk import connected, raise_reported_error
from updater.mining.model.backend import (
    CUT_OFF,
    REFUSED,
    Backend,
    Choice,
    NotServed,
    Prompt,
    Reply,
    not_an_api,
    paid_for,
)

NAME = "openai"
CHEAP_MODEL = "gpt-6-luna"
_KEY = "OPENAI_API_KEY"
_STOPS = {"length": CUT_OFF, "model_length": CUT_OFF, "content_filter": REFUSED}


def connect(choice: Choice) -> Backend:
    model, base_url = choice.model or CHEAP_MODEL, choice.base_url or os.environ.get("OPENAI_BASE_URL", "")
    # A server that wants no key has nobody to bill.
    metered = not base_url or bool(choice.key_file or os.environ.get(_KEY))
    complete = partial(_complete, choice, model, base_url, Dialect(base_url))
    return Backend(name=NAME, model=model, metered=metered, complete=complete)


def _complete(choice: Choice, model: str, base_url: str, dialect: Dialect, prompt: Prompt) -> Reply:
    if not (key := api_key(choice.key_file, _KEY)) and not base_url:
        raise NotServed(f"{NAME} has no API key; {how_to_log_in(_KEY)}.")
    import openai

    # The `json_object` format is refused for a prompt that lacks the word.
    instructions = f"{prompt.instructions_with_schema()}\nAnswer in JSON."
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": prompt.data}]
    with connected(openai, openai.OpenAI, NAME, key or "none", _KEY, base_url, choice.timeout) as client:
        while True:
            try:
                parameters = dialect.parameters(prompt.schema)
                return _reply(client.chat.completions.create(model=model, messages=messages, **parameters))
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if not dialect.adapt(error.response.text):
                    raise
            except (ValueError, TypeError, AttributeError, IndexError):  # the SDK passes on whatever a server sends
                raise not_an_api(NAME) from None


def _reply(completion: Any) -> Reply:
    raise_reported_error(NAME, completion, _KEY)
    answer, usage = completion.choices[0], completion.usage
    try:
        raise_reported_error(NAME, answer, _KEY)
    except LearnmdError as error:  # the model had begun to answer
        raise paid_for(error) from None
    text = answer.message.content or ""
    if isinstance(text, list):  # Mistral's reasoning models answer in parts
        text = "".join(part.get("text", "") for part in text)
    tokens = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
    return Reply(text, *tokens, problem=REFUSED if answer.message.refusal else _STOPS.get(answer.finish_reason, ""))
