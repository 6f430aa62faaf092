"""The one way to a model. It keeps text where it has been, redacts it, and holds every call to the caps."""

import json
from dataclasses import dataclass, replace
from typing import Any

from updater.errors import LearnmdError
from updater.mining.model import ledger
from updater.mining.model.audience import Audience, Source
from updater.mining.model.backend import (
    MAX_OUTPUT_TOKENS,
    REFUSED,
    TOO_LONG,
    Backend,
    BackendError,
    BadReply,
    NoRoute,
    NotServed,
    Prompt,
    Rejected,
    Reply,
)
from updater.mining.model.ledger import Budget
from updater.mining.model.prices import price_of
from updater.safety.redaction import redact, redact_within
from updater.store import log

# Prose takes about four bytes a token; code and Chinese take two to three.
_FEWEST_BYTES_PER_TOKEN = 2


@dataclass(frozen=True)
class Request:
    instructions: str
    data: dict[str, Any]
    schema: dict[str, Any]
    sources: frozenset[Source]  # where the text in `data` has been
    history: bool = False  # an automatic run's work on old turns
    control: bool = False  # it only checks why the last call failed, so its own failure is no second one


class Gateway:
    def __init__(self, backend: Backend, audience: Audience, budget: Budget) -> None:
        self.backend, self.audience, self.budget = backend, audience, budget
        self.price = price_of(backend, budget.settings)
        self.label = f"{backend.name} ({backend.model})"
        self.has_served = False  # a model has taken a request in this run, whatever it made of it

    def ask(self, request: Request) -> str:
        """The model's answer. Raises CapReached before the call, or BackendError or BadReply after it."""
        prompt, store = render(request, self.audience), self.budget.store
        tokens = len((prompt.instructions_with_schema() + prompt.data).encode()) / _FEWEST_BYTES_PER_TOKEN
        most = self.price.of(tokens, MAX_OUTPUT_TOKENS)
        call = self.budget.reserve(self.backend.name, self.backend.model, most, request.history)
        try:
            reply = self._complete(replace(prompt, booked=most))
        except Rejected as error:
            if error.unread:  # it still counts as a call, so that the caps bound the halving
                self.budget.settle(call, 0.0)
            raise
        except BackendError as error:
            if isinstance(error, NotServed):
                self.budget.refund(call)
            if not (request.control or isinstance(error, NoRoute)):
                ledger.back_off(store, self.label, str(error))
            raise
        if self.backend.metered and reply.cost is not None and reply.cost >= 0:
            self.budget.settle(call, reply.cost)
        elif reply.input_tokens > 0 and reply.output_tokens >= 0:  # otherwise the call stays booked at the most
            self.budget.settle(call, self.price.of(reply.input_tokens, reply.output_tokens))
        if reply.problem in (REFUSED, TOO_LONG):
            raise Rejected(reply.problem)
        self.has_served = True
        ledger.end_backoff(store, self.label)
        if reply.problem:
            raise BadReply(redact(reply.problem))
        return reply.text

    def _complete(self, prompt: Prompt) -> Reply:
        try:
            return self.backend.complete(prompt)
        except LearnmdError as error:
            error.args = (redact(str(error)),)  # servers echo the keys that they refuse
            raise
        except Exception as error:  # the model may have been asked by then, so the call stays booked
            cause = redact(log.describe(error))
            raise BackendError(f"{self.backend.name} failed unexpectedly ({cause}); please report this.") from error


def hand_over(request: Request, audience: Audience, budget: Budget) -> Prompt:
    """A prompt for the running agent to answer itself. It counts as a call."""
    prompt = render(request, audience)
    budget.reserve("agent", "", 0.0, request.history)
    return prompt


def render(request: Request, audience: Audience) -> Prompt:
    if not all(map(audience.may_read, request.sources)):
        raise BackendError("That text has never been sent to this model's provider; name a backend to allow it.")
    # A line for each turn or card keeps the prompt readable, for a few tokens.
    parts = (
        f"{json.dumps(name)}: [\n" + ",\n".join(map(_encode, value)) + "\n]"
        if isinstance(value, list) and value
        else f"{json.dumps(name)}: {_encode(value)}"
        for name, value in request.data.items()
    )
    return Prompt(request.instructions, "{" + ",\n".join(parts) + "}", request.schema)


def _encode(value: object) -> str:
    return json.dumps(redact_within(value), ensure_ascii=False)
