"""Keeping a session with its own checkout while it works in a submodule of that."""

import os

from updater.agents.hook_protocol import Event
from updater.app.learn.current_snapshot import current_snapshot
from updater.workspace.checkout import root_of
from updater.workspace.sessions import SessionState
from updater.workspace.submodules import superprojects


def in_superproject(event: Event, state: SessionState) -> Event | None:
    """The same event, in the folder that holds the submodule. None unless the session came from its superproject."""
    above = superprojects(event.cwd)
    for folder in filter(None, (state.root, state.home, event.project)) if above else ():
        if submodule := above.get(root_of(os.path.realpath(folder))):
            outer = Event(event.kind, event.session, event.cwd)
            # No follow-up, since the agent would run its commands in the submodule.
            vars(outer).update(vars(event), cwd=os.path.dirname(submodule), continues=False)
            return outer
    return None


def for_command(agent: str, event: Event) -> Event:
    """In an excluded submodule it stays where it is, and is refused there."""
    with SessionState(agent, event.session) as state:
        outer = in_superproject(event, state)
        return outer if outer and (own := current_snapshot(event, state)) and not own.excludes(event.cwd) else event
