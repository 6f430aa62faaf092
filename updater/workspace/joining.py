"""After an upgrade, or a change of the user's ssh or git settings, known workspaces may turn out to be one."""

from contextlib import suppress
from functools import lru_cache

from updater.errors import LearnmdError
from updater.store.database import Store
from updater.workspace import identity
from updater.workspace.checkout import is_top
from updater.workspace.remotes import recorded_names

_CLONES = "SELECT root, source, common_dir FROM checkouts WHERE source NOT IN (root, common_dir)"


@lru_cache(maxsize=1)
def follow_names(store: Store, stamp: str) -> None:
    """`stamp` is that of those settings. One try, so that a workspace cannot dissolve in the middle of a run."""
    if store.value("SELECT stamp FROM naming") == stamp:
        return
    clones = {(source, common_dir): root for root, source, common_dir in store.rows(_CLONES)}
    names = {root: _names(root, *clone) for clone, root in clones.items()}

    def join() -> None:
        with store.transaction():
            for root, own in names.items():
                if workspace := store.value("SELECT workspace FROM checkouts WHERE root = ?", root):
                    identity.join(store, workspace, own)
            store.run("UPDATE naming SET stamp = ?", stamp)  # a trigger moves the checkouts

    store.if_idle(join)


def _names(root: str, source: str, common_dir: str) -> list[str]:
    """The clone may be gone, or have another origin by now."""
    with suppress(LearnmdError):
        if is_top(root) and (names := identity.origin_names(root, common_dir))[:1] == [source]:
            return names
    return recorded_names(source)
