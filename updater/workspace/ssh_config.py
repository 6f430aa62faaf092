"""The hosts behind ssh aliases. The files are read here, since `ssh -G` would run their `Match exec` commands."""

import glob
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from updater.store.home import read
from updater.workspace.naming import ssh_config_path

_LINE = re.compile(r"^[ \t]*(\w+)[ \t=]+(.*)", re.M)
_WORD = re.compile(r'"([^"]*)"|#.*|(\S+)')
_LOOPBACK = re.compile(r"(?:.*\.)?localhost|127[\d.]+|0\.0\.0\.0|::1")
_DOMAIN = re.compile(r"[^:]+\.[a-z][^.:]*")
# Where these hosts take ssh on port 443.
_OTHER_DOORS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}
_MAX_DEPTH = 5  # of files that include each other


def real_hosts(alias: str) -> list[str]:
    """Empty if it is no alias. There are several where a `Match` depends on more than the name."""
    return _possible(alias, "hostname")


def server_of(alias: str, user: str = "", port: str = "") -> str:
    """The host that it surely stands for, else the alias. An address behind a tunnel or a jump host may be anyone's.

    `user` and `port` are those of the URL, which go before the settings.
    """
    host = next((host for host, is_certain in _values(alias, "hostname") if is_certain), alias)
    is_relayed = any(next(_values(alias, keyword), ("none",))[0] != "none" for keyword in ("proxyjump", "proxycommand"))
    if _LOOPBACK.fullmatch(host) or (is_relayed and not _DOMAIN.fullmatch(host)):
        return alias
    users, ports = [user] if user else _possible(alias, "user"), [port] if port else _possible(alias, "port")
    if not is_main_door(host, users, ports):
        return alias
    return f"[{host}]" if ":" in host and host != alias else _OTHER_DOORS.get(host, host)


def is_main_door(host: str, users: list[str], ports: list[str]) -> bool:
    """Under another account or port, the same path on a host may be another repository."""
    return set(users) <= {"", "git"} and set(ports) <= {"", "22", "443" if host in _OTHER_DOORS else ""}


def _possible(alias: str, keyword: str) -> list[str]:
    values = []
    for value, is_certain in _values(alias, keyword):
        values.append(value)
        if is_certain:  # ssh takes the first
            break
    return values


def _values(alias: str, keyword: str) -> Iterator[tuple[str, bool]]:
    """Each that is set for the alias, and whether it surely applies."""
    for value, is_certain in _read(ssh_config_path(), alias.lower(), keyword, True, _MAX_DEPTH):
        yield value.lower().replace("%h", alias.lower()), is_certain


def _read(path: str, alias: str, wanted: str, is_certain: bool, depth: int) -> Iterator[tuple[str, bool]]:
    applies, is_sure = True, is_certain
    text = os.fsdecode(read(path)) if depth and os.path.isfile(path) else ""
    for name, rest in _LINE.findall(text.removeprefix("\ufeff")):
        keyword, words = name.lower(), [quoted or bare for quoted, bare in _WORD.findall(rest) if quoted or bare]
        if keyword == "host":
            applies, is_sure = _matches(alias, words), is_certain
        elif keyword == "match":
            criteria = zip(map(str.lower, words), words[1:], strict=False)
            named = [_matches(alias, hosts.split(",")) for kind, hosts in criteria if kind in ("host", "originalhost")]
            applies, is_sure = all(named), is_certain and len(words) == 2 * len(named)
        elif applies and keyword == wanted and words:
            yield words[0], is_sure
        elif applies and keyword == "include":
            for word in words:
                pattern = os.path.expanduser(os.path.expandvars(word))
                folder = os.path.dirname(ssh_config_path())
                for included in sorted(glob.glob(pattern, root_dir=folder)):
                    yield from _read(os.path.join(folder, included), alias, wanted, is_sure, depth - 1)


def _matches(alias: str, patterns: list[str]) -> bool:
    found = [pattern for pattern in patterns if fnmatchcase(alias, pattern.lower().removeprefix("!"))]
    return bool(found) and not any(pattern.startswith("!") for pattern in found)
