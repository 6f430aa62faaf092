"""The `agent` backend: a follow-up has the running agent fetch each prompt and hand back its answer."""

import shlex
from collections.abc import Callable
from pathlib import Path

from updater import agents
from updater.agents import launch
from updater.app.curate.outcome import Outcome, outcome_of
from updater.app.curate.publish import INVITED, publish
from updater.app.curate.sync import catch_up
from updater.app.curate.upkeep import flag_new_facts
from updater.app.enforce import compiling
from updater.app.enforce.telling import lines_about
from updater.app.learn import profiles
from updater.app.learn.guides import guides_of
from updater.app.learn.mine import shortened
from updater.app.learn.pipeline import LearnOptions, learn, require_learning, why_excluded
from updater.app.learn.routes import session_audience
from updater.app.learn.scan import scan
from updater.cards import runs
from updater.errors import LearnmdError
from updater.mining.model import batches, leases
from updater.mining.model.audience import Audience
from updater.mining.model.leases import Lease
from updater.store import locks
from updater.transcripts import excluded
from updater.units import counted
from updater.workspace import autolearn, cadence
from updater.workspace.context import Context


def begin(ctx: Context, agent: str, automatic: bool) -> tuple[Outcome, str]:
    """Do all that needs no model. Returns its outcome, and the follow-up if turns are left for the session to mine."""
    began = cadence.of(ctx)
    report = learn(ctx, LearnOptions("agent", agent, automatic), lambda _: None)
    if report.error:
        raise LearnmdError(report.error)
    if set(batches.waiting_sources(ctx, _whose(agent, automatic))) - profiles.foreign(ctx):
        return report.outcome, _follow_up(_whose(agent, automatic), automatic)
    cadence.succeeded(ctx, began)
    return report.outcome, ""


def stand_in(ctx: Context, agent: str) -> str:
    """The follow-up for a `/learn` whose agent keeps its login from the hook; empty if the session may see no turn."""
    mine = any(map(session_audience(ctx, agent).may_read, batches.waiting_sources(ctx, agent)))
    return _follow_up(agent, automatic=False) if mine else ""


def next_prompt(ctx: Context, agent: str, automatic: bool, announce: Callable[[str], None]) -> Lease | None:
    if autolearn.is_excluded(ctx):
        announce(why_excluded(ctx))
        return None
    with locks.learner_lock(ctx.workspace, lambda _: None):
        catch_up(ctx)
        scan(ctx)
        audience, whose = Audience(named=True, foreign=profiles.foreign(ctx)), _whose(agent, automatic)
        if automatic and _stands_in(ctx):
            audience, automatic = session_audience(ctx, agent), False
        for note in profiles.waiting_notes(audience.foreign.intersection(batches.waiting_sources(ctx, whose))):
            announce(note)
        checks = None if agent else compiling.lease_next(ctx, audience)
        return checks or leases.lease_next(ctx, guides_of(ctx), audience, whose, automatic)


def apply(ctx: Context, lease: int, answer: str, automatic: bool) -> Outcome:
    """The answer is grounded and limited like any model's."""
    require_learning(ctx)
    if (batch := leases.leased(ctx, lease)).rules:
        done = compiling.apply_lease(ctx, lease, batch, answer)
        made = f"Of {counted(done.rules, 'rule')}, {len(done.cards):,} can be checked."
        return Outcome([], {}, "", [made, *lines_about(ctx, done.cards, examples=False), *done.notes])
    automatic = automatic and not _stands_in(ctx)
    began = cadence.of(ctx)
    with (
        locks.learner_lock(ctx.workspace, lambda _: None),
        runs.recorded(ctx, "auto" if automatic else "learn") as actor,
    ):
        if not automatic:
            ctx.set_state(INVITED)
        catch_up(ctx)
        excluded.withdraw(ctx)
        notes = leases.apply_answer(ctx, actor, lease, answer, guides_of(ctx))
        flag_new_facts(ctx, actor)
        written = publish(ctx, actor, automatic=automatic, fill=not automatic)
        cadence.succeeded(ctx, began)
        return outcome_of(ctx, actor, written, shortened(notes))


def command_line(*arguments: str) -> str:
    """For an agent's shell, whose PATH may not lead to learnmd."""
    return shlex.join([*launch.module_argv(), *arguments])


def _whose(agent: str, automatic: bool) -> str:
    """An automatic run shows an agent only what was said to it."""
    return agent if automatic else ""


def _stands_in(ctx: Context) -> bool:
    """With these backends no run starts in the session by itself, so one agent's turns are asked for by `/learn`."""
    return ctx.settings.backend in ("auto", *(own.name for own in agents.backends().values()))


def _follow_up(whose: str, automatic: bool) -> str:
    """The skills are quoted whole: one may not be invoked by a model, and reading either could need a permission."""
    outer, inner = (_skill(name) for name in ("continual-learning", "agents-memory-updater"))
    return f"""<learnmd>
Trigger: {"auto (cadence)" if automatic else "/learn"}.
Run the `continual-learning` skill now.

{outer}

{inner}

The prompt command is: {command_line("prompt", *(["--auto", whose] if whose else []))}
</learnmd>"""


def _skill(name: str) -> str:
    text = Path(launch.bundled("skills"), name, "SKILL.md").read_text(encoding="utf-8")
    return text.split("---\n", 2)[2].strip()
