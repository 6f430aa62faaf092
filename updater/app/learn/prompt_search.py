"""Opening the store from a hook, to find cards that the snapshot does not hold."""

from __future__ import annotations

from updater.language.prompts import gate
from updater.recall.query import Query, clipped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from updater.agents.hook_protocol import Event
    from updater.recall.deliver import Session
    from updater.recall.snapshot import Snapshot
    from updater.store.database import Store
    from updater.workspace.context import Context

_PATIENCE = 1.0
# Closing a store would only add to the user's wait, and the process is about to end.
_left_open: list[Store] = []


def cards_for_prompt(agent: str, event: Event, snapshot: Snapshot, session: Session) -> str:
    if gate(clipped(event.prompt)):
        return ""
    from updater.recall.scope import Search
    from updater.recall.selection import for_prompt

    def search(ctx: Context) -> str:
        return for_prompt(Search(ctx, Query(event.prompt), globs=snapshot.globs), session)

    return from_store(agent, event.cwd, snapshot, search)


def from_store(agent: str, cwd: str, snapshot: Snapshot, find: Callable[[Context], str]) -> str:
    from updater.store.database import Store, is_damage
    from updater.workspace.context import Context

    try:
        _left_open.append(store := Store.open(_PATIENCE))
        return find(Context(store, cwd, snapshot.checkout, snapshot.settings))
    except Exception as error:  # the always-cards need no store, and must still arrive
        from updater.agents import launch
        from updater.store import log

        log.record_error(agent, log.describe(error))
        if is_damage(error):
            launch.start_recovery(cwd)
        return ""
