"""Enforcing checks in a session: its prompts, its tool calls and the ends of its turns."""

from __future__ import annotations

from updater.agents.hook_protocol import Event, Reply
from updater.checks.matcher import Matcher
from updater.checks.places import OnDisk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from updater.checks.calls import ToolCall
    from updater.checks.conditions import Finding
    from updater.recall.snapshot import Snapshot
    from updater.workspace.sessions import SessionState


def guard(agent: str, event: Event, call: ToolCall, snapshot: Snapshot, numbers: Iterable[int]) -> Reply | None:
    """The objection to a call, if there is one. `numbers` are those of the checks that it may bear on."""
    if event.kind == "before tool" and not call.command:  # the session can only excuse an edit
        matcher = Matcher(snapshot.checks(numbers), OnDisk(snapshot.checkout))
        if not _broken(agent, matcher, matcher.before(call)):
            return None
    from updater.workspace.sessions import SessionState

    with SessionState(agent, event.session) as state:
        matcher = _matcher(event, snapshot, state, numbers)
        if event.kind == "after tool":
            matcher.after(call, event.id, event.completed)
            state.steps = matcher.steps or None
        elif broken := _broken(agent, matcher, matcher.before(call)):
            from updater.app.enforce.objections import objection
            from updater.app.learn.current_snapshot import checked_again

            # Only now is it worth asking whether a rule has been taken out of its file, or the branch has changed.
            if (current := checked_again(snapshot, event, state)) is None:
                return None
            if current is not snapshot:
                matcher = _matcher(event, current, state, None)
                broken = _broken(agent, matcher, matcher.before(call))
            if broken:
                return objection(agent, event, call, current, state, broken)
    return None


def hear(event: Event, snapshot: Snapshot, state: SessionState) -> None:
    """Only the verdict is kept, and none of the prompt's words."""
    matcher = _matcher(event, snapshot, state, snapshot.watch()["gate"]["asks"])
    matcher.hear(event.prompt)
    state.requested, state.denied_once = " ".join(matcher.asked), None


def send_back(agent: str, event: Event, snapshot: Snapshot, state: SessionState) -> Reply | None:
    matcher = _matcher(event, snapshot, state, snapshot.watch()["gate"]["stops"])
    broken = _broken(agent, matcher, matcher.at_stop())
    state.steps = matcher.steps or None
    if not broken:
        return None
    from updater.app.enforce.objections import sent_back

    return sent_back(agent, event, snapshot, state, broken)


def _matcher(event: Event, snapshot: Snapshot, state: SessionState, numbers: Iterable[int] | None) -> Matcher:
    checks = [each for each in snapshot.checks(numbers) if not (snapshot.is_behind and "in_files" in each)]
    matcher = Matcher(checks, OnDisk(snapshot.checkout))
    matcher.steps, matcher.asked = dict(state.steps or {}), state.requested.split()
    matcher.has_failed = event.has_failed or matcher.has_failed
    return matcher


def _broken(agent: str, matcher: Matcher, findings: list[Finding]) -> list[Finding]:
    if matcher.stalled:
        from updater.store import log

        slow = {each["card"] for each in matcher.checks if not matcher.stalled.isdisjoint(map(str, each.values()))}
        log.record_error(agent, f"A pattern of card {', '.join(sorted(slow))} took too long, so the call was let run.")
    return [finding for finding in findings if finding.is_broken]
