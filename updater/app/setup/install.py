"""Setting learnmd up in the user's agents, and taking it out again."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from filelock import FileLock

from updater import agents
from updater.agents import code_cache, known_profiles
from updater.agents.known_profiles import Profile
from updater.agents.wiring import by_hand, changes
from updater.agents.wiring.changes import Change
from updater.agents.wiring.parts import Default, Part
from updater.errors import LearnmdError
from updater.store.home import ensure_home
from updater.workspace.config_file import load_settings
from updater.workspace.programs import find_program

_OFFLINE = ("local", "none")


@dataclass
class Plan:
    """What the files of one profile of an agent need."""

    profile: Profile
    removing: bool = False
    changes: list[Change] = field(default_factory=list)
    read_only: list[Change] = field(default_factory=list)  # those that only the user can make
    declined: list[Change] = field(default_factory=list)  # files of the user's that have a name we wanted
    faults: list[str] = field(default_factory=list)  # of files that cannot be read
    wired: bool = False  # something of ours is there already

    @property
    def agent(self) -> str:
        return self.profile.agent

    @property
    def title(self) -> str:
        return agents.AGENTS[self.agent] + ("" if self.profile.is_current else f" ({self.profile.setting})")

    def init_command(self, *options: str) -> str:
        command = " ".join(("learnmd init --agent", self.agent, *options))
        return f"`{command}`" + ("" if self.profile.is_current else f" with {self.profile.setting}")

    @property
    def problems(self) -> list[str]:
        if self.removing:
            fix = "take learnmd out of it where it is managed, or make it writable."
        else:
            fix = f"run {self.init_command('--print')} for what to add by hand, or make it writable."
        return [*self.faults, *(f"{change.path} is read-only; {fix}" for change in self.read_only)]

    @property
    def next_step(self) -> str:
        return agents.installs()[self.agent].next_step

    @property
    def last_step(self) -> str:
        return agents.installs()[self.agent].last_step


def supported() -> list[str]:
    return list(agents.installs())


def detected() -> list[str]:
    """The agents that have a program on PATH or a folder of settings."""
    return [
        agent
        for agent, install in agents.installs().items()
        if any(map(find_program, install.programs)) or os.path.isdir(install.home())
    ]


def plan(profile: Profile, removing: bool = False) -> Plan:
    result = Plan(profile, removing)
    for parts in _wanted(profile, removing):
        try:
            change = changes.plan(parts, removing)
        except LearnmdError as error:
            result.faults.append(str(error))
            continue
        result.wired |= not (change.untouched or change.is_launcher)
        if change.needed:
            (result.read_only if change.is_read_only else result.changes).append(change)
        elif change.declined:
            result.declined.append(change)
    return result


def _wanted(profile: Profile, removing: bool = False) -> list[list[Part]]:
    if profile.agent not in supported():
        title = agents.AGENTS[profile.agent]
        raise LearnmdError(f"{title} cannot be set up; run `learnmd watch` to learn from its sessions.")
    parts = agents.installs()[profile.agent].wanted(profile.env)
    return changes.by_file([part for part in parts if removing or not _is_settled(part)])


def _is_settled(part: Part) -> bool:
    """A default that will leave the user's own value alone must not be announced."""
    try:
        return isinstance(part, Default) and not changes.plan([part]).needed
    except LearnmdError:  # which the rest of its file reports
        return False


def chosen(named: Sequence[str]) -> list[Profile]:
    """The current profiles of the named agents, or else of those detected."""
    if found := list(dict.fromkeys(named)) or detected():
        return list(map(known_profiles.current, found))
    raise LearnmdError(f"No coding agent was found; install one, or name it with --agent {'|'.join(supported())}.")


def plan_init(named: Sequence[str]) -> list[Plan]:
    """One file that cannot be changed stops all of it."""
    plans = [plan(profile) for profile in chosen(named)]
    if problems := [problem for each in plans for problem in each.problems]:
        raise LearnmdError("\n".join(problems))
    return plans


def carry_out(plans: Sequence[Plan]) -> None:
    with _lock():
        for each in plans:
            for change in each.changes:
                changes.apply(change)
            if not each.removing:
                known_profiles.remember(each.profile)
            elif not each.problems:
                known_profiles.forget(each.profile)
        code_cache.refresh(create=not all(each.removing for each in plans))


def prepare_by_hand(profile: Profile) -> list[str]:
    """What the user must add to each file. None of the agent's is changed, or has to be readable."""
    with _lock():
        steps = list(filter(None, map(by_hand.instructions, _wanted(profile))))
        known_profiles.note_printed(profile)
        code_cache.refresh(create=True)
    return steps


def shared_paths(plans: Sequence[Plan], other: Profile) -> list[str]:
    """The other profile's files that these plans would take learnmd out of, through a link."""
    changed = {os.path.realpath(change.path) for each in plans for change in each.changes}
    return [change.path for change in plan(other, removing=True).changes if os.path.realpath(change.path) in changed]


def _lock() -> FileLock:
    return FileLock(os.path.join(ensure_home("locks"), "setup"))


def terms() -> str:
    """What automatic learning will send and spend, for the user to read before agreeing."""
    settings = load_settings()  # the hooks run in every workspace
    # A variable that keeps this shell from calling a model need not be set where the agents run.
    backend = settings.saved.get("backend", "auto").lower() if settings.backend in _OFFLINE else settings.backend
    if backend in _OFFLINE:
        return f"With backend = {backend}, automatic learning calls no model and sends nothing anywhere."
    if backend in ("auto", "agent"):
        receiver = "the same agent's model.\nThat uses your agent's login, and counts against your plan or bill."
    else:
        receiver = f"the {backend} backend, at your cost."
    return (
        f"learnmd will learn from your sessions by itself, in every project, and edit AGENTS.md or CLAUDE.md.\n"
        f"It sends what you typed, redacted and with a little context, to {receiver}\n"
        f"It stops at {settings.calls_per_run} calls a run and {settings.calls_per_day} a day, "
        f"and ${settings.dollars_per_day:.2f} a day where calls are metered.\n"
        "`learnmd config set backend local` learns without a model. `learnmd autolearn off` stops it in one project."
    )
