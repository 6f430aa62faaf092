"""What a backend is: one function from a prompt to a reply."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from updater.errors import LearnmdError

# Room for some forty lessons and the model's thinking.
MAX_OUTPUT_TOKENS = 12_000
CUT_OFF = "the reply was cut off"
NOT_AN_API = "the server's reply was not a model's message"


@dataclass(frozen=True)
class Prompt:
    instructions: str
    data: str  # a JSON object, so no text in it can pass for a command or an instruction
    schema: dict[str, Any]
    booked: float = 0.0  # the dollars set aside for it, for a backend that may make several requests

    def instructions_with_schema(self) -> str:
        """For a model whose server does not take a schema, or does not show it to the model."""
        return f"{self.instructions}\n# Schema\n\n{json.dumps(self.schema)}\n"


@dataclass(frozen=True)
class Reply:
    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # in dollars, where the backend works it out itself
    problem: str = ""  # why the text is no answer


@dataclass(frozen=True, kw_only=True)
class Choice:
    """What the user, or the session being mined, asks of a backend."""

    timeout: float
    model: str = ""
    base_url: str = ""
    key_file: str = ""
    provider: str | None = None  # reach this provider or none; None when the user named the backend
    in_session: bool = False  # the environment is that of one of this agent's sessions


@dataclass(frozen=True, kw_only=True)
class Backend:
    name: str
    model: str
    metered: bool  # calls are paid for by the token
    complete: Callable[[Prompt], Reply] = field(compare=False)


class BackendError(LearnmdError):
    """The call failed, and so would the next: the run stops."""


class NotServed(BackendError):
    """No model saw the prompt (no login, a limit, no server), so the call uses none of the cap."""


class NoRoute(NotServed):
    """A one-shot run of the agent cannot reach that provider."""


class TimedOut(BackendError):
    def __init__(self, name: str, seconds: float) -> None:
        super().__init__(f"{name} did not answer in {seconds:g} seconds; try again, or raise model_timeout.")


class BadReply(LearnmdError):
    """The model answered, but not usably. Another try may work."""


def failure(name: str, status: int | None, detail: str, login: str) -> BackendError:
    """The error for an HTTP status. `login` says how to mend a refused login."""
    detail = " ".join(detail.split())[:300].rstrip(".") or "no reason given"
    if status in (401, 403):
        return NotServed(f"{name} is not logged in ({detail}); {login}.")
    if status in (402, 429):
        return NotServed(f"{name} is at its usage limit ({detail}); try again later.")
    kind = NotServed if status else BackendError
    fix = "try again later" if status and status >= 500 else "check the model and backend settings"
    return kind(f"{name} failed ({detail}); {fix}.")


def unreachable(name: str, address: str) -> BackendError:
    return NotServed(f"{name} cannot be reached at {address}; check that it is up, and base_url.")
