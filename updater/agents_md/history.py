"""What happened in git to the bullets that the file lacks: each place that can hold one, then and now."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field

from updater.agents_md.baseline import Baseline, OtherFile
from updater.agents_md.document import Bullet
from updater.agents_md.landing import Landing
from updater.agents_md.removals import Removal, find_removals
from updater.agents_md.versions import BRANCH, REMOTE, STASH, TRUNK, Version, Versions, as_pushed, stashes
from updater.workspace.checkout import Checkout
from updater.workspace.git import git

_BRANCHES = 30


@dataclass(frozen=True)
class History:
    """Keys and members are the fingerprints of bullets."""

    modified_at: float = 0
    line_dates: Mapping[tuple[str, int], float] = field(default_factory=dict)  # by file and line, if committed
    committed: Set[str] = frozenset()
    on_trunk: Set[str] = frozenset()
    committed_before: Set[str] = frozenset()  # at the baseline's HEAD
    kept: Set[str] = frozenset()  # by any local branch or stash
    gained: Mapping[str, Bullet] = field(default_factory=dict)  # by one of those, since the baseline
    stashed: Set[str] = frozenset()  # gained by a stash
    dropped: Set[str] = frozenset()  # by a local branch that is still there, or by what was pushed of it
    abandoned: Set[str] = frozenset()  # with a branch, stash or checkout that is gone
    removals: Mapping[str, list[Removal]] = field(default_factory=dict)
    landed: Mapping[str, float] = field(default_factory=dict)  # when its branch reached the trunk without it

    def date(self, bullet: Bullet) -> float:
        return self.line_dates.get((bullet.file, bullet.line), self.modified_at)


class Inquiry:
    def __init__(self, checkout: Checkout, guides: Iterable[str], old: Baseline, now: Baseline) -> None:
        """`guides` are those that one folder has or had."""
        self.root, self.old, self.now = checkout.root, old, now
        self.versions = Versions(checkout, guides)

    def history(self, lost: Set[str], written: Mapping[str, float], others: list[OtherFile], dated: bool) -> History:
        """`lost` are the wordings to look for, which `others` have had. `written` has when each of ours was."""
        old, now = self.old, self.now
        paths = (os.path.join(self.root, name) for name in self.versions.names)
        modified_at = max(map(os.path.getmtime, filter(os.path.exists, paths)), default=0)
        if not (self.versions.names and (now.head or now.tips)):
            return History(modified_at)
        trunk = now.tips.get(TRUNK, "")
        at = self.versions.at_each([now.head, old.head, trunk] if lost or dated else [now.head])
        committed = at[now.head].bullets.keys()
        dates = dict(self._line_dates()) if dated and committed else {}
        if not lost:
            return History(modified_at, dates, committed, at[trunk].says if dated else frozenset())
        names = self._branches_to_read()
        gone_heads = [other.head for other in others if other.is_gone]
        at |= self.versions.at_each([*gone_heads, *(each.tips.get(n, "") for each in (old, now) for n in names)])
        then, held = (self._holdings(each, names, at) for each in (old, now))
        gains = {name: {k: held[name][k] for k in held[name].keys() - then.get(name, ())} for name in held}
        abandoned = {text for name in then.keys() - held for text in then[name]}
        abandoned.update(*(at[head].bullets for head in gone_heads))
        local = [tip for name, tip in now.tips.items() if name.startswith(BRANCH)]
        unread = self.versions.at_each(local).values() if abandoned & lost else ()
        return History(
            modified_at=modified_at,
            line_dates=dates,
            committed=committed,
            on_trunk=at[trunk].says,
            committed_before=at[old.head].bullets.keys(),
            kept=set(at[trunk].says).union(*held.values(), *(version.bullets for version in unread)),
            gained={text: bullet for each in gains.values() for text, bullet in each.items()},
            stashed={text for name in gains if name.startswith(STASH) for text in gains[name]},
            dropped=set(self._dropped(names, at, [BRANCH + other.branch for other in others if not other.is_gone])),
            abandoned=abandoned,
            removals=find_removals(self.versions, old, now, {text: written[text] for text in lost}, names),
            landed=self._landed(lost - at[trunk].says, written, names, gone_heads, at),
        )

    def _branches_to_read(self) -> list[str]:
        """Those that have moved, then the latest."""
        old, now = self.old.tips, self.now.tips
        local = [name for name in now | old if name.startswith(BRANCH)]
        local.sort(key=lambda name: all(old.get(each) == now.get(each) for each in (name, as_pushed(name))))
        return [each for name in local[:_BRANCHES] for each in (name, as_pushed(name))]

    def _holdings(
        self, baseline: Baseline, names: list[str], at: Mapping[str, Version]
    ) -> dict[str, Mapping[str, Bullet]]:
        """The bullets of each local branch, and those that each stash would add to one."""
        held = {
            name: at[baseline.tips[name]].bullets for name in names if name.startswith(BRANCH) and name in baseline.tips
        }
        stashed = stashes(baseline)
        # A stash's first parent is what it was made on, and its third has the untracked files.
        parts = self.versions.at_each(f"{tip}^{n}" for tip in stashed.values() for n in (0, 1, 3)) if stashed else {}
        for name, tip in stashed.items():
            bullets = {**parts[f"{tip}^0"].bullets, **parts[f"{tip}^3"].bullets}
            held[name] = {text: bullets[text] for text in bullets.keys() - parts[f"{tip}^1"].says}
        return held

    def _dropped(self, names: list[str], at: Mapping[str, Version], checked_out: list[str]) -> Iterator[str]:
        """Another checkout judges its own branch, since its file may still hold the bullet."""
        old, now = self.old.tips, self.now.tips
        for name in (name for name in names if name.startswith(BRANCH) and name in now):
            own, pushed = at[now[name]], as_pushed(name)
            if name in old and name not in checked_out:
                yield from at[old[name]].bullets.keys() - own.says
            # A remote's branch is deleted once its pull request is merged or closed.
            if now.get(pushed) == "" and pushed not in old:
                yield from own.bullets
            elif old.get(pushed) and (not now.get(pushed) or self.versions.is_readable(now[pushed])):
                yield from (at[old[pushed]].bullets.keys() & own.bullets) - at[now.get(pushed, "")].says

    def _landed(
        self, lost: Set[str], written: Mapping[str, float], names: list[str], gone: list[str], at: Mapping[str, Version]
    ) -> dict[str, float]:
        """On the trunk, or on the branch that is checked out."""
        tips, found = self.old.tips | self.now.tips, dict[str, float]()
        has_remote = any(name.startswith(REMOTE) for name in tips)
        local = [name for name in names if name.startswith(BRANCH)]
        proposed = {
            tips.get(as_pushed(name)) or tips[name] for name in local if as_pushed(name) in tips or not has_remote
        }
        holders = {*gone, *(tips[name] for name in names if name in tips)}
        targets = {self.now.tips.get(TRUNK, ""), self.now.head} - {""} if lost else ()
        for target in filter(self.versions.is_readable, targets):
            landing = Landing(self.versions, target, written)
            for tip in holders:
                wanted = at[tip].bullets.keys() & lost - at[target].says
                for text, time in landing.times(tip, wanted, tip in proposed) if wanted else ():
                    found[text] = max(time, found.get(text, 0))
        return found

    def _line_dates(self) -> Iterator[tuple[tuple[str, int], float]]:
        for guide, name in self.versions.name_of.items():
            blame = git(self.root, "blame", "--line-porcelain", "--", name)
            entries = re.findall(r"^([0-9a-f]{40,64}) \d+ (\d+).*?^committer-time (\d+)", blame, re.M | re.S)
            yield from (((guide, int(line)), float(at)) for commit, line, at in entries if commit.strip("0"))
