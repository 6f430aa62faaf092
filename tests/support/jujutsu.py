"""The folders that Jujutsu 0.40 makes, laid out by hand."""

import os

from tests.support.repo import Repo


def checkout(root, origin=None, colocated=False):
    repo = Repo.create(root, origin)
    repo.write(".jj/repo/store/git_target", "../../../.git" if colocated else "git")
    repo.write(".jj/.gitignore", "/*\n")
    if not colocated:
        repo.git("config", "core.bare", "true")
        (root / ".git").rename(root / ".jj/repo/store/git")
    return repo


def workspace(repo, root, absolute=False):
    """As after `jj workspace add`. Older versions write an absolute path."""
    target = repo.root / ".jj/repo"
    Repo(root).write(".jj/repo", str(target) if absolute else os.path.relpath(target, root / ".jj"))
    return Repo(root)
