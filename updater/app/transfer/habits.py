"""What a history shows that the files do not: conventions, files that change together, and repeated fixes. Pure."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import PurePosixPath

from updater.app.transfer.commits import Commit, History
from updater.cards.model import Kind

# A convention is what this share of the latest commits or branches do, given enough of them to tell.
_USUAL = 0.8
_RECENT, _FEWEST_COMMITS, _FEWEST_BRANCHES = 200, 10, 4
# Files belong together if they changed together this often, and in this share of the commits of each.
_FEWEST_TOGETHER, _ALWAYS = 5, 0.85
_SWEEP = 20  # a commit of more files is a reformat or a move
_LARGEST_GROUP = 4
_MOST_OF_A_KIND = 5
_EXAMPLES = 3

_TYPED = r"(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(?:\([^)]+\))?!?: "
_TICKET = r"\b(?!(?:UTF|SHA|ISO|CVE|RFC|GPT)-)([A-Z][A-Z0-9]{1,9})-\d+"
_WRITTEN_BY_GIT = re.compile(r'Revert "|(?:fixup|squash|amend)! |Initial commit|v?\d+\.\d+', re.I)
_TRAILER = re.compile(r"^(?:[\w-]+-by|Change-Id):.*|^\(cherry picked .*|^\* .*", re.I | re.M)
_LONG_LIVED = re.compile(r"(?:HEAD|main|master|trunk|dev|develop|staging|production|gh-pages)$|revert-")
_RELEASE = re.compile(r"release|stable|support|maint|lts|v?\d+\.[\dx]")
_LOCK_FILE = re.compile(r"(?:[.-]lock(?:b|\.\w+)?|go\.sum|shrinkwrap\.json|\.resolved|\.snap)$")
_FIX = re.compile(r"\b(?:(?:hot|bug)?fix(?:e[sd])?|repair|work ?around)\b", re.I)
_SAYS_NOTHING = re.compile(r"\b(?:typos?|lint\w*|format\w*|review|comments|feedback|conflicts?|clippy|wip)\b", re.I)
_FEWEST_FIX_WORDS = 4


@dataclass(frozen=True)
class Habit:
    id: str  # the same from one run to the next, while the figures and examples change
    text: str
    kind: Kind
    figures: str
    examples: list[str]
    documented: str = ""  # a pattern that finds it in the repository's guides or file names, if it is there


def habits(history: History) -> list[Habit]:
    return [
        *_commit_conventions(history.commits),
        *_branch_conventions(history.branches),
        *list(_companions(history))[:_MOST_OF_A_KIND],
        *list(_repeated_fixes(history))[:_MOST_OF_A_KIND],
    ]


def _commit_conventions(commits: list[Commit]) -> Iterator[Habit]:
    recent = [commit for commit in commits if not _WRITTEN_BY_GIT.match(commit.subject)][:_RECENT]
    if len(recent) < _FEWEST_COMMITS:
        return
    subjects = [commit.subject for commit in recent]
    typed = [commit for commit in recent if re.match(_TYPED, commit.subject)]
    area = [
        commit for commit in recent if re.match(r"[\w./-]+: ", commit.subject) and not re.match(_TICKET, commit.subject)
    ]
    conventions = {
        "typed": (
            typed,
            "Write commit subjects as Conventional Commits, `type(scope): summary`, "
            f"with types such as {_commonest(_TYPED, subjects)}.",
            r"commitlint|commitizen|conventional.?commit",
        ),
        "area": (
            area if len(typed) < len(area) / 2 else [],
            f"Start a commit's subject with the area that it changes, such as {_commonest('^([^ ]+:) ', subjects)}.",
            "",
        ),
        "ticket": (
            [commit for commit in recent if re.search(_TICKET, commit.subject)],
            f"Put the ticket's id (project {_commonest(_TICKET, subjects)}) in each commit's subject.",
            r"commit[^\n]*(?:ticket|jira)|(?:ticket|jira)[^\n]*commit",
        ),
        "emoji": (
            [commit for commit in recent if re.match(r":\w+: |[☀-➿🌀-🫿]", commit.subject)],
            "Start a commit's subject with an emoji for the kind of change.",
            r"gitmoji",
        ),
        "signed": (
            [commit for commit in recent if "Signed-off-by:" in commit.body],
            "Sign off each commit with `git commit -s`.",
            r"signed-off-by|\bdco\b|commit -s",
        ),
        "body": (
            [commit for commit in recent if _TRAILER.sub("", commit.body).strip()],
            "Give each commit message a body below its subject line.",
            r"commit[^\n]*\bbody\b",
        ),
    }
    for name, (following, text, documented) in conventions.items():
        if len(following) >= _USUAL * len(recent):
            figures = f"{len(following)} of the last {len(recent)} commits"
            yield Habit(f"commits {name}", text, "preference", figures, _examples(following), documented)


def _branch_conventions(branches: list[str]) -> Iterator[Habit]:
    topics = [name for name in branches if not _LONG_LIVED.match(name) and not _RELEASE.match(name)]
    prefix = r"^([\w-]+/)"
    conventions = {
        prefix: f"Start a branch's name with a prefix such as {_commonest(prefix, topics)}.",
        _TICKET: f"Put the ticket's id (project {_commonest(_TICKET, topics)}) in a branch's name.",
    }
    for pattern, text in conventions.items():
        following = [name for name in topics if re.search(pattern, name)]
        if len(following) >= max(_FEWEST_BRANCHES, _USUAL * len(topics)):
            figures = f"{len(following)} of {len(topics)} branches"
            documented = r"branch[^\n]*\b(?:nam(?:e[sd]?|ing)|prefix)|\bname[^\n]*branch"
            yield Habit(f"branches {pattern}", text, "preference", figures, following[:_EXAMPLES], documented)


def _companions(history: History) -> Iterator[Habit]:
    commits = [commit for commit in history.commits if len(commit.files) <= _SWEEP]
    changed = [
        sorted(name for name in commit.files & history.files if not _LOCK_FILE.search(name)) for commit in commits
    ]
    alone = Counter(name for names in changed for name in names)
    together = Counter(pair for names in changed for pair in combinations(names, 2))
    tied = {
        pair for pair, n in together.items() if n >= max(_FEWEST_TOGETHER, _ALWAYS * max(map(alone.__getitem__, pair)))
    }
    taken: set[str] = set()
    for pair in sorted(tied, key=lambda pair: (-together[pair], pair)):
        if taken.intersection(pair):
            continue
        group = list(pair)
        for name in sorted({name for other in tied if pair[0] in other for name in other} - taken):
            if all((min(name, member), max(name, member)) in tied for member in group):
                group.append(name)
        taken.update(group)
        if len({_subject_of(name) for name in group}) > 1:
            group.sort()
            shared = [commit for commit in commits if commit.files.issuperset(group)]
            touching = sum(not commit.files.isdisjoint(group) for commit in commits)
            more = f" and {len(group) - _LARGEST_GROUP} more" if len(group) > _LARGEST_GROUP else ""
            text = f"These files change together: {_listed(group[:_LARGEST_GROUP])}{more}."
            figures = f"{len(shared)} of the {touching} commits that change one of them"
            yield Habit(f"together {' '.join(group)}", text, "fact", figures, _examples(shared))


def _subject_of(path: str) -> str:
    """Equal for a file and its test, header or style sheet, whose names already show the tie."""
    file = PurePosixPath(path)
    stem = re.sub(r"^test_|[_-]?(?:tests?|spec)$", "", file.name.lstrip(".").partition(".")[0].lower())
    # Namesakes such as two package.json files are no such pair.
    return path if file.suffix in (".json", ".toml", ".yaml", ".yml", ".xml") else stem


def _repeated_fixes(history: History) -> Iterator[Habit]:
    fixes: dict[str, list[Commit]] = defaultdict(list)
    for commit in history.all_commits:
        subject = commit.subject
        telling = len(subject.split()) >= _FEWEST_FIX_WORDS and not _SAYS_NOTHING.search(subject)
        if telling and _FIX.search(subject) and not _WRITTEN_BY_GIT.match(subject):
            fixes[subject.lower().rstrip(".")].append(commit)
    for subject, commits in sorted(fixes.items(), key=lambda item: -len(item[1])):
        branches = {commit.branch for commit in commits}
        files = sorted(history.files.intersection(*(commit.files for commit in commits)))
        # Two copies with one date are usually a branch from before its rebase.
        deliberate = any("cherry picked from" in commit.body or _RELEASE.match(commit.branch) for commit in commits)
        repeated = len(branches) > 2 or deliberate or len({commit.at for commit in commits}) > 1
        if files and len(branches) > 1 and repeated:
            text = f"A fix in {_listed(files[:2])} was needed on several branches: {commits[0].subject}"
            examples = [f"{commit.id} on {commit.branch}" for commit in commits[:_EXAMPLES]]
            yield Habit(f"fix {subject}", text, "fact", f"{len(commits)} commits on {len(branches)} branches", examples)


def _commonest(pattern: str, texts: list[str]) -> str:
    found = Counter(match[1] for text in texts if (match := re.search(pattern, text)))
    return _listed(sorted(found, key=lambda name: (-found[name], name))[:4])


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _examples(commits: list[Commit]) -> list[str]:
    return [f"{commit.id} {commit.subject[:100]}" for commit in commits[:_EXAMPLES]]
