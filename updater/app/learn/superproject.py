"""Keeping the cards of a session's own checkout while it works in a submodule of that."""

import os

from updater.agents.hook_protocol import Event
from updater.workspace.checkout import root_of
from updater.workspace.sessions import SessionState
from updater.workspace.submodules import superprojects


def in_superproject(event: Event, state: SessionState) -> Event | None:
    """The same event, in the folder that holds the submodule. None unless the session came from its superproject."""
    above = superprojects(event.cwd)
    for folder in filter(None, (state.root, state.home, event.project)) if above else ():
        if submodule := above.get(root_of(os.path.realpath(folder))):
            outer = Event(event.kind, event.session, event.cwd)
            vars(outer).update(vars(event), cwd=os.path.dirname(submodule))
            return outer
    return None
