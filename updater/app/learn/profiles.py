"""Which of an agent's profiles recorded each turn.

Only a run that was started under that profile sends it. A login is more than the folder: its keys and its server may be
in the environment, which no other run can rebuild.
"""

import glob
import os
import shlex
from collections.abc import Iterable

from updater import agents
from updater.agents import known_profiles
from updater.agents.adapters import Profiles
from updater.mining.model.audience import Source
from updater.store.home import is_utf8, is_within
from updater.transcripts import queue
from updater.workspace.context import Context

UNKNOWN = "?"


def current(agent: str) -> str:
    """The profile that the agent's program would use if this process started it."""
    own = agents.profiles().get(agent)
    return _real(os.environ.get(own.variable) or own.default) if own else UNKNOWN


def assign(ctx: Context) -> None:
    """To the excerpts that have none yet."""
    _follow_moves(ctx)
    select = "SELECT DISTINCT agent, transcript, named FROM excerpts WHERE workspace = ? AND profile = ''"
    unassigned = ctx.store.rows(select, ctx.workspace)
    for agent in {row["agent"] for row in unassigned}:
        own, ours = agents.profiles().get(agent), current(agent)
        places = _places(ctx, agent, own) if own else set()
        for _, name, is_named in (row for row in unassigned if row["agent"] == agent):
            owners = {profile for place, profile in places if is_within(name, place) or name.startswith(f"{place}#")}
            if own and not owners:
                owners = _owners_by_path(agent, name, is_named, {ours, *(profile for _, profile in places)})
            # Profiles may share one folder of sessions through a link.
            queue.set_profile(ctx.store, ctx.workspace, name, owners.pop() if len(owners) == 1 else UNKNOWN)


def foreign(ctx: Context, agent: str = "") -> frozenset[Source]:
    """The sources, of one agent or of all, that were recorded under another profile than the current one."""
    known = "SELECT DISTINCT agent, provider, profile FROM excerpts WHERE profile NOT IN ('', ?)"
    sources = (Source(*row) for row in ctx.store.rows(known, UNKNOWN))
    return frozenset(each for each in sources if agent in ("", each.agent) and each.profile != current(each.agent))


def gone(sources: Iterable[Source]) -> set[Source]:
    """Of foreign sources, those that no run will ever be able to send."""
    return {source for source in sources if not os.path.isdir(source.profile) or _is_link(source.profile)}


def waiting_notes(sources: Iterable[Source]) -> list[str]:
    """For foreign sources whose turns stay queued."""
    notes = []
    for agent, profile in sorted({(source.agent, source.profile) for source in sources}):
        own = agents.profiles()[agent]
        setting = f"{own.variable} unset" if profile == _real(own.default) else f"{own.variable}={shlex.quote(profile)}"
        notes.append(f"Turns from another {agents.AGENTS[agent]} profile wait for its login; learn with {setting}.")
    return notes


def _follow_moves(ctx: Context) -> None:
    """Of profiles that left a link behind. Their sessions must be there too, or the link may lead to another login."""
    for agent, old in ctx.store.rows(
        "SELECT DISTINCT agent, profile FROM excerpts WHERE profile NOT IN ('', ?)", UNKNOWN
    ):
        if _is_link(old):
            places = [_real(os.path.join(old, folder)) for folder in agents.profiles()[agent].sessions]
            names = ctx.store.column("SELECT DISTINCT transcript FROM excerpts WHERE profile = ?", old)
            if any(is_within(_real(name), place) for name in filter(_exists, names) for place in places):
                queue.rename_profile(ctx.store, agent, old, _real(old))


def _is_link(profile: str) -> bool:
    return _real(profile) != profile


def _exists(transcript: str) -> bool:
    """A session in a database is named by that file and its id."""
    return os.path.exists(transcript) or os.path.isfile(transcript.rpartition("#")[0])


def _places(ctx: Context, agent: str, own: Profiles) -> set[tuple[str, str]]:
    """Each folder of sessions with its profile: those that are read or were seen, and those beside the default."""
    seen = ctx.store.column("SELECT DISTINCT profile FROM excerpts WHERE agent = ?", agent)
    beside = glob.glob(f"{glob.escape(os.path.expanduser(own.default))}[-_0-9]*")
    read = [(env, _real(env.get(own.variable) or own.default)) for env in known_profiles.environments(agent)]
    profiles = {*(each for _, each in read), *map(_real, [own.default, *beside]), *filter(os.path.isabs, seen)}
    places = [(os.path.join(each, folder), each) for each in profiles for folder in own.sessions]
    places += [(place, each) for env, each in read if own.elsewhere for place in own.elsewhere(env)]
    return {(os.path.realpath(place), profile) for place, profile in places if os.path.exists(place)}


def _owners_by_path(agent: str, transcript: str, is_named: bool, known: set[str]) -> set[str]:
    """For a transcript in no known profile. One that the user named may be a copy, and then of any of them."""
    if folder := known_profiles.folder_holding(agent, transcript):
        return set() if is_named else {folder}
    return known if is_named else set()


def _real(folder: str) -> str:
    real = os.path.realpath(os.path.expanduser(folder))
    return real if is_utf8(real) else UNKNOWN
