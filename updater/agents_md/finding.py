"""Finding and reading the guides that hold a checkout's bullets, or are to hold them."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from updater.agents_md import file
from updater.agents_md.document import parse
from updater.agents_md.inventory import Inventory
from updater.agents_md.layout import Guide, Layout, folder_of
from updater.errors import LearnmdError
from updater.store.home import is_utf8, is_within, stamp
from updater.workspace.checkout import AGENTS_MD, GUIDE_NAMES

# A hook stats each of them on every prompt.
MAX_GUIDES = 200
_MAY_HAVE_SECTIONS = re.compile(rb"learned\s+(?:user\s+|workspace\s+)?(?:preferences|facts)", re.I)
_ONLY_IMPORTS = re.compile(r"@[./]*AGENTS\.md")
# One command looks at the guides several times.
_parse = lru_cache(maxsize=MAX_GUIDES)(parse)


def guide_names(
    root: str,
    chosen: str = "",
    wanted: Collection[str] = (),
    is_excluded: Callable[[str], bool] = lambda path: False,
) -> list[str]:
    """The top guide, then each that has learned sections or is in a `wanted` folder. `chosen` is the `file` setting."""
    usual = _top_guide(root)
    names = [chosen or usual or AGENTS_MD]
    if chosen and usual and _has_sections(root, usual):
        names.append(usual)
    nested: dict[str, list[str]] = {}
    for name in nested_names(root, wanted):
        if is_within(os.path.realpath(Path(root, name)), str(Path(root, folder_of(name)))):  # or it is another's
            nested.setdefault(folder_of(name), []).append(name)
    for folder, listed in sorted(nested.items(), key=lambda each: each[0] not in wanted):
        name = _first_of(root, listed) or listed[0]
        if (folder in wanted or _has_sections(root, name)) and not is_excluded(os.path.join(root, name)):
            names.append(name)
    return names[:MAX_GUIDES]


def read_layout(root: str, names: Sequence[str], holding: Collection[str] = ()) -> Layout:
    """Of the `guide_names`, and of the files that were `holding` bullets, which stay where they are."""
    return Layout(_read_each(root, dict.fromkeys([*names, *holding]), {names[0], *holding}))


def nested_names(root: str, folders: Iterable[str] = ()) -> list[str]:
    """The guides below the top that git has or would take, so none of a submodule. Outside git, those of `folders`."""
    inventory = Inventory(root)
    if inventory.in_git:
        globs = (f"*/{name}" for name in GUIDE_NAMES)
        names = inventory.ask("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *globs).split("\0")
    else:
        names = [f"{folder}/{name}" for folder in folders if folder for name in GUIDE_NAMES]
        names = [name for name in names if os.path.isfile(os.path.join(root, name))]
    found = {name for name in names if folder_of(name) and is_utf8(name)}
    return sorted(found, key=lambda name: (folder_of(name), GUIDE_NAMES.index(name[len(folder_of(name)) + 1 :])))


def read_guide(root: str, name: str, folder: str = "") -> Guide:
    path = file.target(root, name)
    seen, data = stamp(str(path)), file.read(path)
    return Guide(name, folder, path, seen, data, _parse(data or b"", name))


def _read_each(root: str, names: Iterable[str], required: Collection[str]) -> Iterator[Guide]:
    """Each file once, whatever links lead to it. A package's broken guide stops nothing, unless it had bullets."""
    seen = set[object]()
    for number, name in enumerate(names):
        try:
            guide = read_guide(root, name, folder_of(name) if number else "")
        except (LearnmdError, OSError):
            if name in required:
                raise
            continue
        identity = guide.path if guide.data is None else guide.path.stat()[1:3]
        if identity not in seen:
            seen.add(identity)
            yield guide


def _top_guide(root: str) -> str:
    """Empty if there is none. A CLAUDE.md that git ignores is one person's, and would never reach the team."""
    names = [name for name in GUIDE_NAMES if name == AGENTS_MD or _can_stand_in(root, name)]
    while (name := _first_of(root, names)) not in ("", AGENTS_MD):
        if _has_sections(root, name) or not Inventory(root).ask("check-ignore", "--", name):
            break
        names.remove(name)
    return name


def _first_of(root: str, names: list[str]) -> str:
    """Sections stay where they are. Of two files that have them, the second is usually a copy."""
    present = [name for name in names if os.path.lexists(path := Path(root, name)) and not file.is_link_as_text(path)]
    if len(present) > 1:
        present.sort(key=lambda name: not _has_sections(root, name))
    return next(iter(present), "")


def _has_sections(root: str, name: str) -> bool:
    with suppress(LearnmdError, OSError):
        data = file.read(file.target(root, name)) or b""
        return bool(_MAY_HAVE_SECTIONS.search(data) and _parse(data, name).outline)
    return False


def _can_stand_in(root: str, name: str) -> bool:
    """For a missing AGENTS.md. Not if it only leads there, lies outside the checkout, or is the user's for all work."""
    try:
        path = file.target(root, name)
        data = file.read(path)
    except (LearnmdError, OSError):
        return False
    is_global = posixpath.dirname(name) and str(path) == os.path.realpath(os.path.expanduser(f"~/{name}"))
    return not (data is None or is_global or _ONLY_IMPORTS.fullmatch(data.decode("utf-8-sig", "replace").strip()))
