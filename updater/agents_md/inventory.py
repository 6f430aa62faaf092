"""Which files a checkout has and once had. Each question costs at most one git call a run."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from updater.errors import LearnmdError
from updater.workspace.git import git_bytes

# Bounds on the work in a huge repository, and in a folder that is no project at all.
_MAX_COMMITS = 2000
_MAX_BRANCHES = 20
_MAX_WALKED = 50_000
_MAX_RENAMES = 20
_UNCOMMITTED = ""


class Paths:
    """Files and their folders, found by any tail of their path."""

    def __init__(self, files: Iterable[str]) -> None:
        self.files = set(files)
        self.folders: set[str] = set()
        for path in self.files:
            while (path := path.rpartition("/")[0]) and path not in self.folders:
                self.folders.add(path)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in self.files | self.folders:
            self._by_name[path.rpartition("/")[2]].append(path)

    def ending(self, tail: str) -> list[str]:
        named = self._by_name.get(tail.rpartition("/")[2], ())
        return sorted(path for path in named if f"/{path}".endswith(f"/{tail}"))


class Inventory:
    def __init__(self, root: str) -> None:
        self.root = root
        self.in_git = os.path.exists(os.path.join(root, ".git"))
        self._answers: dict[tuple[str, ...], str] = {}
        self._trees: dict[str, Paths] = {}

    def ask(self, *arguments: str) -> str:
        """Git's answer, with globs allowed. A partial clone is kept from fetching what it lacks."""
        if self.in_git and arguments not in self._answers:
            output = git_bytes(self.root, "--no-literal-pathspecs", "-c", "protocol.allow=never", *arguments)
            self._answers[arguments] = os.fsdecode(output or b"")
        return self._answers.get(arguments, "")

    def _list(self, *arguments: str) -> list[str]:
        return self.ask(arguments[0], "-z", *arguments[1:]).split("\0")[:-1]

    @cached_property
    def present(self) -> Paths:
        if not self.in_git:
            return Paths(self._walk())
        if not self.ask("rev-parse", "--git-dir"):
            raise LearnmdError(f"git cannot read the files of {self.root}; run `git status` there to see why.")
        listed = self._list("ls-files", "--cached", "--others", "--exclude-standard")
        return Paths({path.rstrip("/") for path in listed} - set(self._list("ls-files", "--deleted")))

    def _walk(self) -> list[str]:
        found: list[str] = []
        for count, (folder, folders, files) in enumerate(os.walk(self.root)):
            folders[:] = [name for name in folders if name not in ("node_modules", ".venv", ".git", ".jj")]
            found += (os.path.relpath(os.path.join(folder, name), self.root).replace(os.sep, "/") for name in files)
            if count + len(found) > _MAX_WALKED:
                return []
        return found

    def changes(self, *options: str) -> Iterator[tuple[str, str]]:
        """The commit and path of each recent change that the options select, newest first."""
        oldest = f"HEAD~{_MAX_COMMITS}"
        commits = f"{oldest}..HEAD" if self.ask("rev-parse", "--verify", "-q", oldest) else "HEAD"
        commit = ""
        for entry in self._list("log", "--format=/%H", "--name-only", "--no-renames", commits, *options):
            if entry.startswith("/"):
                commit = entry[1:]
            else:
                yield commit, entry.removeprefix("\n")

    @cached_property
    def _deletions(self) -> dict[str, str]:
        """The commit that last deleted each file."""
        committed = {path: commit for commit, path in reversed(list(self.changes("--diff-filter=D")))}
        pending = self._list("diff-index", "--name-only", "--diff-filter=D", "HEAD")
        return committed | dict.fromkeys(pending, _UNCOMMITTED)

    @cached_property
    def deleted(self) -> Paths:
        return Paths(self._deletions)

    def ignored(self, path: str) -> bool:
        return bool(self.ask("check-ignore", "--no-index", "--", path, f"{path}/"))

    def renamed_to(self, path: str) -> str:
        """Where a deleted file is now, or where most of a folder's files went; empty if nowhere."""
        if path in self._deletions:
            return self._follow(path)
        inside = [file for file in reversed(self._deletions) if file.startswith(f"{path}/")][:_MAX_RENAMES]
        moves = [(self._follow(file), file.removeprefix(path)) for file in inside]
        homes = Counter(new.removesuffix(tail) for new, tail in moves if new.endswith(tail))
        return next((home for home, count in homes.most_common(1) if 2 * count > len(inside)), "")

    def _follow(self, path: str) -> str:
        for _ in range(_MAX_RENAMES):
            if path in self.present.files:
                return path
            if (commit := self._deletions.get(path)) is None:
                break
            command, revision = ("diff-index", "HEAD") if commit == _UNCOMMITTED else ("diff-tree", commit)
            fields = self._list(command, "-r", "-M", "--diff-filter=R", "--name-status", revision)
            if command == "diff-tree":
                fields = fields[1:]  # the commit's own id
            path = dict(zip(fields[1::3], fields[2::3], strict=True)).get(path, "")
        return ""

    def tree(self, branch: str) -> Paths:
        if branch not in self._trees:
            self._trees[branch] = Paths(self._list("ls-tree", "-r", "--name-only", branch))
        return self._trees[branch]

    @cached_property
    def other_branches(self) -> list[str]:
        """The most recently changed branches with work that this one lacks."""
        options = ("--no-merged=HEAD", "--sort=-committerdate", f"--count={_MAX_BRANCHES}", "--format=%(refname)")
        return self.ask("for-each-ref", *options, "refs/heads", "refs/remotes").split()

    @cached_property
    def trunk(self) -> list[str]:
        """The default branch, unless it is the one checked out or cannot be told."""
        remote = self.ask("symbolic-ref", "-q", "refs/remotes/origin/HEAD").strip()
        names = [remote.removeprefix("refs/remotes/origin/")] if remote else ["main", "master"]
        if self.ask("symbolic-ref", "-q", "HEAD").strip().removeprefix("refs/heads/") in names:
            return []
        candidates = [remote] if remote else [f"refs/heads/{name}" for name in names]
        return [branch for branch in candidates if self.ask("rev-parse", "--verify", "-q", branch)][:1]
