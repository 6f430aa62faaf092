"""Which names of an origin may make two workspaces one. A wrong join is for good, so in doubt there is none."""

from contextlib import suppress
from itertools import pairwise

from updater.errors import LearnmdError
from updater.store.database import Store
from updater.workspace import identity
from updater.workspace.checkout import is_top
from updater.workspace.config_file import load_settings
from updater.workspace.origin import alias_of

_CLONES = "SELECT * FROM checkouts WHERE source NOT IN (root, common_dir)"


def present_clones(store: Store) -> dict[str, list[str]]:
    """By root, the names of each origin that has several. What an alias meant to a deleted clone is not known."""
    roots = {(row["source"], row["common_dir"]): row["root"] for row in store.rows(_CLONES) if is_top(row["root"])}
    found = {}
    for (source, common_dir), root in roots.items():
        with suppress(LearnmdError):
            if (names := identity.origin_names(root, common_dir))[1:] and names[0] == source:
                found[root] = names
    return found


def steady_names(store: Store, names: list[str]) -> list[str]:
    """None past an alias that once led elsewhere."""
    moved = (
        at for at, (name, to) in enumerate(pairwise(names)) if identity.led_to(store, name) not in (None, alias_of(to))
    )
    return names[: next(moved, len(names)) + 1]


def names_to_enrol(store: Store, names: list[str]) -> list[str]:
    """While anything is excluded, the others are left to the next opening, which asks whether a clone is."""
    if names[1:] and load_settings().exclude:
        identity.note_naming(store, "")
        return names[:1]
    return steady_names(store, names)


def clones_called(store: Store, names: list[str]) -> list[str]:
    select = "SELECT root FROM checkouts WHERE workspace = ?"
    return [root for workspace in identity.known_as(store, names) for root in store.column(select, workspace)]


def joined_origins(store: Store, workspace: int) -> list[str]:
    """Those of its clones, if they differ and one of them was followed to another name."""
    origins = sorted({row["source"] for row in store.rows(f"{_CLONES} AND workspace = ?", workspace)})
    return origins if origins[1:] and any(identity.led_to(store, each) for each in origins) else []
