"""What a backend is: one function from a prompt to a reply."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from updater.errors import LearnmdError

# Room for some forty lessons and the model's thinking.
MAX_OUTPUT_TOKENS = 12_000
CUT_OFF = "the reply was cut off"
REFUSED = "the model refused, or a content filter stopped it"
TOO_LONG = "it was too long for the model"
_UNCLEAR = (None, 400, 403, 422)
# These blame no turn by themselves: the backend must also serve a request without it.
_TOO_LONG = re.compile(r"context.(length|window|size)|(prompt|input|request).(is )?too.(long|large)", re.I)
_REFUSED = re.compile(r"content.?(filter|policy|management)|moderation", re.I)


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
    problem: str = ""  # why the text is no answer; see Rejected for REFUSED and TOO_LONG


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

    unclear_cause = ""  # what the server said, if that may have been about the text and not about the setup


class NotServed(BackendError):
    """No model saw the prompt (no login, a limit, no server), so the call uses none of the cap."""


class NoRoute(NotServed):
    """A one-shot run of the agent cannot reach that provider."""


class LoginWithheld(NotServed):
    """The session that started this run has a login, and does not pass it on."""


class TimedOut(BackendError):
    def __init__(self, name: str, seconds: float, printed: str = "") -> None:
        super().__init__(f"{name} did not answer in {seconds:g} seconds; try again, or raise model_timeout.")
        self.printed = printed


class RejectsAll(BackendError):
    """A request was rejected, and not served without its turns either."""


class BadReply(LearnmdError):
    """The model answered, but not usably. Another try may work."""


class Rejected(BadReply):
    """A refusal, a content filter or a full context."""

    def __init__(self, reason: str, unread: bool = False, final: bool = True) -> None:
        super().__init__(reason)
        self.final = final  # the same text would meet it again
        self.unread = unread  # turned down before the model ran, so there is nothing to pay


def failure(name: str, status: int | None, said: str, login: str) -> BackendError | Rejected:
    """The error for an HTTP status and its message. `login` says how to mend a refused login."""
    detail = " ".join(said.split())[:300].rstrip(".") or "no reason given"
    if status in (402, 429):
        return NotServed(f"{name} is at its usage limit ({detail}); try again later.")
    if status == 413 or (status in _UNCLEAR and _TOO_LONG.search(said)):
        return Rejected(f"{TOO_LONG}: {detail}", unread=bool(status))
    if status in _UNCLEAR and _REFUSED.search(said):
        return Rejected(f"{REFUSED}: {detail}")
    error: BackendError
    if status in (401, 403):
        error = NotServed(f"{name} is not logged in ({detail}); {login}.")
    else:
        # When a gateway gives up waiting, the model behind it has been at work.
        kind = BackendError if status in (None, 408, 504, 524) else NotServed
        fix = "try again later" if status and status >= 500 else "check the model and backend settings"
        error = kind(f"{name} failed ({detail}); {fix}.")
    # A local server answers 500 to a prompt that is too long, and also when other requests have filled its context.
    error.unclear_cause = detail if status in _UNCLEAR or (status == 500 and _TOO_LONG.search(said)) else ""
    return error


def not_an_api(name: str) -> BackendError:
    cause = "the server's reply was not a model's message"
    error = NotServed(f"{name} failed ({cause}); check base_url, any proxy, and whether the network wants a sign-in.")
    error.unclear_cause = cause  # a content filter may have taken the message out
    return error


def paid_for(error: LearnmdError) -> LearnmdError:
    """For a failure that came after a model had been at work in the same call."""
    if isinstance(error, Rejected):
        return Rejected(str(error))
    return BackendError(str(error)) if isinstance(error, NotServed) else error


def unreachable(name: str, address: str) -> BackendError:
    return NotServed(f"{name} cannot be reached at {address}; check that it is up, base_url, and any proxy.")
