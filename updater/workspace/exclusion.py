"""What the `exclude` setting covers. Letter case is ignored, and whatever is in doubt is covered."""

import fnmatch
import glob
import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from updater.store.database import Store
from updater.store.home import folders_up, is_within
from updater.workspace import jujutsu
from updater.workspace.checkout import main_checkout, root_of
from updater.workspace.context import Context
from updater.workspace.exclude_entry import as_folder, as_url, folder_spellings
from updater.workspace.git import git
from updater.workspace.locating import former_roots, known_checkout
from updater.workspace.remotes import Remotes
from updater.workspace.settings import comparable
from updater.workspace.submodules import emptied_in

# Where a host's addresses for ssh and for https differ: GitHub's and GitLab's port 443, Azure DevOps, Bitbucket Server.
_BY_PROTOCOL = re.compile(r"^(?:www|ssh|altssh)\.(?=[^/]*\.)|/(?:v3|_git|scm)(?=/)|\.git(?=/|$)")
# The pages of an owner have a word before its name, on GitHub and GitLab.
_OWNERS_PAGE = re.compile(r"^([^/]+)/(?:orgs|groups)(/[^/]+).*")


class _Repository(NamedTuple):
    main: str = ""  # the checkout that a worktree belongs to
    remotes: tuple[str, ...] = ()
    is_unreadable: bool = False


class Exclusion:
    """It keeps its answers, so make one for each use. Only the store knows what a deleted checkout was."""

    def __init__(self, entries: Iterable[str], store: Store | None = None) -> None:
        self.entries, self._store = tuple(entries), store
        self._repositories: dict[str, _Repository | None] = {}
        self._verdicts: dict[tuple[str, str], bool] = {}

    @classmethod
    def of(cls, ctx: Context) -> "Exclusion":
        return cls(ctx.settings.exclude, ctx.store)

    def covers(self, path: str, origin: str = "") -> bool:
        """Whether a file or folder must not be read. It may be gone; `origin` is a remote recorded beside it."""
        if not self.entries or "\0" in path + origin:
            return False
        if (path, origin) not in self._verdicts:
            self._verdicts[path, origin] = False  # two clones may be each other's remotes
            by_origin = bool(origin) and any(map(self.covers_remote, self._users_git.names_of(origin)))
            self._verdicts[path, origin] = by_origin or self._covers_path(path)
        return self._verdicts[path, origin]

    def covered_remotes(self, path: str) -> list[str]:
        """Of the repositories that hold a path."""
        return [name for _, repository in self._around(path) for name in repository.remotes if self.covers_remote(name)]

    def places(self, path: str) -> Iterator[str]:
        """Each name of a place, and what it was called before its checkout was moved."""
        for place in self._spellings(path):
            yield place
            yield from (old + place[len(root) :] for root, old in self._former_roots if is_within(place, root))

    def _spellings(self, path: str) -> Iterator[str]:
        """The path, its real one, and the same place in the main checkout of each worktree that it is in."""
        yield path
        for top, repository in self._around(path):
            if repository.main:
                yield repository.main + os.path.realpath(path).removeprefix(top)
        if os.path.isabs(path):
            yield os.path.realpath(path)

    @cached_property
    def folder_pattern(self) -> str:
        """A regular expression for the `comparable` form of the paths that are covered by their place."""
        folders = filter(None, map(as_folder, self.entries))
        return _pattern(spelling for folder in folders for spelling in folder_spellings(folder))

    @cached_property
    def _remote_names(self) -> list[str]:
        urls = filter(None, map(as_url, self.entries))
        names = [_plain(name) for url in urls for name in self._users_git.names_of(url)]
        return [*names, *(_OWNERS_PAGE.sub(r"\1\2", name) for name in names)]

    @cached_property
    def _former_roots(self) -> list[tuple[str, str]]:
        return former_roots(self._store) if self._store else []

    @cached_property
    def _users_git(self) -> Remotes:
        return Remotes(os.path.abspath(os.sep))

    def _covers_path(self, path: str) -> bool:
        if any(re.match(self.folder_pattern, comparable(place)) for place in self.places(path)):
            return True
        nearest = next((repository for _, repository in self._around(path)), None)
        if nearest and nearest.is_unreadable and self._remote_names:
            return True
        return bool(self.covered_remotes(path))

    def covers_remote(self, name: str) -> bool:
        if os.path.isabs(name) and self.covers(name):  # a clone of a folder holds what that does
            return True
        names = self._remote_names
        host, _, path = _plain(name).partition("/")
        if _matches(names, f"{host}/{path}"):
            return True
        # An alias that is defined where we do not look may stand for any host.
        if host and "." not in host and len(self._users_git.names_of(f"{host}:{path}")) == 1:
            return _matches([rest for each in names if (rest := each.partition("/")[2])], path)
        return False

    def _around(self, path: str) -> Iterator[tuple[str, _Repository]]:
        """The repositories that hold a path, nearest first. One of dotfiles does not hold the projects below it."""
        home, is_nested = os.path.realpath(os.path.expanduser("~")), False
        for folder in folders_up(os.path.realpath(path)) if os.path.isabs(path) else ():
            if folder not in self._repositories:
                self._repositories[folder] = self._repository_at(folder)
            if (repository := self._repositories[folder]) and not (is_nested and folder == home):
                is_nested = True
                yield folder, repository

    def _repository_at(self, top: str) -> _Repository | None:
        if store := jujutsu.git_store(top):
            return _Repository(main_checkout(store), tuple(Remotes(top).names()), not os.path.isdir(store))
        if os.path.exists(os.path.join(top, ".git")) and root_of(top) == top:
            if common_dir := git(top, "rev-parse", "--git-common-dir"):
                main = main_checkout(os.path.realpath(os.path.join(top, common_dir)))
                return _Repository(main, tuple(Remotes(top).names()))
            return _Repository(is_unreadable=True)
        outer = emptied_in(top)
        gone = known_checkout(self._store, top) if self._store and (outer or not os.path.exists(top)) else None
        if not (gone and gone.common_dir):
            return _Repository(remotes=tuple(_submodule_remotes(outer, top))) if outer else None
        main = main_checkout(gone.common_dir)
        source = gone.source if os.path.isabs(gone.source) else f"ssh://{gone.source}"
        return _Repository(main, (main, *self._users_git.names_of(source)))


