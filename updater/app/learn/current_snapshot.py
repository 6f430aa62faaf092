"""Getting a hook the snapshot of its checkout, with a worker's help if it is missing or out of date."""

import os
import time

from updater.agents.hook_protocol import Event
from updater.recall.snapshot import Snapshot
from updater.store import markers
from updater.store.home import checksum
from updater.workspace import freshness
from updater.workspace.checkout import root_of
from updater.workspace.sessions import SessionState

# Seconds to wait for the worker, which usually takes a few tenths. Without any snapshot a turn could not be counted.
_PATIENCE, _STOP_PATIENCE = 2.0, 6.0
# A session has a sync that failed tried again this often.
_RETRY_SECONDS = 300


def checked_again(snapshot: Snapshot, event: Event, state: SessionState) -> Snapshot | None:
    """For one that was read without asking whether it is current. It is itself, if so, and None if now excluded."""
    if not (snapshot.changes() or snapshot.look.changes()):
        return snapshot
    current = current_snapshot(event, state, snapshot.checkout.root)
    return None if current is None or current.excludes(event.cwd) else current


def current_snapshot(event: Event, state: SessionState, folder: str = "") -> Snapshot | None:
    """If the worker fails or is late, the old one serves as far as it can be trusted."""
    root, began = root_of(folder or event.cwd), time.monotonic()
    while changed := _changes(snapshot := Snapshot.read(root), event):
        from updater.agents import launch

        patience = _STOP_PATIENCE if snapshot is None and event.kind == "stop" else _PATIENCE
        asking = checksum(f"{root} {changed} {time.time() // _RETRY_SECONDS}")
        if asking == state.asked or time.monotonic() - began > patience:
            break
        if launch.start_sync(folder or event.cwd, root):  # another hook's may have begun before the change
            state.asked = asking
        if not markers.await_release(launch.sync_marker(root), patience):
            snapshot = Snapshot.read(root)
            break
    else:
        if state.asked and snapshot and not snapshot.look.changes():  # a stop alone does not show that all is well
            state.asked = ""
        return snapshot
    if snapshot is None or snapshot.setup_changes() or _is_of_a_deleted_folder(snapshot, event):
        return None
    snapshot.is_behind = bool(snapshot.look.changes())
    return snapshot


def _changes(snapshot: Snapshot | None, event: Event) -> str:
    if snapshot is None or _is_of_a_deleted_folder(snapshot, event):
        return "missing"
    delivers = event.kind not in ("stop", "end") and not snapshot.excludes(event.cwd)
    return snapshot.changes() + (snapshot.look.changes() if delivers else "")


def _is_of_a_deleted_folder(snapshot: Snapshot, event: Event) -> bool:
    """Asked only when a session starts in a plain folder that has changed since, as the answer is slow."""
    checkout = snapshot.checkout
    if event.kind != "start" or checkout.common_dir:
        return False
    changed = os.path.getctime(checkout.root) >= os.path.getmtime(freshness.snapshot_path(checkout.root))
    return changed and checkout.was_made_again()
