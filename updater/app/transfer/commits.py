"""The recent history of a repository, read with a few calls to git."""

import re
from dataclasses import dataclass

from updater.errors import LearnmdError
from updater.workspace.git import git, git_bytes
from updater.workspace.git_version import require_git

# Conventions are those of recent work, and this keeps a long history as quick as a short one.
MAX_COMMITS = 2_000
_LOG = "log", "--encoding=UTF-8"
_BRANCHES = "refs/heads", "refs/remotes"
_FORMAT = "--format=%x01%h%x02%S%x02%at%x02%an <%ae>%x02%s%x02%b%x02"
_ROBOT = re.compile(r"\[bot\]|dependabot|renovate|github-actions|semantic-release|weblate", re.I)
_MERGED_BRANCH = re.compile(r"Merge (?:pull request #\d+ from [^/\s]+/(\S+)|branch '([^']+)'(?! of ))")
_REF_PREFIX = re.compile(r"^refs/(?:heads|remotes/[^/]+)/")


@dataclass(frozen=True)
class Commit:
    id: str
    branch: str  # one from which it is reached
    at: float
    subject: str
    body: str
    files: frozenset[str]


@dataclass(frozen=True)
class History:
    commits: list[Commit]  # of HEAD, newest first; no merges and none by robots
    all_commits: list[Commit]  # the same, of every branch
    branches: list[str]  # present and merged ones
    files: frozenset[str]  # at HEAD


def read_history(root: str) -> History:
    def ask(*arguments: str) -> str:
        if (data := git_bytes(root, *arguments)) is None:
            raise LearnmdError(f"git cannot read the history of {root}; run `git log` there to see why.")
        return data.decode(errors="replace")

    require_git()
    refs = ask("for-each-ref", "--sort=-committerdate", "--count=200", "--format=%(refname)", *_BRANCHES)
    if not git(root, "rev-parse", "-q", "--verify", "HEAD"):
        return History([], [], [], frozenset())
    log = *_LOG, f"-{MAX_COMMITS}", "--no-merges", "--source", "--name-only", "--no-renames", "-z", _FORMAT
    merges = ask(*_LOG, "-200", "--merges", "--format=%s", "HEAD", "--")
    names = [_REF_PREFIX.sub("", ref) for ref in refs.split()]
    names += [first or second for first, second in _MERGED_BRANCH.findall(merges)]
    return History(
        _commits(ask(*log, "HEAD", "--")),
        _commits(ask(*log, "--branches", "--remotes", "--")),
        [name for name in dict.fromkeys(names) if not _ROBOT.search(name)],
        frozenset(ask("ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")),
    )


def _commits(log: str) -> list[Commit]:
    commits = []
    for record in log.split("\x01")[1:]:
        fields = record.split("\x02")
        if len(fields) == 7 and fields[2].isdigit() and not _ROBOT.search(fields[3]):
            name, ref, at, _, subject, body, files = fields
            changed = frozenset(filter(None, files.lstrip("\0\n").split("\0")))
            commits.append(Commit(name, _REF_PREFIX.sub("", ref), float(at), subject, body.strip(), changed))
    return commits
