"""`/learn` and `/autolearn`. The hook answers them itself, so they need no model turn and no sandbox permission."""

from __future__ import annotations

from updater.agents import launch
from updater.agents.hook_protocol import Event, Reply
from updater.store import log
from updater.store.home import checksum
from updater.workspace.sessions import SessionState

_PATIENCE = 45.0
# Two lines, so that no rule which a reply quotes can pass for it.
_FOLLOW_UP = "<learnmd>\nTrigger: "
_STILL_RUNNING = "learnmd is still working. It will tell you the result when it has finished."
_NO_SUBAGENT = "learnmd: This session has no subagent tool, so it learns in the conversation itself."


def run_command(agent: str, event: Event) -> Reply:
    try:
        return _run(agent, event)
    except Exception as error:  # passing the command on to the model would hide that it failed
        log.record_error(agent, log.describe(error))
        return Reply(answer=f"learnmd could not run {event.command} ({log.describe(error)}); run `learnmd doctor`.")


def _run(agent: str, event: Event) -> Reply:
    with SessionState(agent, event.session) as state:
        if not state.is_first_delivery("command", event.id):
            return Reply()
    said = launch.ask_worker(event.cwd, event.command, agent, _PATIENCE, f"{checksum(event.session)}\n{event.prompt}")
    if said is None:
        return Reply(answer=_STILL_RUNNING)
    if said.startswith(_FOLLOW_UP):  # the session has the work still to do. What follows the tag is for the user.
        with SessionState(agent, event.session) as state:
            state.turn = "machine"
        follow_up, end, notice = said.partition("\n</learnmd>")
        return Reply(follow_up=follow_up + end, notice=notice or (_NO_SUBAGENT if state.subagents is False else ""))
    return Reply(answer=said or "learnmd stopped without a result; run `learnmd doctor`.")
