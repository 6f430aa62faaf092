"""Taking in what people did: hand edits of AGENTS.md, and card files."""

import contextlib
import dataclasses
import json
import os
import time
from dataclasses import dataclass
from pathlib import Path

from updater import __version__
from updater.agents_md import baseline, file, history
from updater.agents_md.baseline import Baseline
from updater.agents_md.document import Document, parse
from updater.agents_md.matching import Catalog, match
from updater.agents_md.reconcile import reconcile
from updater.app.curate import clock, upkeep
from updater.app.curate.opening import finish_merges
from updater.cards import queries
from updater.cards.files import sync_files
from updater.cards.operations import HAND_EDIT, apply
from updater.errors import LearnmdError
from updater.recall import snapshots
from updater.store import carryover
from updater.store.home import stamp
from updater.store.locks import writer_lock
from updater.workspace import freshness, notices
from updater.workspace.context import Context

_LOOKS = 5
# Facts go stale and candidates expire while no watched file changes, so `catch_up` also syncs this often.
_FRESH_SECONDS = 300
# A change to some cards writes only their bullets. Besides those, it looks at the cards that are or were in a file, and
# at whichever cards replace, or are replaced by, any of them.
_NEAR = "(SELECT value FROM json_each(?2) UNION SELECT card FROM placements UNION SELECT card FROM published)"
_CONCERNED = f"""(?2 IS NULL OR id IN {_NEAR} OR replaces IN {_NEAR}
                  OR id IN (SELECT replaces FROM cards WHERE id IN {_NEAR}))"""


class NotNowError(LearnmdError):
    """The file is in git's or an editor's hands. It will be ours again without anything being fixed."""


@dataclass(frozen=True)
class Guide:
    """AGENTS.md, with every hand edit in it accounted for."""

    path: Path
    data: bytes | None
    document: Document
    baseline: Baseline


@dataclass(frozen=True)
class SyncReport:
    events: list[queries.Event]
    notes: list[str]
    error: str  # why AGENTS.md could not be read


def catch_up(ctx: Context) -> str:
    """Sync if there is reason to, and tell the user once of what is wrong. Returns why AGENTS.md cannot be read."""
    look = freshness.last_look(ctx)
    if not (look.changes() or look.problem or look.needs_sweep or abs(time.time() - look.at) > _FRESH_SECONDS):
        return ""
    report = sync(ctx)
    problems = " ".join(list(filter(None, [report.error, *report.notes]))[:3])
    notices.post_once(ctx, "problems found by sync", problems, problems)
    return report.error


def sync(ctx: Context) -> SyncReport:
    last_event = ctx.store.value("SELECT coalesce(max(id), 0) FROM events")
    clock.follow(ctx.store)
    with writer_lock(ctx.workspace):
        look = freshness.look_at(ctx.checkout)
        notes = sync_files(ctx)
        try:
            take_in(ctx)
            upkeep.flag_stale(ctx)
        except NotNowError as reason:
            notes.append(str(reason))
        except LearnmdError as failure:
            look.problem = str(failure)
        freshness.record(ctx, look)
    upkeep.expire_candidates(ctx)
    snapshots.write(ctx)
    if held := len(baseline.held_cards(ctx)):
        notes.append(
            f"Changes to {held} of the bullets in AGENTS.md were rolled back; `learnmd review` asks about them."
        )
    ours = "id > ? AND run IS NULL AND card IN (SELECT id FROM cards WHERE workspace = ? OR scope = 'global')"
    return SyncReport(queries.events(ctx.store, ours, last_event, ctx.workspace), notes, look.problem)


def take_in_siblings(ctx: Context) -> None:
    """A bullet deleted in another checkout must not be copied into this one. Their problems are reported there."""
    sql = "SELECT checkout, stamp FROM baselines WHERE workspace = ? AND checkout != ?"
    with writer_lock(ctx.workspace):
        for root, seen in ctx.store.rows(sql, ctx.workspace, ctx.checkout.root):
            if stamp(os.path.join(root, "AGENTS.md")) not in ("", seen):
                with contextlib.suppress(LearnmdError, OSError):
                    sibling = Context(ctx.store, root)
                    if sibling.workspace == ctx.workspace:
                        take_in(sibling)


