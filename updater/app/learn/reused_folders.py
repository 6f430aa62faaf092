"""Keeping out the sessions that ran in a checkout's folder before its repository came there.

That a session is older than the checkout proves nothing: a fresh clone of the same repository keeps its history. It is
left out only if learnmd saw another repository in the folder, or if what it did there speaks against this one.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from updater import agents
from updater.transcripts import earlier, index, inventory, traces
from updater.transcripts.index import Entry
from updater.transcripts.inventory import digest
from updater.transcripts.membership import Membership, split_line
from updater.transcripts.traces import Trace
from updater.transcripts.verdicts import Evidence, Project, added_up
from updater.workspace import marks, occupants
from updater.workspace.checkout import Checkout
from updater.workspace.context import Context
from updater.workspace.git import git_bytes
from updater.workspace.locating import known_checkout
from updater.workspace.origin import alias_of
from updater.workspace.remotes import Remotes


def settle(ctx: Context, members: Membership, entries: Sequence[Entry]) -> None:
    """Judge those of the workspace's transcripts that it has not read yet."""
    for name, root in earlier.left_out(ctx.store, ctx.workspace):
        if members.had_excluded_occupant(name, root):  # so that `link` is no longer suggested for it
            earlier.drop(ctx.store, ctx.workspace, name)
    store, settled = ctx.store, earlier.settled(ctx.store, ctx.workspace)
    roots = set(store.column("SELECT root FROM checkouts WHERE workspace = ?", ctx.workspace))
    unread = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.transcript.mtime):
        if entry.transcript.name not in settled:
            for root in roots.intersection(folder for cwd, _ in _lines(entry) for folder in members.around(cwd)):
                unread[root].append(entry)
    verdicts = [
        (entry.transcript.name, root, is_left_out)
        for root, sessions in unread.items()
        if (checkout := known_checkout(store, root))
        for entry, is_left_out in _Folder(ctx, members, checkout).judge(sessions).items()
    ]
    if verdicts:
        earlier.save(store, ctx.workspace, verdicts)
        members.load_verdicts()


def _lines(entry: Entry) -> list[tuple[str, str]]:
    """The folders in which the session worked, each with its origin."""
    return list(map(split_line, entry.folders.split("\n")))


class _Folder:
    def __init__(self, ctx: Context, members: Membership, checkout: Checkout) -> None:
        self.ctx, self.members, self.checkout, self.root = ctx, members, checkout, checkout.root
        self.born = marks.birth(self.root)

    def judge(self, entries: list[Entry]) -> dict[Entry, bool]:
        """For each transcript that may be older than the checkout, whether it is left out. They come oldest first."""
        verdicts = {entry: True for entry in entries if self._is_anothers(entry)}
        # Work may begin in an empty folder, before `git init`.
        made = min(marks.created(self.root) or self.born, self.born)
        older = [
            entry
            for entry in entries
            if entry not in verdicts and (entry.transcript.mtime <= made or self._names_another_origin(entry))
        ]
        strangers = set(self._strangers(older))
        return verdicts | {entry: entry in strangers for entry in older}

    def _is_anothers(self, entry: Entry) -> bool:
        """Whether any of it ran while another workspace had the folder."""
        if not self._others:
            return False
        name = entry.transcript.name
        seen = added_up(Evidence.of(trace, trace.folder) for trace in self._traces(entry))
        if seen.origins & self._origins:
            return False
        # The file may be younger than its first turns, as when an agent copies a session to resume it.
        return bool(occupants.during(self.ctx.store, self._others, name)) or any(
            seen.began < stay.until <= seen.ended
            or index.reading_of(self.ctx.store, stay.workspace, name) != index.Reading()
            for stay in self._others
        )

    def _strangers(self, older: list[Entry]) -> Iterator[Entry]:
        """Once one shows this repository, only another origin speaks against a later one."""
        unproven: dict[Entry, Evidence] = {}
        has_arrived = was_anothers = False
        for entry in older:
            if has_arrived and not self._names_another_origin(entry):
                continue
            seen = self._evidence(entry)
            if seen.began > self.born:  # it ran in this very checkout, whatever its origin was then
                continue
            # A remote may have been renamed. An agent that records it records the commit too, so that must be ours.
            is_ours = self._project.resembles(replace(seen, files=set()) if self._names_another_origin(entry) else seen)
            if is_ours:
                has_arrived = True
            elif seen.origins:
                was_anothers |= not has_arrived
                yield entry
            elif not has_arrived:
                unproven[entry] = seen
        if unproven and (was_anothers or self._project.is_at_odds(added_up(unproven.values()))):
            yield from unproven
        elif not any(seen.files & self._project.holds.files for seen in unproven.values()):
            yield from (entry for entry, seen in unproven.items() if self._predates_everything(entry, seen))

    def _predates_everything(self, entry: Entry, seen: Evidence) -> bool:
        """The first commit, and all that is in the folder. After `git init` in a plain folder, its files are older."""
        if seen.ended >= self._project.holds.began:
            return False
        paths = [os.path.join(self.root, name) for name in os.listdir(self.root)]
        return os.path.getctime(entry.transcript.path) <= min(self.born, *(os.lstat(each).st_ctime for each in paths))

    def _holds(self, folder: str) -> bool:
        return self.root in self.members.around(folder)

    def _names_another_origin(self, entry: Entry) -> bool:
        """Than that of a checkout that has one."""
        named = {traces.remote_digest(origin) for cwd, origin in _lines(entry) if origin and self._holds(cwd)}
        return bool(named and self.born) and not os.path.isabs(self.checkout.source) and not named <= self._origins

    def _traces(self, entry: Entry) -> list[Trace]:
        cwds = [cwd for cwd, _ in _lines(entry) if self._holds(cwd)]
        try:
            return traces.gather(agents.readers()[entry.agent], entry, cwds, self._holds, self._not_ignored)
        except OSError:  # reading it will fail too, and say so
            return []

    def _not_ignored(self, files: set[str]) -> set[str]:
        """A clone lacks the files that git ignores, so they say nothing against it."""
        question = "--no-literal-pathspecs", "check-ignore", "-z", "--stdin"
        ignored = git_bytes(self.root, *question, stdin="\0".join(files).encode(errors="replace")) if files else None
        return files - set((ignored or b"").decode(errors="replace").split("\0"))

    def _evidence(self, entry: Entry) -> Evidence:
        """A session may have run in a worktree inside the checkout, so its top is the one that fits best."""
        choices = ([Evidence.of(trace, top) for top in reversed(trace.files)] for trace in self._traces(entry))
        return added_up(max(each, key=lambda seen: len(seen.files & self._project.holds.files)) for each in choices)

    @cached_property
    def _others(self) -> list[occupants.Stay]:
        stays = occupants.stays(self.ctx.store, self.root)
        return [stay for stay in stays if stay.workspace != self.ctx.workspace and not self._is_our_remote(stay.source)]

    def _is_our_remote(self, source: str) -> bool:
        """As when it is cloned again through an ssh alias, or from a fork that has it upstream."""
        remotes = Remotes(self.root)
        return not os.path.isabs(source) and not set(remotes.names()).isdisjoint(remotes.names_of(f"ssh://{source}"))

    @cached_property
    def _origins(self) -> set[int]:
        return set(map(digest, [*self.ctx.aliases(), *map(alias_of, Remotes(self.root).names())]))

    @cached_property
    def _project(self) -> Project:
        return Project(inventory.of(self.ctx.store, [self.checkout]), self._origins, set())
