"""Learning from past sessions while the user watches: after `init`, and with `learn --interactive`."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator, Sequence

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn

from updater.agents import AGENTS
from updater.app.curate.opening import open_context
from updater.app.curate.sync import sync
from updater.app.learn import past_sessions, pipeline
from updater.app.learn.past_sessions import History, cost_of
from updater.app.learn.pipeline import LearnOptions
from updater.app.transfer.scan import scan
from updater.app.transfer.stage import stage
from updater.cards.model import Card
from updater.cli.checklist import go_over
from updater.cli.output import choose, has_terminal, note, printable, say
from updater.errors import LearnmdError
from updater.store.home import short_path
from updater.units import counted
from updater.workspace.context import Context

_LATER = "`learnmd learn --interactive`"
_STOPPED = f"Stopped. {_LATER} brings you back here."
_PAUSED = (
    f"Paused. What was found so far is kept for you to accept, and {_LATER} goes on from there.\n"
    "If you leave the rest, automatic learning reads it a little at a time, and tells you what it adds."
)
_MOST_LISTED = 10
_INTERRUPTED = 130


def offer_after_init(ctx: Context) -> None:
    """The agents are connected by now, so having nothing to offer is no failure."""
    if ctx.settings.problem:
        return
    with _resumable(_STOPPED):
        if found := _survey(ctx, LearnOptions(), asked_here=False):
            say()
            _offer(ctx, found, LearnOptions())


def learn_interactively(ctx: Context, options: LearnOptions) -> None:
    if not has_terminal():
        raise LearnmdError("--interactive needs a terminal; use `learnmd learn`, and then `learnmd review`.")
    pipeline.require_learning(ctx)
    if (backend := pipeline.backend_of(ctx, options)) in past_sessions.NOT_IN_A_TERMINAL:
        raise LearnmdError(f"The `{backend}` backend cannot learn in a terminal; add `--backend auto`, or another.")
    with _resumable(_STOPPED):
        if found := _survey(ctx, options, asked_here=True):
            _offer(ctx, found, options)
        else:
            go_over([ctx], _is_worth_a_first_look, "No session has anything that is still to be learned from.", _LATER)


def _survey(ctx: Context, options: LearnOptions, asked_here: bool) -> list[History]:
    with _progress() as bar:
        task = bar.add_task("Looking for past sessions", total=None)

        def looking_at(root: str) -> None:
            bar.update(task, description=printable(f"Looking at {short_path(root)}"))

        return past_sessions.survey(ctx, options, asked_here, looking_at)


def _offer(ctx: Context, found: list[History], options: LearnOptions) -> None:
    for each in found:
        for text in each.notes:
            note(f"{short_path(each.root)}: {text}")
    if not (found := [each for each in found if not each.notes]):
        return
    if not (chosen := _choose(ctx, found, options)):
        say(f"Nothing was sent. {_LATER} offers this again.")
        return
    with_memory = _wants_memory(chosen)
    work = [(ctx if each.is_here else open_context(ctx.store, each.root, note), each) for each in chosen]
    with _resumable(_PAUSED):
        failure, unfinished = _learn(work, options)
        for place, history in work:
            if with_memory and history.memory:
                _stage_memory(place, history)
            for text in sync(place).removals:  # which also flags the facts that are no longer true
                note(text)
    if_none = "" if failure or unfinished else "No lasting rule was found in those sessions."
    go_over([place for place, _ in work], _is_worth_a_first_look, if_none, _LATER)
    if failure:
        raise LearnmdError(f"Not every session was learned from. Once that is mended, {_LATER} goes on from there.")


def _choose(ctx: Context, found: list[History], options: LearnOptions) -> list[History]:
    if not (sessions := sum(each.sessions for each in found)):
        return found if len(found) == 1 and found[0].is_here else _ask_which(ctx, found, options, "Look at them")
    places = f"{len(found):,} repositories" if found[1:] else short_path(found[0].root)
    say(f"Found {counted(sessions, 'session')} to learn from in {places}; {cost_of(found)}.", bold=True)
    return _ask_which(ctx, found, options, "Learn from them")


def _ask_which(ctx: Context, found: list[History], options: LearnOptions, verb: str) -> list[History]:
    if found[1:] or not found[0].sessions:
        for each in found[:_MOST_LISTED]:
            say(f"  {short_path(each.root)}{' (here)' * each.is_here}: {_holdings(each)}")
        if rest := found[_MOST_LISTED:]:
            say(f"  and {len(rest):,} more")
    limit = "" if options.no_cap else past_sessions.over_the_limit(ctx, found)
    for warning in filter(None, [past_sessions.without_a_model(found), limit]):
        say(warning)
    say("You will see every rule that this run finds before any is used or written.")
    if not (found[0].is_here and found[1:]):
        return found if click.confirm(f"{verb} now?", default=False) else []
    choices = {"yes": found[:1], "all": found, "no": []}
    question = f"{verb} now? [y] this repository, [a] all {len(found):,}, [n] not now"
    return choices[choose(question, list(choices), "n")]


def _holdings(history: History) -> str:
    counts = {
        "session": history.sessions,
        "call": history.calls.total(),
        "memory file": sum(map(len, history.memory.values())),
    }
    held = [counted(number, noun) for noun, number in counts.items() if number]
    return ", ".join(held + [f"{counted(history.proposed, 'rule')} to accept"] * bool(history.proposed))


def _wants_memory(chosen: Sequence[History]) -> bool:
    if not (files := [(agent, path) for each in chosen for agent, paths in each.memory.items() for path in paths]):
        return False
    keepers = " and ".join(dict.fromkeys(AGENTS[agent] for agent, _ in files))
    question = f"Add {keepers}'s auto-memory ({counted(len(files), 'file')}) to the list? That takes no model call"
    return click.confirm(question, default=True)


def _stage_memory(ctx: Context, history: History) -> None:
    memory = scan([os.path.dirname(paths[0]) for paths in history.memory.values()], ctx.settings)
    stage(ctx, memory)
    for text in memory.notes:
        note(text)


def _learn(work: Sequence[tuple[Context, History]], options: LearnOptions) -> tuple[bool, bool]:
    """Returns whether anything failed, and whether turns were left."""
    work = [(ctx, history) for ctx, history in work if history.sessions]
    total, calls = sum(history.calls.total() for _, history in work), 0
    failed = unfinished = False
    notes: dict[str, None] = {}
    with _progress() as bar:
        task = bar.add_task("", total=total or None)
        for ctx, history in work:
            bar.update(task, description=printable(f"Learning from {short_path(history.root)} (Ctrl-C pauses)"))
            agreed = dataclasses.replace(
                options, proposes=True, agreed_calls=history.calls.total(), after_call=lambda: bar.advance(task)
            )
            try:
                report = pipeline.learn(ctx, agreed, note)
                calls, said, error = calls + report.mining.calls, report.outcome.notes, report.error
                unfinished |= report.mining.unfinished
            except LearnmdError as failure:
                said, error = [], str(failure)
            where = f"{short_path(history.root)}: " if work[1:] else ""
            notes |= dict.fromkeys(where + text for text in [*said, error] if text)
            failed |= bool(error)
    for text in notes:
        note(text)
    if calls:
        say(f"That took {counted(calls, 'model call')}.")
    return failed, unfinished


def _is_worth_a_first_look(card: Card) -> bool:
    """Besides the short list: what was said long ago, and what was imported."""
    return card.reason == "old" or card.origin == "imported"


def _progress() -> Progress:
    steps = TaskProgressColumn("{task.completed:.0f} of about {task.total:.0f} calls")
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(20), steps, TimeElapsedColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True)


@contextlib.contextmanager
def _resumable(message: str) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, click.Abort):
        say(f"\n{message}")
        raise SystemExit(_INTERRUPTED) from None
