"""Whether a step of a session has to do with anything that `exclude` covers."""

import os
import re
from collections.abc import Iterator

from updater.store.home import is_within
from updater.workspace import former_remotes
from updater.workspace.context import Context
from updater.workspace.exclusion import Exclusion

_WORD = re.compile(r"""[^\s"'`;|&<>()\[\]=,@]+""")
# A path with spaces.
_QUOTED = re.compile(r"""'([^'\n]+)'|"([^"\n]+)"|(?<!\S)((?:\\ |\S)+)""")
# A line number or the end of a sentence. A drive's colon stays.
_AFTER_PATH = re.compile(r"(?<=..):.*|(?<=\w)[.!?]+$")
_CD = re.compile(r"""\b(?:cd|pushd) +("[^"]+"|'[^']+'|[^\s;|&)]+)""")
_LONGEST_PATH = 1024


class OffLimits:
    """It keeps its answers, so make one for each scan."""

    def __init__(self, ctx: Context) -> None:
        self._exclusion = Exclusion.of(ctx)
        self._until = former_remotes.excluded_until(ctx, self._exclusion)
        self.covers = self._exclusion.covers

    @classmethod
    def of(cls, ctx: Context) -> "OffLimits | None":
        """None while nothing is excluded."""
        return cls(ctx) if ctx.settings.exclude else None

    def covered_then(self, cwd: str, at: float) -> bool:
        """Whether the folder had an excluded remote at that time, which it has since lost."""
        clones = [clone for clone, until in self._until.items() if at < until]
        return any(is_within(place, clone) for clone in clones for place in self._exclusion.places(cwd))

    def is_named_in(self, text: str, cwd: str) -> bool:
        """Whether a command, an error or a message has an excluded path in it."""
        entered = cwd
        for folder in _CD.findall(text):
            entered = _path(entered, folder.strip("\"'"))
        paths = ((word, _path(folder, word)) for word in set(_words(text)) for folder in {cwd, entered})
        # Most bare words are no paths, and asking the disk is far quicker than matching them.
        return any(self.covers(path) for word, path in paths if "/" in word or "\\" in word or os.path.lexists(path))


def _words(text: str) -> Iterator[str]:
    spaced = (word.replace("\\ ", " ") for groups in _QUOTED.findall(text) for word in groups if " " in word)
    return (_AFTER_PATH.sub("", word) for word in (*_WORD.findall(text), *spaced) if len(word) <= _LONGEST_PATH)


def _path(folder: str, word: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(os.path.expandvars(word.replace("\0", "")))))
