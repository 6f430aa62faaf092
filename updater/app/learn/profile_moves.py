"""Telling where an agent's sessions were recorded, once profiles have been moved or copied."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress

from updater import agents
from updater.agents import known_profiles
from updater.store.database import Store
from updater.store.home import inode, is_within

_CLOCK_SLACK = 2.0  # the coarsest file systems keep times in steps of two seconds


class Sessions:
    """One agent's sessions as they lie on disk now. Use it for one scan."""

    def __init__(self, agent: str) -> None:
        self.agent = agent
        self._in_database: dict[str, set[str]] = {}

    def recorders(self, name: str, owner: str, profiles: Collection[str], since: float) -> set[str]:
        """The profiles that may have recorded a session's turns from that time on. It lies in `owner`."""
        twins = {each: twin for each in profiles if each != owner and (twin := self._in(each, name)) not in ("", name)}
        if not twins:
            return {owner}
        try:
            stats = {each: os.stat(path) for each, path in (twins | {owner: name}).items()}
        except OSError:  # also for a session in a database, whose file's times say nothing about it
            return {owner, *twins}
        # A twin that ended before these turns were said does not hold them.
        size = stats[owner].st_size
        stats = {each: s for each, s in stats.items() if s.st_size >= size or s.st_mtime >= since - _CLOCK_SLACK}
        first = min(stats, key=lambda each: stats[each].st_ctime_ns)
        is_sure = all(_is_copy(stat, stats[first]) for each, stat in stats.items() if each != first)
        return {first} if is_sure else set(stats)

    def holds_any(self, profile: str, names: Iterable[str]) -> bool:
        return any(self._in(profile, name) for name in names)

    def _in(self, profile: str, name: str) -> str:
        """The session's name in this profile; empty if it is not there."""
        top = known_profiles.folder_holding(self.agent, name)
        there = os.path.realpath(profile + name.removeprefix(top) if top else name)
        places = (os.path.realpath(os.path.join(profile, each)) for each in agents.profiles()[self.agent].sessions)
        return there if self._exists(there) and any(is_within(there, place) for place in places) else ""

    def _exists(self, name: str) -> bool:
        """A session in a database is named by that file and its id."""
        path = name.rpartition("#")[0]
        if path not in self._in_database and os.path.isfile(path):
            self._in_database[path] = set()
            with suppress(OSError):
                self._in_database[path] = {each.name for each in agents.readers()[self.agent].claim(path)}
        return os.path.exists(name) or name in self._in_database.get(path, ())


def _is_copy(file: os.stat_result, original: os.stat_result) -> bool:
    """Copying sets ctime, and can only carry mtime over. An original's ctime is earlier, and not past its mtime."""
    is_untouched = original.st_ctime_ns <= original.st_mtime_ns <= file.st_mtime_ns + _CLOCK_SLACK * 1e9
    return is_untouched and original.st_ctime_ns < file.st_ctime_ns and original.st_size == file.st_size


def inode_now(agent: str, profile: str) -> str:
    """Of its sessions, since some agents' profile is a folder that they share with others, such as the home."""
    return inode(os.path.join(profile, agents.profiles()[agent].sessions[0]))


def inode_before(store: Store, agent: str, profile: str) -> str:
    return store.value("SELECT inode FROM profile_inodes WHERE agent = ? AND profile = ?", agent, profile) or ""


def note_inode(store: Store, agent: str, profile: str) -> None:
    """One that is out of sight keeps what it had."""
    if (now := inode_now(agent, profile)) and now != inode_before(store, agent, profile):
        store.run("INSERT OR REPLACE INTO profile_inodes VALUES (?, ?, ?)", agent, profile, now)
