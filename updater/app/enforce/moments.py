"""Cards at the moment of use: when a session first touches a path, or runs a command, that a card names."""

from __future__ import annotations

import os

from updater.checks.gate import named_commands, named_places
from updater.checks.places import OnDisk
from updater.store.home import checksum
from updater.workspace.globs import Globs
from updater.workspace.sessions import SessionState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from updater.agents.hook_protocol import Event
    from updater.checks.calls import ToolCall
    from updater.recall.deliver import Session
    from updater.recall.snapshot import Snapshot
    from updater.workspace.context import Context

_TOKENS = 600
_MOST_PATHS, _MOST_MET = 50, 500


def cards_for_call(agent: str, event: Event, call: ToolCall, snapshot: Snapshot, room: int) -> str:
    with SessionState(agent, event.session) as state:
        # A lookup is made again when the cards change. A subagent's cards are not noted, so not for it.
        met, asker = state.met.split(), event.caller or snapshot.version
        fired = _fired(snapshot, call, lambda trigger: checksum(f"{asker} {trigger}") not in met)
        if not fired or not state.is_kept:
            return ""
        from updater.app.learn.current_snapshot import checked_again
        from updater.app.learn.prompt_search import from_store
        from updater.recall.deliver import Session

        if (current := checked_again(snapshot, event, state)) is None or current.is_behind:
            return ""
        # A subagent was given its session's cards when it started.
        session = Session(set((state.loaded or "").split()), set(state.given.split()), room)
        session.withdrawn = dict(state.withdrawn or {})
        text = from_store(agent, event.cwd, current, lambda ctx: _pack(ctx, current, fired, session))
        state.met = " ".join([*met, *(checksum(f"{asker} {each}") for each in fired)][-_MOST_MET:])
        if session.delivered and not event.caller:
            _remember(agent, event, current, state, session)
        return text


def _fired(snapshot: Snapshot, call: ToolCall, is_new: Callable[[str], bool]) -> dict[str, str]:
    """The globs and commands that the call is the first to meet, each with the path at which it does."""
    watch, place, fired = snapshot.watch(), OnDisk(snapshot.checkout), dict[str, str]()
    places, commands = (list(filter(is_new, named(watch, call))) for named in (named_places, named_commands))
    paths = [os.path.join(call.cwd, path) for path in (call.read, *(edit.path for edit in call.edits)) if path]
    if call.command and (places or commands):
        from updater.checks.arguments import performs
        from updater.checks.shell import parse

        for command in parse(call.command, call.cwd):
            # Some agents read files only through the shell.
            words = (os.path.join(command.cwd, word) for word in command.words[1:_MOST_PATHS])
            paths += (path for path in words if "*" in os.path.basename(path) or os.path.isfile(path))
            paths += (os.path.join(command.cwd, path) for path, _ in command.outputs)
            if (folder := place.relative(command.cwd)) is not None:
                fired |= {each: folder for each in commands if performs(command.words, each.split())}
    globs = Globs(snapshot.globs)
    for path in filter(None, map(place.relative, paths)) if places else ():
        fired |= {glob: path for glob in places if globs.matches(glob, [path])}
    return fired


def _pack(ctx: Context, snapshot: Snapshot, fired: dict[str, str], session: Session) -> str:
    from updater.recall.hit import Hit
    from updater.recall.packing import Block
    from updater.recall.precedence import applying
    from updater.recall.scope import IN_VIEW, Scope
    from updater.recall.work import Work

    naming = f"""SELECT id FROM cards WHERE {IN_VIEW} AND status = 'live' AND paths || triggers != ''
                 AND instr(char(10) || paths || char(10) || triggers || char(10), ?3) ORDER BY said_at DESC LIMIT 100"""
    scope, block, root = Scope(ctx), Block(_TOKENS, session.room), snapshot.checkout.root
    for trigger, path in fired.items():
        cards = scope.cards(ctx.store.column(naming, ctx.workspace, root, f"\n{trigger}\n"))
        work = Work(root, os.path.join(root, path), None, snapshot.globs)
        for hit in map(Hit, applying(work, cards, scope.rivals(cards))):
            if not session.has(hit) and all(hit.checksum != other.checksum for other in block.cards):
                block.add_card(hit)
    return session.receive(block.cards, block.text())


def _remember(agent: str, event: Event, snapshot: Snapshot, state: SessionState, session: Session) -> None:
    from updater.workspace import journal

    session.spent = state.spent
    session.save_in(state)
    given = [[hit.id, hit.tokens] for hit in session.delivered]
    journal.add(
        snapshot.checkout.alias, {"agent": agent, "session": event.session, "event": event.kind, "prompt": given}
    )
