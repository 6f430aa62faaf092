"""What follows a change to `exclude`: queued turns are withdrawn, and the user hears what each entry covers."""

import glob
import os
from collections.abc import Iterator, Sequence

from updater.cards import drafts
from updater.cards.operations import UPKEEP
from updater.store.home import is_within
from updater.transcripts import excluded
from updater.units import counted
from updater.workspace import former_remotes
from updater.workspace.context import Context
from updater.workspace.exclude_entry import as_folder
from updater.workspace.exclusion import Exclusion
from updater.workspace.locating import remember_worktrees, workspace_of
from updater.workspace.presence import existing_checkouts

_MOST_NAMED = 10


def take_effect(ctx: Context, before: Sequence[str]) -> list[str]:
    """Returns lines for the user. `before` has the entries as they were."""
    store, entries = ctx.store, ctx.settings.exclude
    for entry in entries:
        for folder in _folders(entry):
            workspace_of(store, folder)  # which enrols its repository
    withdrawn = 0
    for checkouts in existing_checkouts(store).values():
        for checkout in checkouts:  # once a worktree is deleted, nothing else says whose it was
            remember_worktrees(store, checkout)
        contexts = [Context(store, each.root, each) for each in checkouts]
        # Seen from an excluded clone, the turns of the other clones are excluded too.
        exclusion = Exclusion.of(contexts[0])
        for each in contexts:
            former_remotes.remember(each, exclusion)
        theirs = next((each for each in contexts if not exclusion.covers(each.cwd)), contexts[0])
        if count := excluded.withdraw(theirs):
            drafts.drop_passed_over(theirs, UPKEEP)
            withdrawn += count
    lines = [f"{entry} covers {_coverage(ctx, entry)}." for entry in entries]
    lines += [f"{entry} is no longer on the list." for entry in before if entry not in entries]
    return lines + [f"Took {counted(withdrawn, 'excerpt')} off the queue."] * bool(withdrawn)


def _folders(entry: str) -> list[str]:
    folder = as_folder(entry)
    found = {folder, *glob.glob(folder)} if os.path.isabs(folder) else set()
    return sorted(map(os.path.realpath, filter(os.path.isdir, found)))


def _coverage(ctx: Context, entry: str) -> str:
    found = list(dict.fromkeys(_covered(ctx, entry)))
    if not found:
        is_missing = os.path.isabs(as_folder(entry)) and not _folders(entry)
        return "no known workspace" + ", and no such folder exists" * is_missing
    more = f" and {len(found) - _MOST_NAMED:,} more" if len(found) > _MOST_NAMED else ""
    return ", ".join(found[:_MOST_NAMED]) + more


def _covered(ctx: Context, entry: str) -> Iterator[str]:
    exclusion, folders = Exclusion([entry], ctx.store), _folders(entry)
    select = "SELECT root, alias, git_dir FROM checkouts JOIN workspaces ON id = workspace ORDER BY root"
    for root, alias, git_dir in ctx.store.rows(select):
        if exclusion.covers(root):
            yield f"{root} ({alias})"
        elif git_dir and any(is_within(folder, root) for folder in folders):
            yield f"part of {root} ({alias})"
