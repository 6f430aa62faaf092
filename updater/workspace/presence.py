"""Which folders and checkouts are still there."""

import os

from updater.errors import LearnmdError
from updater.store.database import Store
from updater.workspace.checkout import Checkout, root_of
from updater.workspace.locating import locate


def is_lost(folder: str) -> bool:
    """Whether a recorded folder is gone, and lay in no repository that is still there."""
    if not os.path.isabs(folder) or "\0" in folder or folder != os.path.normpath(folder) or os.path.exists(folder):
        return False
    real = os.path.realpath(folder)
    return root_of(real) == real


def is_stranded(store: Store, workspace: int) -> bool:
    """Whether a workspace was known only by a path, and no checkout is left. An unrecognised move does that."""
    rows = store.rows("SELECT root, source, common_dir FROM checkouts WHERE workspace = ?", workspace)
    return all(source in (root, common_dir) and not os.path.exists(root) for root, source, common_dir in rows)


def existing_checkouts(store: Store) -> dict[int, list[Checkout]]:
    """By workspace, each with its main working trees first."""
    checkouts = {}
    for root in filter(os.path.isdir, store.column("SELECT root FROM checkouts")):
        try:
            checkout = locate(store, root)
        except LearnmdError:  # as in `workspace_of`
            continue
        checkouts[checkout.root] = checkout
    found: dict[int, list[Checkout]] = {}
    for checkout in sorted(checkouts.values(), key=lambda each: (each.git_dir != each.common_dir, each.root)):
        found.setdefault(checkout.workspace, []).append(checkout)
    return found
