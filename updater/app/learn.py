"""The main job: transcripts in, a well-kept AGENTS.md out."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from updater.app import runs
from updater.app.mine import MineOptions, MineReport, mine
from updater.app.outcome import Outcome, outcome_of
from updater.app.publish import INVITED, Publication, publish
from updater.app.scan import ScanReport, scan
from updater.app.sync import sync
from updater.core.context import Context
from updater.core.errors import LearnmdError

Progress = Callable[[int, int], None]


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


def learn(
    ctx: Context, options: LearnOptions, announce: Callable[[str], None], progress: Progress | None = None
) -> LearnReport:
    with runs.learner_lock(ctx, None if options.mining.automatic else announce):
        if not options.mining.dry_run:
            return _run(ctx, options, announce, progress)
        with closing(ctx.store.scratch_copy()) as scratch:
            return _run(Context(scratch, ctx.cwd), options, announce, progress)


def _run(
    ctx: Context, options: LearnOptions, announce: Callable[[str], None], progress: Progress | None
) -> LearnReport:
    automatic, dry_run = options.mining.automatic, options.mining.dry_run
    with runs.recorded(ctx, "auto" if automatic else "learn") as actor:
        if not automatic:
            ctx.set_mark(INVITED)
        synced = sync(ctx)
        scanned = scan(ctx, options.transcripts, options.reread, progress)
        mined = mine(ctx, actor, options.mining, announce)
        written, error = Publication(), mined.error
        try:
            if (options.mining.backend or ctx.settings.backend) != "none":
                written = publish(ctx, actor, automatic=automatic, fill=not automatic, dry_run=dry_run)
        except LearnmdError as failure:  # what was mined is stored, and should still be reported
            error = f"{error} {failure}".strip()
        runs.record_error(ctx, actor, error)
        notes = [*synced.notes, *scanned.warnings, *mined.notes, *([] if error else filter(None, [synced.error]))]
        return LearnReport(scanned, mined, outcome_of(ctx, actor, written, notes), written.postponed, error)
