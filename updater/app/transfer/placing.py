"""Which workspace here each workspace of a dump is."""

import json
import os

from updater.app.transfer.dump import Dump, Workspace, first_commits
from updater.cards.operations import Actor, Change, apply
from updater.transcripts import links
from updater.workspace import identity
from updater.workspace.context import Context

# A condition on cards. It takes a JSON list of ids, from any machine.
_IDS = "(SELECT value FROM json_each(?1))"
_AMONG = f"(id IN {_IDS} OR id IN (SELECT card FROM other_ids WHERE other_ids.id IN {_IDS}))"


def is_path(source: str) -> bool:
    return source.startswith(("/", "\\")) or source[1:2] == ":"


def settle_in(ctx: Context, dump: Dump, workspace: Workspace, this_is: str, actor: Actor) -> int:
    """Returns the workspace's number here, and gives that its links and the cards that were waiting for it."""
    store = ctx.store
    named = identity.workspace_named(store, workspace.alias, workspace.source, workspace.aliases)
    ids = [each for entry in dump.entries if entry.card.workspace == workspace.id for each in entry.ids]
    place = ctx.workspace if workspace.alias == this_is else _place(ctx, workspace, named, ids)
    for link in workspace.links:
        links.restore(store, place, link)
    if place != named:
        waiting = store.column(f"SELECT id FROM cards WHERE {_AMONG} AND workspace = ?2", json.dumps(ids), named)
        apply(store, [Change(card, {"workspace": place}, "imported") for card in waiting], actor)
    return place


def _place(ctx: Context, workspace: Workspace, named: int, cards: list[str]) -> int:
    rows = ctx.store.rows("SELECT root, workspace, source FROM checkouts")
    # A repository with a remote of its own may be a fork, or made from the same template.
    local = [(root, other) for root, other, source in rows if is_path(source) and os.path.isdir(root)]
    related = {
        other for root, other in local if workspace.first_commits and first_commits(root) == workspace.first_commits
    }
    if len(related) != 1 and is_path(workspace.source) and all(other != named for _, other, _ in rows):
        # An earlier import, in either direction, was told where it is.
        holding = f"SELECT DISTINCT workspace FROM cards WHERE {_AMONG} AND scope = 'workspace'"
        related = set(ctx.store.column(holding, json.dumps(cards))) - {named}
    return int(related.pop()) if len(related) == 1 else named
