"""`link` and `unlink`: the user's word on whose a folder's sessions are."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from updater.app.learn import scan
from updater.app.learn.unproven import unproven
from updater.errors import LearnmdError
from updater.store import locks
from updater.store.home import is_utf8, is_within
from updater.transcripts import claims, earlier, links
from updater.transcripts.index import Entry
from updater.transcripts.links import Link
from updater.transcripts.membership import Membership, split_line
from updater.workspace.checkout import root_of
from updater.workspace.context import Context
from updater.workspace.exclusion import Exclusion
from updater.workspace.locating import checkout_named, known_checkout, workspace_of


@dataclass(frozen=True)
class Linked:
    path: str
    belongs: bool
    sessions: int  # under the path, that are the workspace's now, or were until now
    withdrawn: int  # excerpts taken off the queue
    taken_from: str  # the id of the workspace to which the path was linked


def set_link(ctx: Context, path: str, belongs: bool, announce: Callable[[str], None] | None) -> Linked:
    ctx.settings.require_valid()
    link = Link(os.path.realpath(os.path.expanduser(path)), belongs)
    _check(ctx, path, link)
    with locks.learner_lock(ctx.workspace, announce):
        before = scan.discover(ctx, Membership(ctx), [])
        other = links.owners(ctx.store, ctx.workspace).get(link.path) if belongs else None
        taken_from = ctx.store.value("SELECT alias FROM workspaces WHERE id = ? AND id != ?", other, ctx.workspace)
        under = [entry for entry in before if _worked_under(entry, link.path)]
        with ctx.store.transaction():
            links.put(ctx.store, ctx.workspace, link)
            withdrawn = 0 if belongs else scan.withdraw(ctx, Membership(ctx), under)
        after = [entry for entry in scan.discover(ctx, Membership(ctx), []) if _worked_under(entry, link.path)]
        if taken_from and (checkout := checkout_named(ctx.store, taken_from)):
            theirs = Context(ctx.store, checkout.root, checkout)
            scan.withdraw(theirs, Membership(theirs), after)
    return Linked(link.path, belongs, len(after if belongs else under), withdrawn, taken_from or "")


def drop_link(ctx: Context, path: str) -> None:
    """Leave it to the evidence again whose these sessions are."""
    ctx.settings.require_valid()
    with locks.learner_lock(ctx.workspace, None):
        under = [entry for entry in scan.discover(ctx, Membership(ctx), []) if _worked_under(entry, path)]
        links.remove(ctx.store, ctx.workspace, path)
        scan.discover(ctx, Membership(ctx), [])
        scan.withdraw(ctx, Membership(ctx), under)


def overview(ctx: Context, announce: Callable[[str], None]) -> dict[str, list[dict[str, Any]]]:
    """The user's `links`, the lost folders that are `claimed` or `unproven`, and those with `earlier` sessions."""
    ctx.settings.require_valid()
    warnings: list[str] = []
    with locks.learner_lock(ctx.workspace, announce):
        scan.discover(ctx, Membership(ctx), warnings)
    for warning in warnings:
        announce(warning)
    return as_last_seen(ctx)


def as_last_seen(ctx: Context) -> dict[str, list[dict[str, Any]]]:
    """The overview as of the last scan."""
    return {
        "links": [link._asdict() for link in links.of(ctx.store, ctx.workspace)],
        "claimed": [folder._asdict() for folder in claims.folders(ctx.store, ctx.workspace, proven=True)],
        "unproven": [folder._asdict() for folder in unproven(ctx)],
        "earlier": [folder._asdict() for folder in earlier.folders(ctx.store, ctx.workspace)],
    }


def _check(ctx: Context, given: str, link: Link) -> None:
    path = link.path
    if not given.strip() or not is_utf8(path) or (os.path.exists(path) and not os.path.isdir(path)):
        raise LearnmdError(f"{given!r} is not a folder; name the one in which the sessions ran.")
    if links.is_too_wide(link):
        raise LearnmdError(f"{path} holds every project's sessions; name the folder in which this one's ran.")
    if not link.belongs:
        if path == ctx.checkout.root:
            raise LearnmdError(f"{path} is this checkout; to learn nothing from it, add it to the `exclude` setting.")
        return
    if Exclusion.of(ctx).covers(path):
        raise LearnmdError(f"{path} is excluded, so it is never read; take it out of the `exclude` setting first.")
    if os.path.isdir(path) and workspace_of(ctx.store, path) not in (None, ctx.workspace):
        other = known_checkout(ctx.store, root_of(path))
        if other and other.common_dir:
            raise LearnmdError(
                f"{path} is in a checkout of another workspace ({other.alias}); "
                "to learn here from one of its sessions, run `learnmd learn TRANSCRIPT`."
            )


def _worked_under(entry: Entry, path: str) -> bool:
    cwds = (split_line(line)[0] for line in entry.folders.split("\n"))
    return any(os.path.isabs(cwd) and "\0" not in cwd and is_within(os.path.realpath(cwd), path) for cwd in cwds)
