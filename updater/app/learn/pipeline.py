"""The main job: transcripts in, a well-kept AGENTS.md out."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from updater.app.curate import changes, runs
from updater.app.curate.outcome import Outcome, outcome_of
from updater.app.curate.publish import INVITED, Publication, publish
from updater.app.curate.sync import sync, take_in_siblings
from updater.app.learn import embeddings, hook_journal
from updater.app.learn.mine import MineOptions, MineReport, mine
from updater.app.learn.moving_over import move_over
from updater.app.learn.scan import Progress, ScanReport, scan
from updater.app.report.status import to_review
from updater.app.setup import backups
from updater.errors import LearnmdError
from updater.transcripts.queue import backlog
from updater.workspace import autolearn, cadence
from updater.workspace.context import Context

NOTHING_NEW = "No high-signal memory updates."


@dataclass(frozen=True)
class LearnOptions:
    transcripts: Sequence[str] = ()  # empty: find the workspace's
    reread: bool = False
    mining: MineOptions = field(default_factory=MineOptions)


@dataclass(frozen=True)
class LearnReport:
    scan: ScanReport
    mining: MineReport
    outcome: Outcome
    postponed: bool
    error: str

    @property
    def found_nothing(self) -> bool:
        return not (self.outcome.diff or self.error or self.postponed)


def learn(
    ctx: Context, options: LearnOptions, announce: Callable[[str], None], progress: Progress | None = None
) -> LearnReport:
    _refuse_if_excluded(ctx)
    hook_journal.take_in(ctx.store)
    with runs.learner_lock(ctx, None if options.mining.automatic else announce):
        if not options.mining.dry_run:
            report = _run(ctx, options, announce, progress)
            report.outcome.notes.extend(filter(None, [backups.take_if_due(ctx.store)]))
            return report
        with closing(ctx.store.scratch_copy()) as scratch:
            return _run(Context(scratch, ctx.cwd), options, announce, progress)


def save_rule(ctx: Context, text: str) -> Outcome:
    """`/learn TEXT`. It is a preference unless the local miner reads it as a description of the project."""
    from updater.mining.local.reading import statements
    from updater.mining.local.wording import without_lead_in

    _refuse_if_excluded(ctx)
    kinds = {statement.kind for statement in statements(text)}
    return changes.add(ctx, without_lead_in(text), kind="fact" if kinds == {"fact"} else "preference")


def _refuse_if_excluded(ctx: Context) -> None:
    if autolearn.is_excluded(ctx):
        raise LearnmdError("This folder is excluded, so nothing is learned here; take it out of the `exclude` setting.")


def _run(
    ctx: Context, options: LearnOptions, announce: Callable[[str], None], progress: Progress | None
) -> LearnReport:
    automatic, dry_run = options.mining.automatic, options.mining.dry_run
    backend, began = options.mining.backend or ctx.settings.backend, cadence.of(ctx)
    with runs.recorded(ctx, "auto" if automatic else "learn") as actor:
        if not automatic and backend != "none":
            ctx.set_state(INVITED)
        take_in_siblings(ctx)
        synced = sync(ctx)
        moved = [] if automatic else move_over(ctx, opt_out=not dry_run)  # the worker has done it already
        scanned = scan(ctx, options.transcripts, options.reread, progress)
        mined = mine(ctx, actor, options.mining, announce)
        written, error = Publication(), mined.error
        try:
            if backend != "none":
                written = publish(ctx, actor, automatic=automatic, fill=not automatic, dry_run=dry_run)
        except LearnmdError as failure:  # what was mined is stored, and should still be reported
            error = f"{error} {failure}".strip()
        runs.record_error(ctx, actor, error)
        # With the `agent` backend the session's answer is still to come, and a scan by hand has learned nothing.
        if not (error or options.transcripts or backend == "agent" or (backend == "none" and not automatic)):
            cadence.succeeded(ctx, began)
        notes = [*synced.notes, *moved, *scanned.warnings, *mined.notes]
        notes += [synced.error] if synced.error and not error else []
        notes += [] if dry_run else embeddings.refresh(ctx)
        in_terminal = not (automatic or options.mining.agent)
        if backend == "agent" and in_terminal and backlog(ctx.store, ctx.workspace)["waiting"]:
            notes.append("With the `agent` backend, the waiting turns are mined by /learn inside an agent.")
        outcome = outcome_of(ctx, actor, written, notes)
        mentioned = any("learnmd review" in text for text in (outcome.summary(), *outcome.notes))
        if not (automatic or mentioned) and (waiting := to_review(ctx)):
            outcome.notes.append(f"Cards waiting for `learnmd review`: {waiting}.")
        return LearnReport(scanned, mined, outcome, written.postponed, error)