def _submodule_remotes(outer: str, folder: str) -> Iterator[str]:
    """Of one that is not checked out: as it is declared, and as in the repository that git keeps of it."""
    listed = git(outer, "config", "-z", "--file", ".gitmodules", "--list")
    declared = dict(each.partition("\n")[::2] for each in listed.split("\0"))
    for key, path in declared.items():
        if key.endswith(".path") and os.path.normpath(os.path.join(outer, path)) == folder:
            name = key.removeprefix("submodule.").removesuffix(".path")
            yield from Remotes(outer).names_of(declared.get(f"submodule.{name}.url", ""))
            yield from Remotes(os.path.join(outer, git(outer, "rev-parse", "--git-path", f"modules/{name}"))).names()


def _plain(remote: str) -> str:
    return _BY_PROTOCOL.sub("", remote.lower())


def _matches(entries: list[str], remote: str) -> bool:
    return bool(re.match(_pattern(entries), comparable(remote))) or any(_is_page_of(each, remote) for each in entries)


def _is_page_of(entry: str, remote: str) -> bool:
    """Whether the entry lies below the remote, as a browser's address may. It must spell out the repository's name."""
    patterns, parts = entry.split("/"), remote.split("/")
    return patterns[len(parts) - 1 : len(parts)] == parts[-1:] and all(map(fnmatch.fnmatchcase, parts, patterns))


def _pattern(globs: Iterable[str]) -> str:
    """For all that they name and all below it. Brackets may be part of a name, and `**` may be no folder at all."""
    written = set(map(comparable, globs))
    forms = {form for each in written for form in (each, glob.escape(each), each.replace("/**/", "/"))}
    forms |= {each.removesuffix("*/") for each in written if each.endswith("/*/")}
    return "|".join(fnmatch.translate(f"{form}*") for form in sorted(forms)) or "(?!)"
