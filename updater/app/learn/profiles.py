"""Which of an agent's profiles recorded each turn.

Only a run that was started under that profile sends it. A login is more than the folder: its keys and its server may be
in the environment, which no other run can rebuild.
"""

import math
import os
import shlex
from collections.abc import Iterable, Mapping

from updater import agents
from updater.agents import known_profiles
from updater.agents.adapters import Profiles
from updater.app.learn.profile_moves import Sessions, inode_before, inode_now, note_inode
from updater.mining.model.audience import Source
from updater.store import markers
from updater.store.home import checksum, is_utf8, is_within
from updater.transcripts import queue
from updater.units import DAY
from updater.workspace.context import Context

UNKNOWN = "?"
_LONGEST_ABSENCE = 30 * DAY  # a volume may stay unmounted for a holiday


def current(agent: str) -> str:
    """The profile that the agent's program would use if this process started it."""
    return _profile_in(agent, os.environ) if agent in agents.profiles() else UNKNOWN


def assign(ctx: Context) -> None:
    """To the excerpts that have none yet."""
    _follow_moves(ctx)
    select = """SELECT agent, transcript, named, min(at) FROM excerpts WHERE workspace = ? AND profile = ''
                GROUP BY agent, transcript, named"""
    unassigned = ctx.store.rows(select, ctx.workspace)
    for agent in {row["agent"] for row in unassigned}:
        own, ours = agents.profiles().get(agent), current(agent)
        places = _places(ctx, agent, own) if own else set()
        sessions, known, given = Sessions(agent), {profile for _, profile in places}, set()
        for _, name, is_named, since in (row for row in unassigned if row["agent"] == agent):
            owners = {profile for place, profile in places if is_within(name, place) or name.startswith(f"{place}#")}
            if own and not owners:
                owners = _owners_by_path(agent, name, is_named, {ours, *known})
            if own and len(owners) == 1:
                owners = sessions.recorders(name, owners.pop(), known, since)
            # Profiles may share one folder of sessions through a link.
            given.add(owner := owners.pop() if len(owners) == 1 else UNKNOWN)
            queue.set_profile(ctx.store, ctx.workspace, name, owner)
        for profile in given - {UNKNOWN}:
            note_inode(ctx.store, agent, profile)


def foreign(ctx: Context, agent: str = "") -> frozenset[Source]:
    """The sources, of one agent or of all, that were recorded under another profile than the current one."""
    known = "SELECT DISTINCT agent, provider, profile FROM excerpts WHERE profile NOT IN ('', ?)"
    sources = (Source(*row) for row in ctx.store.rows(known, UNKNOWN))
    return frozenset(each for each in sources if agent in ("", each.agent) and each.profile != current(each.agent))


def gone(sources: Iterable[Source]) -> set[Source]:
    """Of foreign sources, those that no run will ever be able to send."""
    return {source for source in sources if _is_link(source.profile) or _has_left(source.agent, source.profile)}


def waiting_notes(sources: Iterable[Source]) -> list[str]:
    """For foreign sources whose turns stay queued."""
    notes = []
    for agent, profile in sorted({(source.agent, source.profile) for source in sources}):
        own = agents.profiles()[agent]
        setting = f"{own.variable} unset" if profile == _real(own.default) else f"{own.variable}={shlex.quote(profile)}"
        notes.append(f"Turns from another {agents.AGENTS[agent]} profile wait for its login; learn with {setting}.")
    return notes


def _has_left(agent: str, profile: str) -> bool:
    """A remembered profile that is missing may only be unmounted."""
    if os.path.isdir(profile):
        return False
    if profile not in (_profile_in(agent, each.variables) for each in known_profiles.remembered(agent)):
        return True
    markers.claim(_absence(profile), math.inf)
    return (markers.age(_absence(profile)) or 0) > _LONGEST_ABSENCE


def _absence(profile: str) -> str:
    return f"missing {checksum(profile)}"


def _follow_moves(ctx: Context) -> None:
    if _moves(ctx):
        with ctx.store.transaction():
            moves = _moves(ctx)  # another run may just have followed them
            for agent, old, _ in moves:  # in two steps, since one may have taken another's place
                queue.rename_profile(ctx.store, agent, old, f"from {old}")
            for agent, old, new in moves:
                queue.rename_profile(ctx.store, agent, f"from {old}", new)
                if new != UNKNOWN:
                    note_inode(ctx.store, agent, new)


def _moves(ctx: Context) -> list[tuple[str, str, str]]:
    """Each agent and profile with the place where its turns now belong. Those that stay are noted as seen."""
    moves = []
    seen = "SELECT DISTINCT agent, profile FROM excerpts WHERE profile NOT IN ('', ?)"
    for agent, old in ctx.store.rows(seen, UNKNOWN):
        if (new := _whereabouts(ctx, agent, old)) != old:
            moves.append((agent, old, new))
        elif os.path.isdir(old) and not _is_link(old):
            note_inode(ctx.store, agent, old)
            markers.release(_absence(old))
    return moves


def _whereabouts(ctx: Context, agent: str, old: str) -> str:
    """Its sessions must be there too: a link may lead to another login, and inodes are used again."""
    before, now = inode_before(ctx.store, agent, old), inode_now(agent, old)
    if before in ("", now) and not _is_link(old):
        return old
    names = ctx.store.column("SELECT DISTINCT transcript FROM excerpts WHERE agent = ? AND profile = ?", agent, old)
    others = {_real(profile) for _, profile in _places(ctx, agent, agents.profiles()[agent])}
    same = [each for each in others if before and inode_now(agent, each) == before]
    for profile in *(same if len(same) == 1 else ()), _real(old):
        if Sessions(agent).holds_any(profile, names):
            return profile
    is_replaced = (now or old == current(agent)) and not _is_link(old)
    return UNKNOWN if is_replaced else old


def _is_link(profile: str) -> bool:
    return _real(profile) != profile


def _profile_in(agent: str, env: Mapping[str, str]) -> str:
    own = agents.profiles()[agent]
    return _real(env.get(own.variable) or own.default)


def _places(ctx: Context, agent: str, own: Profiles) -> set[tuple[str, str]]:
    """Each folder of sessions with its profile: those that are read or were seen, and those beside the default."""
    seen = ctx.store.column("SELECT DISTINCT profile FROM excerpts WHERE agent = ?", agent)
    beside = known_profiles.beside_default(agent)
    read = [(env, _profile_in(agent, env)) for env in known_profiles.environments(agent)]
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
