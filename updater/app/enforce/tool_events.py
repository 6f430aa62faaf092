"""What the hook does with a tool call. Most calls end at the snapshot's gate, and touch no other file."""

from __future__ import annotations

import os

from updater.agents.hook_protocol import Event, Reply
from updater.checks.gate import concerned, names_a_moment
from updater.recall.snapshot import Snapshot
from updater.workspace.checkout import is_top, root_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.checks.calls import ToolCall


def handle_call(agent: str, event: Event, call: ToolCall, room: int) -> Reply:
    if not (event.session and os.path.isabs(event.cwd) and os.path.isdir(event.cwd)):
        return Reply()
    event.cwd = os.path.realpath(event.cwd)
    reply = Reply()
    for snapshot in _snapshots(agent, event, call):
        if not (watch := snapshot.watch()) or snapshot.excludes(event.cwd):
            continue
        if watch["gate"] and (numbers := concerned(watch["gate"], call, is_over=event.kind == "after tool")):
            from updater.app.enforce.guarding import guard

            if objection := guard(agent, event, call, snapshot, numbers):
                return objection
        if event.injects and names_a_moment(watch, call):
            from updater.app.enforce.moments import cards_for_call

            reply.context += cards_for_call(agent, event, call, snapshot, room - len(reply.context))
    return reply


def _snapshots(agent: str, event: Event, call: ToolCall) -> list[Snapshot]:
    """One for each workspace that the call may concern: the session's, and that of a file which it edits."""
    root = root_of(event.cwd)
    found = [Snapshot.read(root) or _without_one(agent, event, root)]
    others = [root_of(os.path.dirname(os.path.join(call.cwd, edit.path))) for edit in call.edits[:1]]
    found += (Snapshot.read(os.path.realpath(each)) for each in (*others, event.project) if each and each != root)
    by_workspace: dict[int, Snapshot] = {}
    for snapshot in filter(None, found):
        by_workspace.setdefault(snapshot.checkout.workspace, snapshot)
    return list(by_workspace.values())


def _without_one(agent: str, event: Event, root: str) -> Snapshot | None:
    """A session that has stepped into some plain folder does not make a workspace of it."""
    from updater.app.learn.current_snapshot import current_snapshot
    from updater.workspace.sessions import SessionState

    with SessionState(agent, event.session) as state:
        return Snapshot.read(state.root) if state.root and not is_top(root) else current_snapshot(event, state)
