"""A shared remote, with pull requests that somebody else reviews and merges."""

from tests.support.files import delete, edit
from tests.support.repo import Repo

REVIEWER = "reviewer@example.com"


class Forge:
    def __init__(self, repo):
        """Becomes the origin of `repo`, whose main it takes."""
        self.url = str(repo.root.parent / "origin.git")
        repo.git("clone", "-q", "--bare", ".", self.url)
        repo.git("remote", "add", "origin", self.url)
        repo.git("fetch", "-q")
        self.repo = self.clone(repo, "forge")
        self.repo.git("config", "user.email", REVIEWER)

    def clone(self, beside, name):
        beside.git("clone", "-q", self.url, str(beside.root.parent / name))
        return Repo(beside.root.parent / name)

    def review(self, branch, bullet=None, wording=None):
        """Delete or reword a bullet on the pushed branch."""
        self.repo.git("fetch", "-q")
        self.repo.git("switch", "-qC", branch, f"origin/{branch}")
        if bullet:
            edit(self.repo, bullet, wording) if wording else delete(self.repo, bullet)
            self.repo.commit("Review", email=REVIEWER)
            self.repo.git("push", "-q", "origin", branch)

    def merge(self, branch, how="squash", into="main"):
        self.repo.git("switch", "-q", into)
        self.repo.git("merge", "-q", "--no-commit", "--squash" if how == "squash" else "--no-ff", branch)
        self.repo.commit("Pull request", email=REVIEWER)
        self.repo.git("push", "-q", "origin", into)
