"""What learnmd does without being asked. The miners are imported on use, since a prompt may be waiting for a sync."""

import time
from collections.abc import Callable
from typing import TypeVar

from updater.app.curate.sync import catch_up
from updater.app.learn import embeddings, hook_journal
from updater.app.learn.run_notes import in_brief, unheard
from updater.cards import runs
from updater.errors import LearnmdError
from updater.recall import snapshots
from updater.safety.redaction import redact
from updater.store import locks, markers
from updater.workspace import autolearn, cadence, notices, sessions
from updater.workspace.context import Context

_Result = TypeVar("_Result")
_RETRY_SECONDS = 0.5


def refresh(ctx: Context) -> None:
    """Bring the store and this checkout's snapshot up to date, for a hook that may be waiting."""
    snapshots.write_provisional(ctx)
    hook_journal.take_in(ctx.store)
    if not autolearn.is_excluded(ctx):
        catch_up(ctx)
        embeddings.refresh_later(ctx)
    snapshots.write(ctx)
    sessions.prune(ctx.store)


def _claim(ctx: Context) -> bool:
    """Whether learning is on, the cadence allows a run, and the caller is the one to make it."""
    try:
        hook_journal.take_in(ctx.store)
        if autolearn.is_on(ctx) and cadence.claim(ctx):
            return True
        cadence.copy_for_hooks(ctx)  # theirs may have misled them
        return False
    finally:
        markers.release(cadence.run_marker(ctx.checkout))


def run_if_due(ctx: Context, agent: str = "") -> str:
    """One automatic run, in this process. Returns the line for the user, which is empty if there is no news.

    `agent` is given only if the environment is that of one of its sessions.
    """
    from updater.app.learn.pipeline import LearnOptions, learn

    options = LearnOptions(agent=agent, automatic=True)
    try:
        report = _if_due(ctx, lambda: learn(ctx, options, lambda _: None))
    except LearnmdError as error:
        return _failure(ctx, str(error))
    if report is None:
        return ""
    failure = _failure(ctx, report.error)
    return " ".join(filter(None, [report.outcome.summary(), failure, *unheard(ctx, report.outcome.notes)]))


def offer_if_due(ctx: Context, agent: str) -> str:
    """With the `agent` backend: the follow-up that starts an automatic run in the session, if there is work."""
    from updater.app.learn import in_session

    begun = _if_due(ctx, lambda: in_session.begin(ctx, agent, automatic=True))
    if begun is None:
        return ""
    outcome, follow_up = begun
    notices.post(ctx.checkout, " ".join(filter(None, [outcome.summary(), *unheard(ctx, outcome.notes)])))
    return follow_up


def quick_pass(ctx: Context) -> None:
    """Take plainly stated rules into cards: no model, no change to AGENTS.md, and the excerpts stay queued."""
    finished = False
    while not finished:
        began = cadence.of(ctx)
        if _may_learn(ctx):
            _read_locally(ctx)
        finished = cadence.finish_reading(ctx, began)


def _read_locally(ctx: Context) -> None:
    from updater.app.curate.outcome import outcome_of
    from updater.app.curate.publish import Publication
    from updater.app.curate.upkeep import flag_new_facts
    from updater.app.learn.mine import mine_quickly
    from updater.app.learn.scan import scan

    with locks.learner_lock(ctx.workspace, lambda _: None), runs.recorded(ctx, "quick") as actor:
        refresh(ctx)
        warnings = scan(ctx).warnings
        mine_quickly(ctx, actor)
        flag_new_facts(ctx, actor)
        summary = outcome_of(ctx, actor, Publication()).summary()
    notices.post(ctx.checkout, " ".join(filter(None, [summary, *unheard(ctx, in_brief(ctx, warnings))])))


def _may_learn(ctx: Context) -> bool:
    """The user may have opted out in a tool that they used before."""
    from updater.app.learn.moving_over import move_over

    warnings = " ".join(move_over(ctx))
    notices.post_once(ctx, "warnings about other tools", warnings, warnings)
    return autolearn.is_on(ctx)


def _if_due(ctx: Context, run: Callable[[], _Result]) -> _Result | None:
    """None if no run is due, there is nothing to do, or another full run is doing it."""
    from updater.app.learn.scan import transcript_times

    if not _claim(ctx):
        return None
    while _may_learn(ctx) and max(transcript_times(ctx).values(), default=0) > cadence.of(ctx).last_run:
        was_reading = cadence.is_reading(ctx.checkout)
        try:
            return run()
        except locks.BusyError:
            # A session that ends straight after its last turn starts a quick pass, which is no stand-in for this run.
            if not (was_reading or cadence.is_reading(ctx.checkout)):
                break
        time.sleep(_RETRY_SECONDS)
    cadence.release(ctx)
    return None


def _failure(ctx: Context, error: str) -> str:
    """Only the first of a series of failures interrupts the user; `status` and `doctor` show the latest."""
    return f"Automatic learning failed: {redact(error)}" if error and cadence.of(ctx).attempts <= 1 else ""
