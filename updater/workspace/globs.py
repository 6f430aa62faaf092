"""Path globs: gitignore's rules, with `{a,b}`, in any letter case, and with a `*` that also matches `/`."""

from __future__ import annotations

from updater import internals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from re import Pattern

WILDCARDS = "*?[{"
_MAX_ALTERNATIVES = 32
# The time to match grows as a power of this, so a glob with more stars, or `**`, is taken literally.
_MAX_STARS = 5
_NOTHING = "(?!)"


class Globs:
    def __init__(self, precompiled: Callable[[], Mapping[str, str]] | None = None) -> None:
        """A hook cannot afford to compile, so it passes its snapshot's."""
        self._precompiled = precompiled
        self._patterns: dict[str, Pattern[str]] = {}

    def matches(self, glob: str, paths: list[str]) -> bool:
        """Whether a glob covers any of these files or folders, or a folder above one."""
        if not paths:
            return False
        if glob not in self._patterns:
            compiled = self._precompiled().get(glob) if self._precompiled else compile_glob(glob)
            if compiled is None:  # its card is newer than the snapshot
                return False
            self._patterns[glob] = internals.load_pattern(compiled)
        return any(self._patterns[glob].match(f"{path.lower()}/") for path in paths)


def compile_glob(glob: str, exactly: bool = False) -> str:
    """In a form that can be stored. `exactly` keeps a `*` within one folder, as gitignore does."""
    import warnings

    glob = glob.lower().strip()
    glob = glob[:-1] if glob.endswith("**/") else glob
    expressions: list[str] = []
    with warnings.catch_warnings(action="ignore"):  # of sets within sets
        for each in _alternatives(glob[1:] if glob.startswith("./") and "/" in glob[2:-1] else glob.removeprefix("./")):
            # Brackets may be part of a folder's name, as in `app/[id]`.
            spellings = dict.fromkeys([each, each.replace("[", r"\[").replace("]", r"\]")])
            expressions += (_expression(spelling, exactly) for spelling in spellings)
        return internals.compile_pattern("|".join(f"(?:{each})" for each in expressions))


def hints(glob: str) -> list[str]:
    """Every path that the glob covers holds one of these, in lower case. Looking for them is cheaper than matching."""
    import re

    pieces = (re.split(r"\[.*\]|[*?/\\]", each) for each in _alternatives(glob.lower().strip().removeprefix("./")))
    return list(dict.fromkeys(max(reversed(each), key=len) for each in pieces))


def has_wildcard(text: str) -> bool:
    return any(mark in text for mark in WILDCARDS)


def is_glob(trigger: str) -> bool:
    return has_wildcard(trigger) or "/" in trigger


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


def _expression(glob: str, exactly: bool) -> str:
    import re

    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern as GitIgnore

    glob = re.sub(r"\*{2,}(?=[^/*])|(?<=[^/*])\*{2,}", "*", glob)
    if len(re.findall(r"\*+", glob)) > _MAX_STARS:
        glob = glob.replace("*", r"\*")
    try:
        expression = GitIgnore.pattern_to_regex(f"\\{glob}" if glob.startswith(("!", "#")) else glob)[0] or _NOTHING
        re.compile(expression)
    except (ValueError, re.error):
        return _NOTHING
    # After "any character but", a star that crossed folders would let the excluded names back in.
    if exactly or "[!" in glob or "[^" in glob:
        return str(expression)
    return str(expression).replace("[^/]*", ".*").replace("[^/]+", ".+")


def _alternatives(glob: str) -> list[str]:
    """`*.{js,ts}` as `*.js` and `*.ts`."""
    found = [""]
    while "}" in glob.partition("{")[2]:
        before, _, rest = glob.partition("{")
        choices, _, glob = rest.partition("}")
        found = [start + before + choice for start in found for choice in choices.split(",")][:_MAX_ALTERNATIVES]
    return [start + glob for start in found]
