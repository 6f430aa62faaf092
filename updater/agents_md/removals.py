"""The commits that took bullets out."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise

from updater.agents_md.baseline import Baseline
from updater.agents_md.layout import Guide
from updater.agents_md.matching import key
from updater.agents_md.rewording import pairs
from updater.agents_md.versions import BRANCH, REMOTE, TRUNK, Commit, Versions, is_reftable, own_email, position, reflog
from updater.workspace.checkout import Checkout
from updater.workspace.git import git

# How many changes to the file are searched on one branch.
_DEPTH = 40


@dataclass(frozen=True)
class Removal:
    at: float
    is_new: bool  # its branch has received it since the baseline
    binding: bool  # it is the user's own, or on the trunk
    is_review: bool  # it is on what was pushed of a branch with the bullet, or was pulled into one of the user's
    is_here: bool  # it is on the branch that is checked out
    wipe: bool


def find_removals(
    versions: Versions, old: Baseline, now: Baseline, lost: Mapping[str, float], branches: Sequence[str] = ()
) -> dict[str, list[Removal]]:
    """Of the `lost` wordings: here since each one's time, and on the trunk and `branches` since the baseline."""
    own, here, found = own_email(versions.root), BRANCH + now.branch, dict[str, list[Removal]]()
    on_trunk = now.branch in ("main", "master") or now.head == now.tips.get(TRUNK)

    def log(*commits: str) -> Iterator[Commit]:
        return versions.log("--first-parent", "-m", f"-n{_DEPTH}", *commits, "--", *versions.names)

    def search(name: str, commits: Iterable[Commit], is_new: bool = True) -> None:
        is_remote = name.startswith(REMOTE)
        for commit, removed in _last_removals(commits, lost.keys()):
            # Someone's rewording is judged once it is here, where the new bullet can take the old one's place.
            if is_remote or name == TRUNK:
                removed -= pairs({text: text for text in removed}, commit.added.values()).keys()
            binding = commit.email == own or name == TRUNK or (name == here and on_trunk)
            wipe = not commit.after.bullets and len(commit.before.bullets) > 1
            local = versions.at(now.tips[BRANCH + name.removeprefix(REMOTE)]).bullets if is_remote else ()
            for text in removed:
                is_review = text in local if is_remote else is_new and name in old.tips
                found.setdefault(text, []).append(Removal(commit.at, is_new, binding, is_review, name == here, wipe))

    if now.head:
        search(here, log(f"--since=@{int(min(lost.values())) - 1}", now.head), is_new=False)
    for name in (TRUNK, *branches) if old.head else ():
        if (tip := now.tips.get(name)) and tip != old.tips.get(name):
            search(name, log(tip, f"^{old.tips.get(name) or old.head}"))
    search("", _commits_made_here(versions, old.reflog, now.reflog))
    return found


def deleted_since(checkout: Checkout, guide: Guide, said: Mapping[str, float]) -> dict[str, float]:
    """Which of these wordings a person took out of the file after they were said, and when."""
    if not (guide.document.bullets and said and (now := position(checkout)).head):
        return {}
    versions = Versions(checkout, [guide.name])
    removals = find_removals(versions, Baseline(), now, said).items()
    deleted = {text: each.at for text, found in removals for each in found if each.binding and not each.wipe}
    uncommitted = versions.at(now.head).bullets.keys() - map(key, guide.document.bullets)
    deleted |= dict.fromkeys(uncommitted & said.keys(), os.path.getmtime(guide.path))
    return {text: at for text, at in deleted.items() if at > said[text]}


def _commits_made_here(versions: Versions, start: int, end: int) -> Iterator[Commit]:
    """Between two sizes of HEAD's log, newest first. An amend or a squash leaves no other trace of them."""
    if not 0 < start < end:
        return
    if is_reftable(versions.git_dir):
        text = git(versions.root, "log", "-g", f"-n{end - start + 1}", "--date=unix", "--format=%H %gd <%ge> %gs", "--")
        steps = pairwise(re.findall(r"^(\w+) \S+@\{(\d+)\} <(.*?)> ?(commit)?", text, re.M)[::-1])
        made = [(old[0], new, email, time) for old, (new, time, email, is_commit) in steps if is_commit]
    else:
        with open(reflog(versions.git_dir), "rb") as log:
            log.seek(start)
            made = re.findall(r"^(\w+) (\w+) .*?<(.*?)> (\d+) \S+\tcommit", os.fsdecode(log.read()), re.M)
    at = versions.at_each(commit for entry in made for commit in entry[:2])
    for before, after, email, time in reversed(made):
        yield Commit(after, float(time), email.lower(), at[before], at[after])


def _last_removals(commits: Iterable[Commit], lost: Set[str]) -> Iterator[tuple[Commit, set[str]]]:
    """The commits that took out one of these wordings, which no later commit put back."""
    lost = set(lost)
    for commit in (commit for commit in commits if commit.after.is_known):
        removed = (lost & commit.before.bullets.keys()) - commit.after.says
        lost -= removed | (commit.after.says - commit.before.says)
        if removed:
            yield commit, removed
