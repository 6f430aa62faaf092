"""The main job: transcripts in, a well-kept AGENTS.md out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from updater.app.curate import changes, questions
from updater.app.curate.outcome import Outcome, outcome_of
from updater.app.curate.publish import INVITED, Publication, publish
from updater.app.curate.sync import sync
from updater.app.curate.upkeep import flag_new_facts
from updater.app.enforce import standing
from updater.app.learn import embeddings, hook_journal, run_notes
from updater.app.learn.mine import MineOptions, MineReport, mine
from updater.app.learn.moving_over import move_over
from updater.app.learn.scan import Progress, ScanReport, scan
from updater.app.setup import backups
from updater.cards import drafts, runs
from updater.cards.operations import Actor
from updater.errors import LearnmdError
from updater.recall import snapshots
from updater.store import locks
from updater.transcripts.queue import backlog
from updater.units import counted
from updater.workspace import autolearn, cadence
from updater.workspace.context import Context
from updater.workspace.exclusion import Exclusion
from updater.workspace.settings import SETTINGS

NOTHING_NEW = "No high-signal memory updates."
_OFFERED = "checks that the user has heard of"


@dataclass(frozen=True)
class LearnOptions(MineOptions):
    transcripts: Sequence[str] = ()  # empty: find the workspace's
    reread: bool = False
    proposes: bool = False  # the user will go over the result, so nothing is put in force or written


@dataclass(frozen=True)
class LearnReport:
    scan: ScanReport
    mining: MineReport
    outcome: Outcome
    postponed: bool
    error: str

    @property
    def found_nothing(self) -> bool:
        return not (self.outcome.diff or self.outcome.news or self.error or self.postponed or self.mining.unfinished)


def learn(
    ctx: Context, options: LearnOptions, announce: Callable[[str], None], progress: Progress | None = None
) -> LearnReport:
    require_learning(ctx)
    backend = backend_of(ctx, options)
    keep_queue = bool(options.backend) and backend == "local"
    hook_journal.take_in(ctx.store)  # the scan credits the cards that sessions were given
    with locks.learner_lock(ctx.workspace, None if options.automatic else announce):
        report = _run(ctx, replace(options, backend=backend, keep_queue=keep_queue), announce, progress)
        if not ctx.is_dry_run:
            report.outcome.beyond_diff.update(_newly_offered(ctx))
            report.outcome.notes.extend(filter(None, [*embeddings.refresh(ctx), backups.take_if_due(ctx.store)]))
    if not (options.automatic or options.proposes):
        report.outcome.notes.extend(_what_is_left(ctx, backend, options.agent, report.outcome))
    if not options.automatic:
        report.outcome.notes.extend(filter(None, [report.scan.unproven]))
    return report


def backend_of(ctx: Context, options: MineOptions) -> str:
    return str(SETTINGS["backend"].parse(options.backend, "--backend") if options.backend else ctx.settings.backend)


def save_rule(ctx: Context, text: str) -> Outcome:
    """`/learn TEXT`. It is a preference unless the local miner reads it as a description of the project."""
    from updater.mining.local.reading import statements
    from updater.mining.local.wording import without_lead_in

    require_learning(ctx)
    kinds = {statement.kind for statement in statements(text)}
    return changes.add(ctx, without_lead_in(text), kind="fact" if kinds == {"fact"} else "preference")


def require_learning(ctx: Context) -> None:
    ctx.settings.require_valid()
    if autolearn.is_excluded(ctx):
        snapshots.write(ctx)  # hooks do not notice a new link in an excluded folder
        raise LearnmdError(why_excluded(ctx))


def why_excluded(ctx: Context) -> str:
    """It names the entry, which may cover the folder through a link, a remote or an earlier name."""
    entries = (entry for entry in ctx.settings.exclude if Exclusion([entry], ctx.store).covers(ctx.cwd))
    return f"This folder is excluded, so nothing is learned here; take {' and '.join(entries)} out of `exclude`."


def _run(
    ctx: Context, options: LearnOptions, announce: Callable[[str], None], progress: Progress | None
) -> LearnReport:
    began = cadence.of(ctx)
    with runs.recorded(ctx, "auto" if options.automatic else "learn") as user:
        actor = replace(user, proposes=options.proposes)
        edit_notes, unreadable = _take_in_edits(ctx, options)
        scanned = scan(ctx, options.transcripts, options.reread, progress)
        mined = mine(ctx, actor, options, announce)
        drafts.drop_passed_over(ctx, actor)
        flag_new_facts(ctx, actor)
        written, unwritten = _publish(ctx, actor, options)

        if error := f"{mined.error} {unwritten}".strip():
            runs.record_error(ctx, actor, error)
        elif _covers_the_cadence(options):
            cadence.succeeded(ctx, began)
        warnings = run_notes.in_brief(ctx, scanned.warnings) if options.automatic else scanned.warnings
        notes = [*edit_notes, *warnings, *mined.notes, "" if error else unreadable]
        outcome = outcome_of(ctx, actor, written, filter(None, notes))
        return LearnReport(scanned, mined, outcome, written.postponed, error)


def _newly_offered(ctx: Context) -> dict[str, list[str]]:
    """Replay the checks, and name once each rule that is then offered."""
    if not standing.checked_cards(ctx):
        return {}
    from updater.app.enforce.replay import replay

    replay(ctx)
    told, offered = str(ctx.state(_OFFERED) or "").split(), [card for card, _, _ in standing.offers(ctx)]
    if not (new := [card for card in offered if card.id not in told]):
        return {}
    ctx.set_state(_OFFERED, " ".join([*told, *(card.id for card in new)]))
    return {"Could be enforced, as `learnmd review` shows": [card.text for card in new]}


def _take_in_edits(ctx: Context, options: LearnOptions) -> tuple[list[str], str]:
    """Returns notes, and why a guide cannot be read."""
    synced = sync(ctx)
    moved = [] if options.automatic else move_over(ctx)  # the worker has done it already
    return [*synced.removals, *synced.notes, *moved], synced.error


def _publish(ctx: Context, actor: Actor, options: LearnOptions) -> tuple[Publication, str]:
    """A failure is returned, since what was mined is stored and should still be reported."""
    if options.backend == "none" or options.proposes:
        return Publication(), ""
    if not options.automatic:
        ctx.set_state(INVITED)
    try:
        automatic = options.automatic
        return publish(ctx, actor, automatic=automatic, fill=not automatic, drafts=options.keep_queue), ""
    except LearnmdError as failure:
        return Publication(), str(failure)


def _covers_the_cadence(options: LearnOptions) -> bool:
    """With the `agent` backend the session's answer is still to come, and a scan by hand has learned nothing."""
    only_scanned = options.backend == "none" and not options.automatic
    return not (options.transcripts or options.backend == "agent" or only_scanned)


def _what_is_left(ctx: Context, backend: str, agent: str, outcome: Outcome) -> list[str]:
    notes = []
    if backend == "agent" and not agent and backlog(ctx.store, ctx.workspace)["waiting"]:
        notes.append("With the `agent` backend, the waiting turns are mined by /learn inside an agent.")
    # The news points to review if it names a candidate.
    pointed = any(card.status == "candidate" and not card.is_hunch for card in outcome.cards)
    if not pointed and (waiting := questions.count(ctx)):
        notes.append(f"`learnmd review` has {counted(waiting, 'rule')} for you to decide on.")
    return notes
