"""Jujutsu checkouts that have no `.git`. Their repository's HEAD and index say nothing about their files."""

import os

from updater.store.home import read


def git_store(root: str) -> str:
    """The git repository behind such a checkout, which all its workspaces share. Empty for any other folder."""
    repository = os.path.join(root, ".jj", "repo")
    if not os.path.exists(repository) or any(os.path.isfile(os.path.join(root, n)) for n in (".git", ".git/HEAD")):
        return ""
    if os.path.isfile(repository):  # made by `jj workspace add`
        repository = os.path.join(root, ".jj", _path_in(repository))
    store = os.path.join(repository, "store")
    return os.path.realpath(os.path.join(store, _path_in(os.path.join(store, "git_target"))))


def _path_in(file: str) -> str:
    return os.fsdecode(read(file) if os.path.isfile(file) else b"").partition("\0")[0].strip("\ufeff\r\n")
