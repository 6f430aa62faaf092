"""Path globs. SQLite does the matching, since `fnmatch` would import `re`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.store.database import Store

WILDCARDS = "*?[{"
_MAX_ALTERNATIVES = 32


def has_wildcard(text: str) -> bool:
    return any(mark in text for mark in WILDCARDS)


def fixed_part(glob: str) -> str:
    """The folder or file that a path glob starts with; empty if it starts with a wildcard."""
    start = glob
    for mark in WILDCARDS:
        start = start.partition(mark)[0]
    return (start if start == glob else start.rpartition("/")[0]).strip("/")


def place_name(glob: str) -> str:
    """What to call the paths that a glob covers: its folder, unless the rest of it narrows that."""
    folder = fixed_part(glob)
    return folder if folder and not glob.lstrip("/")[len(folder) :].strip("/*") else glob


def matches(store: Store, glob: str, paths: list[str]) -> bool:
    """Whether a glob covers any of these paths, or a folder above one. Without a slash it applies at any depth."""
    if not paths:
        return False
    patterns = []
    for each in _alternatives(glob.lower().removeprefix("./").strip("/")):
        start = "/" if "/" in each else "*/"
        patterns += [f"{start}{form}/*" for form in {each, each.replace("**/", ""), each.removesuffix("/**")}]
    return any(store.value("SELECT ? GLOB ?", f"/{path.lower()}/", pattern) for path in paths for pattern in patterns)


def _alternatives(glob: str) -> list[str]:
    """`*.{js,ts}` as `*.js` and `*.ts`."""
    found = [""]
    while "}" in glob.partition("{")[2]:
        before, _, rest = glob.partition("{")
        choices, _, glob = rest.partition("}")
        found = [start + before + choice for start in found for choice in choices.split(",")][:_MAX_ALTERNATIVES]
    return [start + glob for start in found]
