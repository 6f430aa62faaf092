"""The hosts behind ssh aliases. The files are read here, since `ssh -G` would run their `Match exec` commands."""

import glob
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from updater.store.home import read

_LINE = re.compile(r"^[ \t]*(\w+)[ \t=]+(.*)", re.M)
_WORD = re.compile(r'"([^"]*)"|#.*|(\S+)')
_MAX_DEPTH = 5  # of files that include each other


def ssh_config_path() -> str:
    return os.path.expanduser("~/.ssh/config")


def real_hosts(alias: str) -> list[str]:
    """Empty if it is no alias. There are several where a `Match` depends on more than the name."""
    hosts = []
    for host, is_certain in _host_names(ssh_config_path(), alias.lower(), True, _MAX_DEPTH):
        hosts.append(host.lower().replace("%h", alias.lower()))
        if is_certain:  # ssh takes the first
            break
    return hosts


def _host_names(path: str, alias: str, is_certain: bool, depth: int) -> Iterator[tuple[str, bool]]:
    applies, is_sure = True, is_certain
    for name, rest in _LINE.findall(os.fsdecode(read(path)) if depth and os.path.isfile(path) else ""):
        keyword, words = name.lower(), [quoted or bare for quoted, bare in _WORD.findall(rest) if quoted or bare]
        if keyword == "host":
            applies, is_sure = _matches(alias, words), is_certain
        elif keyword == "match":
            criteria = zip(map(str.lower, words), words[1:], strict=False)
            named = [_matches(alias, hosts.split(",")) for kind, hosts in criteria if kind in ("host", "originalhost")]
            applies, is_sure = all(named), is_certain and len(words) == 2 * len(named)
        elif applies and keyword == "hostname" and words:
            yield words[0], is_sure
        elif applies and keyword == "include":
            for word in words:
                pattern = os.path.expanduser(os.path.expandvars(word))
                folder = os.path.dirname(ssh_config_path())
                for included in sorted(glob.glob(pattern, root_dir=folder)):
                    yield from _host_names(os.path.join(folder, included), alias, is_sure, depth - 1)


def _matches(alias: str, patterns: list[str]) -> bool:
    found = [pattern for pattern in patterns if fnmatchcase(alias, pattern.lower().removeprefix("!"))]
    return bool(found) and not any(pattern.startswith("!") for pattern in found)
