"""What comes of a breach: a denial, a question or a send-back, each logged and shown; or a pass that was granted."""

from __future__ import annotations

import time

from updater import agents
from updater.agents.hook_protocol import Event, Reply
from updater.checks import reasons
from updater.store.home import checksum
from updater.units import first_few, with_full_stop
from updater.workspace import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.checks.calls import ToolCall
    from updater.checks.conditions import Finding
    from updater.recall.snapshot import Snapshot
    from updater.workspace.sessions import SessionState


def objection(
    agent: str, event: Event, call: ToolCall, snapshot: Snapshot, state: SessionState, broken: list[Finding]
) -> Reply | None:
    """One event may be delivered twice, and must then get the same answer."""
    if event.id and event.id == state.let_through:
        return None
    this = checksum(" ".join([call.command, *(f"{edit.path} {edit.new}" for edit in call.edits)]))
    earlier = dict(state.denied_once or {})
    allowed = state.allowed.split() if time.time() < state.allowed_until else []
    binding = [each for each in broken if each.check["card"] not in allowed]
    is_doubtful = all("asked" in each.check or each.is_unsure for each in binding)
    asks = event.can_ask and all("asked" in each.check for each in binding)
    is_repeated = this in earlier and not (event.id and earlier[this] == event.id)
    if not binding or (is_doubtful and is_repeated):
        earlier.pop(this, None)
        state.let_through, state.allowed, state.denied_once = event.id, "", earlier
        _record(agent, event, snapshot, "let through", broken)
        return None
    # Without a session's file, a repeat could not be told from a first try.
    if is_doubtful and not (asks or state.is_kept):
        return None
    state.denied = " ".join(dict.fromkeys(each.check["card"] for each in broken))
    if state.is_first_delivery("denial", event.id):
        _record(agent, event, snapshot, "asked" if asks else "denied", binding)
    if asks:
        return Reply(question=reasons.question(binding))
    if is_doubtful:
        state.denied_once = earlier | {this: event.id}
    command = f"{agents.sigil(agent)}learn"
    hint = f"`{command} allow` lets it through once, and `{command} enforce off` switches the check off."
    notice = f"learnmd: Stopped `{binding[0].what}`, because of {_rules(binding)} {hint}"
    return Reply(denial=reasons.denial(binding, once=is_doubtful), notice=notice)


def sent_back(agent: str, event: Event, snapshot: Snapshot, state: SessionState, broken: list[Finding]) -> Reply:
    state.denied = " ".join(dict.fromkeys(each.check["card"] for each in broken))
    _record(agent, event, snapshot, "sent back", broken)
    hint = f"`{agents.sigil(agent)}learn enforce off` switches the check off."
    notice = f"learnmd: Sent the agent back, because of {_rules(broken)} {hint}"
    return Reply(follow_up=reasons.send_back(broken), notice=notice)


def _rules(broken: list[Finding]) -> str:
    return with_full_stop(first_few(list(dict.fromkeys(each.check["rule"] for each in broken))))


def _record(agent: str, event: Event, snapshot: Snapshot, verdict: str, broken: list[Finding]) -> None:
    entry: dict[str, object] = {"agent": agent, "session": event.session, "event": event.kind, "verdict": verdict}
    journal.add(snapshot.checkout.alias, entry | {"broken": {each.check["card"]: each.what for each in broken}})
