"""The real names of a repository's remotes: what they are called once `insteadOf` and ssh aliases are followed."""

import os
import re
from functools import lru_cache

from updater.errors import LearnmdError
from updater.workspace import jujutsu
from updater.workspace.git import git
from updater.workspace.naming import naming_stamp
from updater.workspace.origin import canonical_origin
from updater.workspace.ssh_config import is_main_door, real_hosts, server_of

_KEYS = r"^(remote\..*\.(push)?url|url\..*\.(push)?insteadof)$"
_USER_AND_PORT = re.compile(r"(?:[^/:]+://)?(?:([^/]*)@)?(?:\[[^\]]+\]|[^/:]*)(?::(\d+)(?=/))?")


def recorded_names(origin: str) -> list[str]:
    """`Remotes.same_as`, for an origin of which only `host/path` was kept."""
    try:
        return [origin] if os.path.isabs(origin) else _users_git(naming_stamp()).same_as(origin.replace("/", ":", 1))
    except LearnmdError:  # a plain folder needs no git
        return [origin]


@lru_cache(maxsize=1)
def _users_git(stamp: str) -> "Remotes":
    return Remotes(os.path.abspath(os.sep))


class Remotes:
    """As git is set up in a folder. Outside a repository there are none, but the user's rewrites still apply."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        repository = [f"--git-dir={store}"] if (store := jujutsu.git_store(folder)) else []
        listed = git(folder, *repository, "config", "-z", "--get-regexp", _KEYS)
        found = [each.partition("\n") for each in listed.split("\0")]
        self.origin = {key: url for key, _, url in found}.get("remote.origin.url", "")
        self._urls = [url for key, _, url in found if key.startswith("remote.") and url]
        self._rewrites = [(start, key[4:].rpartition(".")[0]) for key, _, start in found if key.startswith("url.")]
        self._for_fetching = {start: key[4:-10] for key, _, start in reversed(found) if key.endswith(".insteadof")}

    def names(self) -> list[str]:
        """Of every remote, for fetching and for pushing."""
        return list(dict.fromkeys(name for url in self._urls for name in self.names_of(url)))

    def same_as(self, url: str, base: str = "") -> list[str]:
        """The name of a URL as written, and then those that it surely stands for. `base` is that of a relative path.

        `names_of` errs the other way, since what is in doubt is excluded.
        """
        start = max(filter(url.startswith, self._for_fetching), key=len, default=None)
        urls = [url] if start is None else [url, self._for_fetching[start] + url.removeprefix(start)]
        names = [canonical_origin(each.encode(errors="replace").decode(), base) for each in urls]
        if not os.path.isabs(names[-1]):
            scheme, has_scheme, _ = urls[-1].partition("://")
            host, _, path = names[-1].partition("/")
            user, port = next(_USER_AND_PORT.finditer(urls[-1])).groups("")
            if not is_main_door(host, [user], [port]):
                return names[:1]
            if not has_scheme or "ssh" in scheme.lower():
                names.append(f"{server_of(host, user, port).encode(errors='replace').decode()}/{path}")
        return list(dict.fromkeys(names))

    def names_of(self, url: str) -> list[str]:
        """Each as `canonical_origin` spells it: the URL as written, and then what it stands for."""
        written = canonical_origin(url, self._folder)
        # A transcript keeps only `host/path` of what may have been `shorthand:path`.
        spellings = [url] if os.path.isabs(written) else [url, written.replace("/", ":", 1)]
        rewritten = [
            canonical_origin(base + each.removeprefix(start), self._folder)
            for each in spellings
            for start, base in self._rewrites
            if each.startswith(start)
        ]
        names = []
        for name in written, *rewritten:
            host, _, path = name.partition("/")
            names += [name, *(f"{real}/{path}" for real in ([] if os.path.isabs(name) else real_hosts(host)))]
        return list(dict.fromkeys(names))
