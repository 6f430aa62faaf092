"""The user's files that can give a remote another name. Every command looks at them, so this imports little."""

import glob
import os
import re
from collections.abc import Iterator

from updater.store.home import read, stamp

# As ssh and git spell it.
_INCLUDE = re.compile(r"^[ \t]*(?:include|path)[ \t=]+(.*)", re.I | re.M)


def ssh_config_path() -> str:
    return os.path.expanduser("~/.ssh/config")


def naming_files() -> list[str]:
    """The user's own files in which remotes get other names."""
    return [ssh_config_path(), *map(os.path.expanduser, ("~/.gitconfig", "~/.config/git/config"))]


def naming_stamp() -> str:
    return repr({path: stamp(path) for file in naming_files() for path in (file, *_included(file))})


def _included(path: str) -> Iterator[str]:
    for value in _INCLUDE.findall(os.fsdecode(read(path)).replace("\0", "")) if os.path.isfile(path) else ():
        for word in value, *value.split():
            yield from sorted(glob.glob(os.path.join(os.path.dirname(path), os.path.expanduser(word.strip('"\r ')))))
