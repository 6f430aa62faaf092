"""Finding the profiles that hold learnmd but are not remembered: set up by hand or by 0.1.0, moved, or copied."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from updater import agents
from updater.agents import known_profiles
from updater.agents.known_profiles import Profile, chosen_by
from updater.store import markers
from updater.store.home import checksum, home_path, inode, store_path
from updater.units import DAY


def of(agent: str) -> list[Profile]:
    """The current profile, and then every other in which learnmd is or was set up."""
    return _distinct([known_profiles.current(agent), *known_profiles.remembered(agent), *_unremembered(agent)])


def catch_up() -> None:
    """Remember them, so that their sessions are read. It looks once a day, and when the profiles at hand change."""
    for agent in agents.profiles():
        with suppress(OSError):  # its entries may be pasted at any time
            for profile in filter(_holds_ours, known_profiles.printed(agent)):
                known_profiles.remember(profile)
    if not any(os.path.isdir(home_path(folder)) for folder in ("hooks", "backups")):  # `init` has never run
        return
    at_hand = [(known_profiles.current(agent), _displaced(agent)) for agent in agents.profiles()]
    with suppress(OSError):
        if markers.claim(f"profiles {checksum(repr(at_hand))}", DAY):
            for agent in agents.profiles():
                for profile in _unremembered(agent):
                    known_profiles.remember(profile)


def tidy(agent: str) -> list[Profile]:
    """Remember those that were found, and forget those that are gone. Returns all but the current one."""
    for profile in _unremembered(agent):
        known_profiles.remember(profile)
    for profile in known_profiles.remembered(agent):
        if profile.is_gone:
            known_profiles.forget(profile)
    return [each for each in known_profiles.remembered(agent) if not each.is_current]


def _unremembered(agent: str) -> list[Profile]:
    if agent not in agents.profiles():
        return []
    known, current = known_profiles.remembered(agent), known_profiles.current(agent)
    likely = [current, *known_profiles.printed(agent), *_read_before(agent), *_beside(agent), *_moved(agent)]
    # A variable may name the default folder, which is then no second profile.
    home = agents.installs()[agent].home
    if os.path.realpath(home(env={})) not in (os.path.realpath(home(env=each.env)) for each in [current, *known]):
        likely.append(Profile(agent, {}))
    return [each for each in _distinct(likely) if each not in known and not each.is_gone and _holds_ours(each)]


def _holds_ours(profile: Profile) -> bool:
    """In its settings. Skills prove nothing, since profiles often share them through a link."""
    from updater.agents.wiring.parts import Edit
    from updater.app.setup import install

    plan = install.plan(profile, removing=True)
    return any(isinstance(change.parts[0], Edit) for change in plan.changes + plan.read_only)


def _read_before(agent: str) -> Iterator[Profile]:
    """The store is only read, since it may be damaged, or of a version that the user wants to go back to."""
    paths, own = [], agents.profiles()[agent]
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{Path(store_path()).as_uri()}?mode=ro", uri=True)) as store:
        paths = store.execute("SELECT path FROM transcripts WHERE agent = ?", (agent,)).fetchall()
    folders = {known_profiles.folder_holding(agent, each) for each in {os.path.dirname(path) for (path,) in paths}}
    for folder in sorted(folders - {"", os.path.realpath(os.path.expanduser(own.default))}):
        yield chosen_by(agent, {own.variable: folder})


def _beside(agent: str) -> Iterator[Profile]:
    """Named like the default one. A backup holds our entries too, but `init` has not written there."""
    own = agents.profiles()[agent]
    for folder in [] if own.settings_variable else known_profiles.beside_default(agent):
        from updater.agents.wiring import user_files

        profile = chosen_by(agent, {own.variable: folder})
        paths = [part.path for part in agents.installs()[agent].wanted(profile.env) if part.path.startswith(folder)]
        if any(map(user_files.was_written, paths)):
            yield profile


def _moved(agent: str) -> Iterator[Profile]:
    """Renamed where they lay. One that went further is found when it is next used."""
    for old in _displaced(agent):
        with suppress(OSError), os.scandir(os.path.dirname(old.folder)) as entries:
            yield from (old.moved_to(entry.path) for entry in entries if str(entry.inode()) == old.inode)


def _displaced(agent: str) -> list[Profile]:
    return [each for each in known_profiles.remembered(agent) if inode(each.folder) != each.inode]


def _distinct(profiles: list[Profile]) -> list[Profile]:
    return [each for index, each in enumerate(profiles) if each not in profiles[:index]]
