"""The real names of a repository's remotes: what they are called once `insteadOf` and ssh aliases are followed."""

import os

from updater.workspace.git import git
from updater.workspace.origin import canonical_origin
from updater.workspace.ssh_config import real_hosts, ssh_config_path

_KEYS = r"^(remote\..*\.(push)?url|url\..*\.(push)?insteadof)$"


def naming_files() -> list[str]:
    """The user's own files in which remotes get other names."""
    return [ssh_config_path(), *map(os.path.expanduser, ("~/.gitconfig", "~/.config/git/config"))]


class Remotes:
    """As git is set up in a folder. Outside a repository there are none, but the user's rewrites still apply."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        found = [each.partition("\n") for each in git(folder, "config", "-z", "--get-regexp", _KEYS).split("\0")]
        self._urls = [url for key, _, url in found if key.startswith("remote.") and url]
        self._rewrites = [(start, key[4:].rpartition(".")[0]) for key, _, start in found if key.startswith("url.")]

    def names(self) -> list[str]:
        """Of every remote, for fetching and for pushing."""
        return list(dict.fromkeys(name for url in self._urls for name in self.names_of(url)))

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
