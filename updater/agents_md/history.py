"""What happened in git to the bullets that the file lacks: each place that can hold one, then and now."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field

from updater.agents_md.baseline import Baseline
from updater.agents_md.document import Bullet, Document
from updater.agents_md.landing import landed_without
from updater.agents_md.matching import key
from updater.agents_md.rewording import pairs
from updater.agents_md.versions import (
    BRANCH,
    REMOTE,
    STASH,
    TRUNK,
    Version,
    Versions,
    own_email,
    position,
    reflog,
    stashes,
)
from updater.workspace.checkout import Checkout
from updater.workspace.git import git

# How many changes to the file are searched on one branch, and on how many branches.
_DEPTH, _BRANCHES = 40, 20


@dataclass(frozen=True)
class Removal:
    """The commit that took a bullet out."""

    at: float
    is_new: bool  # its branch has received it since the baseline
    binding: bool  # it is the user's own, or on the trunk
    is_here: bool  # it is on the branch that is checked out
    wipe: bool


@dataclass(frozen=True)
class History:
    """Keys and members are the fingerprints of bullets."""

    modified_at: float = 0
    line_dates: Mapping[int, float] = field(default_factory=dict)  # committed lines only
    committed: Set[str] = frozenset()
    committed_before: Set[str] = frozenset()  # at the baseline's HEAD
    on_trunk: Set[str] = frozenset()
    kept: Set[str] = frozenset()  # by any local branch or stash
    gained: Mapping[str, Bullet] = field(default_factory=dict)  # by one of those, since the baseline
    stashed: Set[str] = frozenset()  # gained by a stash
    dropped: Set[str] = frozenset()  # by a local branch that is still there
    abandoned: Set[str] = frozenset()  # with a branch, stash or checkout that is gone
    removals: Mapping[str, list[Removal]] = field(default_factory=dict)
    landed: Mapping[str, float] = field(default_factory=dict)  # when its branch reached the trunk without it


@dataclass(frozen=True)
class _Step:
    at: float
    email: str
    before: Version
    after: Version


class Inquiry:
    def __init__(self, checkout: Checkout, path: str, old: Baseline, now: Baseline) -> None:
        self.checkout, self.path, self.old, self.now = checkout, path, old, now
        self.versions = Versions(checkout, path)

    def history(self, lost: Set[str], written: Mapping[str, float], gone_heads: list[str], dated: bool) -> History:
        """`lost` are the wordings to look for, `written` has when each of ours was, and `dated` asks for line dates."""
        old, now = self.old, self.now
        modified_at = os.path.getmtime(self.path) if os.path.exists(self.path) else 0
        if not now.head:
            return History(modified_at)
        committed = self.versions.at(now.head).bullets.keys()
        dates = self._line_dates() if dated and committed else {}
        if not lost:
            return History(modified_at, dates, committed)
        at = self.versions.at_each([old.head, "", *gone_heads, *old.tips.values(), *now.tips.values()])
        then, held = self._holdings(old, at), self._holdings(now, at)
        gains = {name: {k: held[name][k] for k in held[name].keys() - then.get(name, ())} for name in held}
        trunk = now.tips.get(TRUNK, "")
        wanting = lost - at[trunk].says if trunk and self.versions.is_readable(trunk) else set()
        branches = [tip for name, tip in (old.tips | now.tips).items() if name.startswith(BRANCH)]
        holders = [tip for tip in (*gone_heads, *branches) if at[tip].bullets.keys() & wanting]
        moved = [name for name in then.keys() & held if old.tips[name] != now.tips[name]]
        return History(
            modified_at=modified_at,
            line_dates=dates,
            committed=committed,
            committed_before=at[old.head].bullets.keys(),
            on_trunk=at[trunk].says,
            kept=set(at[trunk].says).union(*held.values()),
            gained={text: bullet for each in gains.values() for text, bullet in each.items()},
            stashed={text for name in gains if name.startswith(STASH) for text in gains[name]},
            dropped={text for name in moved for text in then[name].keys() - at[now.tips[name]].says},
            abandoned={text for name in then.keys() - held for text in then[name]}.union(
                *(at[head].bullets for head in gone_heads)
            ),
            removals=self._removals({text: written[text] for text in lost}),
            landed=landed_without(self.versions, wanting, written, holders[:_BRANCHES], trunk),
        )

    def deleted_since(self, document: Document, said: Mapping[str, float]) -> dict[str, float]:
        """Which of these wordings a person took out of the file after they were said, and when."""
        removals = self._removals(said).items()
        deleted = {text: each.at for text, found in removals for each in found if each.binding and not each.wipe}
        uncommitted = self.versions.at("HEAD").bullets.keys() - map(key, document.bullets)
        deleted |= dict.fromkeys(uncommitted & said.keys(), os.path.getmtime(self.path))
        return {text: at for text, at in deleted.items() if at > said[text]}

    def _holdings(self, baseline: Baseline, at: Mapping[str, Version]) -> dict[str, Mapping[str, Bullet]]:
        """The bullets of each local branch, and those that each stash would add to one."""
        held = {name: at[tip].bullets for name, tip in baseline.tips.items() if name.startswith(BRANCH)}
        stashed = stashes(baseline)
        # A stash's first parent is what it was made on, and its third has the untracked files.
        parents = self.versions.at_each(f"{tip}^{n}" for tip in stashed.values() for n in (1, 3)) if stashed else {}
        for name, tip in stashed.items():
            bullets = {**at[tip].bullets, **parents[f"{tip}^3"].bullets}
            held[name] = {text: bullets[text] for text in bullets.keys() - parents[f"{tip}^1"].says}
        return held

    def _removals(self, lost: Mapping[str, float]) -> dict[str, list[Removal]]:
        old, now, found = self.old, self.now, dict[str, list[Removal]]()
        own, here = own_email(self.checkout.root), BRANCH + now.branch
        on_trunk = now.branch in ("main", "master") or now.head == now.tips.get(TRUNK)

        def search(name: str, steps: Iterable[_Step], is_new: bool) -> None:
            for step, removed in _last_removals(steps, lost.keys()):
                # Someone's rewording is judged once it is here, where the new bullet can take the old one's place.
                added = [step.after.bullets[text] for text in step.after.bullets.keys() - step.before.says]
                if name.startswith(REMOTE) or name == TRUNK:
                    removed -= pairs({text: step.before.bullets[text].text for text in removed}, added).keys()
                binding = step.email == own or name == TRUNK or (name == here and on_trunk)
                wipe = not step.after.bullets and len(step.before.bullets) > 1
                for text in removed:
                    found.setdefault(text, []).append(Removal(step.at, is_new, binding, name == here, wipe))

        search(here, self._log(f"--since=@{int(min(lost.values())) - 1}", now.head), False)
        moved = [name for name, tip in now.tips.items() if old.tips.get(name) != tip and not name.startswith(STASH)]
        for name in sorted(moved, key=lambda name: name not in (here, TRUNK))[:_BRANCHES] if old.head else ():
            seen = old.tips.get(name, old.head)
            search(name, self._log(now.tips[name], f"^{seen}"), True)
        search("", self._commits_made_here(), True)
        return found

    def _log(self, *commits: str) -> Iterator[_Step]:
        """Newest first."""
        name = self.versions.name
        for at, email, changes in self.versions.log("--first-parent", "-m", f"-n{_DEPTH}", *commits, "--", name):
            yield _Step(at, email, *map(self.versions.of_blob, changes.get(name, ("", ""))))

    def _commits_made_here(self) -> Iterator[_Step]:
        """Since the baseline, newest first. An amend or a squash leaves no other trace of them."""
        if not 0 < self.old.reflog < self.now.reflog:
            return
        with open(reflog(self.checkout), "rb") as log:
            log.seek(self.old.reflog)
            made = re.findall(r"^(\w+) (\w+) .*?<(.*?)> (\d+) \S+\tcommit", os.fsdecode(log.read()), re.M)
        at = self.versions.at_each(commit for entry in made for commit in entry[:2])
        for before, after, email, time in reversed(made):
            yield _Step(float(time), email.lower(), at[before], at[after])

    def _line_dates(self) -> dict[int, float]:
        blame = git(self.checkout.root, "blame", "--line-porcelain", "--", self.versions.name)
        entries = re.findall(r"^([0-9a-f]{40,64}) \d+ (\d+).*?^committer-time (\d+)", blame, re.M | re.S)
        return {int(line): float(at) for commit, line, at in entries if commit.strip("0")}


def deleted_since(checkout: Checkout, path: str, document: Document, said: Mapping[str, float]) -> dict[str, float]:
    now = position(checkout) if document.bullets and said else Baseline()
    return Inquiry(checkout, path, Baseline(), now).deleted_since(document, said) if now.head else {}


def _last_removals(steps: Iterable[_Step], lost: Set[str]) -> Iterator[tuple[_Step, set[str]]]:
    """The steps that took out one of these wordings, which no later step put back."""
    lost = set(lost)
    for step in (step for step in steps if step.after.is_known):
        removed = (lost & step.before.bullets.keys()) - step.after.says
        lost -= removed | (step.after.says - step.before.says)
        if removed:
            yield step, removed
