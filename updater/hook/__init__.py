"""The process that agents start for each event. It prints at most once, and exits 0 whatever happens."""

from __future__ import annotations

import os
import sys

from updater import agents, internals
from updater.errors import LearnmdError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# The last resort, for a stdin that never ends or a git that hangs. Every wait that we choose is shorter.
DEADLINE, TOOL_DEADLINE, COMMAND_DEADLINE = 10, 5, 55
_MAX_PAYLOAD = 32_000_000


def learnmd_hook(agent: str) -> NoReturn:
    try:
        _give_up_after(DEADLINE)
        payload = sys.stdin.buffer.read(_MAX_PAYLOAD)
        # A mining call runs an agent too, and that session is none of the user's.
        if not os.environ.get("LEARNMD_CHILD"):
            sys.stdout.write(respond(agent, payload))
            sys.stdout.flush()
    except BaseException as error:
        from updater.store import log

        log.record_error(agent, log.describe(error))
    finally:
        os._exit(0)  # an orderly shutdown of the interpreter would only add to the user's wait


def respond(agent: str, data: bytes) -> str:
    """What to print for one payload."""
    hooks = agents.hooks(agent)
    if hooks is None:
        raise LearnmdError(f"There are no hooks for {agent!r}; run `learnmd init` again.")
    payload = internals.load_object(data)
    if payload is None:
        raise LearnmdError("The hook was not given a JSON object of at most 32 MB; run `learnmd doctor`.")
    event = hooks.parse(payload)
    if event is None:
        for name in agents.AGENTS:
            if name != agent and (host := agents.hooks(name)) and host.is_host(payload):
                return respond(name, data)
        return ""
    if event.call:
        from updater.app.enforce.tool_events import handle_call

        _give_up_after(TOOL_DEADLINE)
        return _line(hooks.render(event, handle_call(agent, event, event.call, hooks.max_characters)))
    if event.command:
        _give_up_after(COMMAND_DEADLINE)

    from updater.app.learn.events import handle

    return _line(hooks.render(event, handle(agent, event, hooks.max_characters)))


def _line(output: dict[str, object]) -> str:
    return internals.dump(output) + "\n" if output else ""


def _give_up_after(seconds: int) -> None:
    def expire(*_: object) -> None:
        raise LearnmdError(f"The hook gave up after {seconds} seconds; check that git and the disk answer.")

    internals.call_after(seconds, expire)