def take_in(ctx: Context) -> Guide:
    """Reconcile the file with its baseline. The caller holds the writer's lock."""
    finish_merges(ctx.store)
    for _ in range(_LOOKS):
        if guide := _look(ctx):
            return guide
    raise NotNowError("AGENTS.md keeps being saved, so it is left alone; run `learnmd learn` afterwards.")


def _look(ctx: Context) -> Guide | None:
    """None if the file was saved meanwhile: what was read may be half of it, which would look like deletions."""
    if operation := history.underway(ctx.checkout):
        raise NotNowError(f"A {operation} is under way, so AGENTS.md is left alone; run `learnmd learn` after it.")
    path = file.target(ctx.checkout)
    file.recover(ctx, path)
    position = history.position(ctx.checkout)
    now = dataclasses.replace(position, stamp=stamp(str(path)))
    data = file.read(path)
    document = parse(data or b"")
    if document.conflicted:
        raise NotNowError(
            "AGENTS.md holds conflict markers, so it is left alone; resolve them and run `learnmd learn`."
        )
    old = baseline.load(ctx)
    # Once reconciling has found nothing to do in these, it need not look at them again.
    inputs = f"{__version__} {file.digest(data)} {freshness.revision(ctx.store)} {ctx.settings.preferences}"
    settled = f"settled: {ctx.checkout.root}"
    if old and dataclasses.replace(old, placements={}) == now and ctx.state(settled) == inputs:
        return Guide(path, data, document, old) if file.is_settled(path, now.stamp) else None
    catalog = load_catalog(ctx)
    matched = match(document, catalog, old.placements if old else {})
    present = set(matched.values())
    lost = {
        text
        for card, texts in catalog.wordings.items()
        if card not in present
        for text in texts
        if _is_live(catalog, card)
    }
    dated = len(matched) < len(document.bullets) or not present.isdisjoint(catalog.taken_out)
    facts = history.gather(ctx.checkout, str(path), document, old or Baseline(), now, lost, dated)
    if history.position(ctx.checkout) != position or history.underway(ctx.checkout):
        raise NotNowError("git is changing the checkout, so AGENTS.md is left alone; run `learnmd learn` after it.")
    if not file.is_settled(path, now.stamp):
        return None
    outcome = reconcile(old, now, document, facts, catalog)
    now = dataclasses.replace(now, placements=outcome.placements)
    if now != old or outcome.operations:
        with ctx.store.transaction():
            apply(ctx.store, outcome.operations, HAND_EDIT)
            baseline.save(ctx, now, outcome.published)
    else:
        ctx.set_state(settled, inputs)
    if outcome.operations:
        carryover.save(ctx.store)
    return Guide(path, data, document, now)


def load_catalog(ctx: Context) -> Catalog:
    about = None if ctx.about is None else json.dumps(list(ctx.about))
    cards = queries.select(ctx.store, f"workspace = ?1 AND origin != 'file' AND {_CONCERNED}", ctx.workspace, about)
    overriding = "SELECT replaces FROM cards WHERE replaces != '' AND status = 'live' AND checkout = ?"
    return Catalog(
        workspace=ctx.workspace,
        cards={card.id: card for card in cards},
        published=baseline.load_published(ctx),
        wordings=baseline.load_wordings(ctx),
        taken_out=baseline.load_taken_out(ctx),
        hand_worded=baseline.load_hand_worded(ctx),
        share_preferences=ctx.settings.preferences == "shared",
        overridden=frozenset(ctx.store.column(overriding, ctx.checkout.root)),
    )


def _is_live(catalog: Catalog, card: str) -> bool:
    return card in catalog.cards and catalog.cards[card].status == "live"
