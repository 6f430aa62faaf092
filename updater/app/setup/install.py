"""Setting learnmd up in the user's agents, and taking it out again."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from filelock import FileLock

from updater import agents
from updater.agents import code_cache
from updater.agents.wiring import changes
from updater.agents.wiring.changes import Change
from updater.agents.wiring.parts import Default, Part
from updater.errors import LearnmdError
from updater.store.home import ensure_home
from updater.workspace.config_file import load_settings
from updater.workspace.programs import find_program

_OFFLINE = ("local", "none")


@dataclass
class Plan:
    """What one agent's files need."""

    agent: str
    changes: list[Change] = field(default_factory=list)
    declined: list[Change] = field(default_factory=list)  # files of the user's that have a name we wanted
    problems: list[str] = field(default_factory=list)
    wired: bool = False  # something of ours is there already

    @property
    def title(self) -> str:
        return agents.AGENTS[self.agent]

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


def plan(agent: str, removing: bool = False) -> Plan:
    if agent not in supported():
        raise LearnmdError(f"{agents.AGENTS[agent]} cannot be set up; run `learnmd watch` to learn from its sessions.")
    result = Plan(agent)
    for parts in changes.by_file(agents.installs()[agent].wanted()):
        try:
            change = changes.plan(parts if removing else [part for part in parts if not _is_settled(part)], removing)
        except LearnmdError as error:
            result.problems.append(str(error))
            continue
        result.wired |= not (change.untouched or change.is_launcher)
        if change.needed:
            result.changes.append(change)
        elif change.declined:
            result.declined.append(change)
    return result


def _is_settled(part: Part) -> bool:
    """A default that will leave the user's own value alone must not be announced."""
    return isinstance(part, Default) and not changes.plan([part]).needed


def plan_init(named: Sequence[str]) -> list[Plan]:
    """For the named agents, or else those detected. One file that cannot be changed stops all of it."""
    chosen = list(dict.fromkeys(named)) or detected()
    if not chosen:
        raise LearnmdError(f"No coding agent was found; install one, or name it with --agent {'|'.join(supported())}.")
    plans = [plan(agent) for agent in chosen]
    if problems := [problem for each in plans for problem in each.problems]:
        raise LearnmdError("\n".join(problems))
    return plans


def carry_out(plans: Sequence[Plan]) -> None:
    with FileLock(os.path.join(ensure_home("locks"), "setup")):
        for each in plans:
            for change in each.changes:
                changes.apply(change)
        code_cache.refresh(create=True)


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
        f"learnmd will learn from your sessions by itself, in every project, and edit AGENTS.md.\n"
        f"It sends what you typed, redacted and with a little context, to {receiver}\n"
        f"It stops at {settings.calls_per_run} calls a run and {settings.calls_per_day} a day, "
        f"and ${settings.dollars_per_day:.2f} a day where calls are metered.\n"
        "`learnmd config set backend local` learns without a model. `learnmd autolearn off` stops it in one project."
    )
