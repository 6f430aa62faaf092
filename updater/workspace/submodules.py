"""Which checkouts a submodule is part of. Hooks ask, so git is not run."""

import os

from updater.store.home import read
from updater.workspace.checkout import is_top, root_of


def superprojects(folder: str) -> dict[str, str]:
    """The root of each, nearest first, with that of its submodule which holds this real folder.

    A repository that merely lies in another's folder is not part of it: `.gitmodules` must name it.
    """
    found, inner = {}, root_of(folder)
    while is_top(inner) and (outer := root_of(os.path.dirname(inner))) != inner and inner in _declared(outer):
        found[outer], inner = inner, outer
    return found


def emptied_in(folder: str) -> str:
    """If this real folder is a submodule that is not checked out, as after `deinit`: the root of its superproject."""
    outer = root_of(folder)
    return outer if folder in _declared(outer) else ""


def _declared(root: str) -> list[str]:
    path, folders = os.path.join(root, ".gitmodules"), []
    for line in os.fsdecode(read(path)).split("\n") if is_top(root) and os.path.isfile(path) else ():
        name, _, value = line.partition("=")
        if name.strip().lower() == "path":
            is_quoted = value.lstrip().startswith('"')
            value = value.split('"')[1] if is_quoted else value.partition("#")[0].partition(";")[0].strip()
            folders.append(os.path.normpath(os.path.join(root, value)))
    return folders
