"""Taking in what people did, to the guides and to card files, and telling them what came of it."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass

from updater.agents_md import baseline, versions
from updater.agents_md.document import CAP
from updater.agents_md.finding import guide_names, read_guide
from updater.app.curate import clock, upkeep
from updater.app.curate.hand_edits import NotNowError, take_in, take_in_siblings
from updater.app.enforce.standing import lapse_line
from updater.cards import queries
from updater.cards.files import sync_files
from updater.cards.model import Card
from updater.cards.operations import HAND_EDIT
from updater.errors import LearnmdError
from updater.recall import snapshots
from updater.recall.scope import WITH_CARRIERS
from updater.store.home import stamp
from updater.store.locks import writer_lock
from updater.units import first_few
from updater.workspace import freshness, notices
from updater.workspace.checkout import AGENTS_MD
from updater.workspace.context import Context

# Facts go stale and candidates expire while no watched file changes, so `catch_up` also syncs this often.
_FRESH_SECONDS = 300
_TOLD = "last event looked at for removals"
_MOST_IDS = 2 * CAP
_AWAY = """SELECT 1 FROM published p JOIN cards ON id = card
           WHERE workspace = ? AND p.text != '' AND status = 'live' AND origin != 'adopted'
           AND NOT EXISTS (SELECT 1 FROM placements WHERE checkout = ? AND card = id AND place != 'absent')"""
# Between them, these change with a fetch, a stash, and the deletion of a branch.
_SHARED_GIT_FILES = ("FETCH_HEAD", "config", "packed-refs", "logs/refs/stash", "reftable/tables.list")


@dataclass(frozen=True)
class SyncReport:
    events: list[queries.Event]
    removals: list[str]  # lines that no later report repeats
    notes: list[str]
    error: str  # why a guide could not be read


def catch_up(ctx: Context) -> str:
    """Sync if there is reason to, and tell the user once of what is wrong. Returns why a guide cannot be read."""
    look = freshness.last_look(ctx)
    if not (look.changes() or look.problem or look.needs_sweep or abs(time.time() - look.at) > _FRESH_SECONDS):
        return ""
    report = sync(ctx)
    for line in () if ctx.is_dry_run else report.removals:
        notices.post(ctx.checkout, line)
    problems = " ".join(list(filter(None, [report.error, *report.notes]))[:3])
    notices.post_once(ctx, "problems found by sync", problems, problems)
    return report.error


def sync(ctx: Context) -> SyncReport:
    last_event = _last_event(ctx)
    clock.follow(ctx.store)
    with writer_lock(ctx.workspace):
        look, further = freshness.look_at(ctx.checkout, queries.guide_files(ctx)), _further_stamps(ctx)
        notes = sync_files(ctx)
        take_in_siblings(ctx)
        try:
            layout, seen = take_in(ctx)
            upkeep.flag_stale(ctx)
            found = {os.path.join(ctx.checkout.root, name): guide.stamp for name, guide in layout.guides.items()}
            look.stamps = (further if _is_in_flight(ctx, seen.files) else {}) | found | (look.stamps or {})
        except NotNowError as reason:
            notes.append(str(reason))
            if conflicted := _settleable(ctx):
                look.stamps, look.conflict = conflicted | (look.stamps or {}), " ".join(conflicted.values())
        except LearnmdError as failure:
            look.problem = str(failure)
        _note_guides_rules(ctx, look)
        freshness.record(ctx, look)
        removals = [*_untold_removals(ctx, last_event), *filter(None, [lapse_line(ctx)])]
    upkeep.expire_candidates(ctx)
    snapshots.write(ctx)
    ours = "id > ? AND run IS NULL AND card IN (SELECT id FROM cards WHERE workspace = ? OR scope = 'global')"
    return SyncReport(queries.events(ctx.store, ours, last_event, ctx.workspace), removals, notes, look.problem)


def _note_guides_rules(ctx: Context, look: freshness.Look) -> None:
    """Which of the cards that carry checks for a guide's rule apply here."""
    root, carriers = ctx.checkout.root, f"guide != '' AND status = 'live' AND {WITH_CARRIERS}"
    for card in queries.select(ctx.store, carriers, ctx.workspace, root):
        from updater.agents_md.guides import is_given

        look.stamps = {(path := os.path.join(root, card.guide)): stamp(path)} | (look.stamps or {})
        look.said += [card.id] * is_given(root, card.guide, card.text)


def _settleable(ctx: Context) -> dict[str, str]:
    """The stamp of each guide that has a merge conflict in its learned sections."""
    from updater.agents_md.merges.resolution import can_settle

    root, found = ctx.checkout.root, {}
    for name in {*guide_names(root, ctx.settings.file), *queries.guide_files(ctx)}:
        with suppress(LearnmdError, OSError):
            guide = read_guide(root, name)
            if guide.document.conflicted and can_settle(guide.document.data):
                found[os.path.join(root, name)] = guide.stamp
    return dict(sorted(found.items()))


def _is_in_flight(ctx: Context, guides: list[str]) -> bool:
    """Whether a bullet could be taken out while these stay as they are. Only then do hooks pay for watching more."""
    checkout = ctx.checkout
    if ctx.store.value(_AWAY, ctx.workspace, checkout.root):
        return True
    # A worktree's commits must be seen before it is removed.
    return checkout.is_worktree and versions.Versions(checkout, guides).is_modified()


def _further_stamps(ctx: Context) -> dict[str, str]:
    checkout = ctx.checkout
    paths = [path for other in baseline.load_others(ctx) if not other.is_gone for path in other.paths]
    if checkout.git_dir:
        paths += (os.path.join(checkout.common_dir, name) for name in _SHARED_GIT_FILES)
        paths += versions.reflog(checkout.git_dir), os.path.join(checkout.git_dir, "FETCH_HEAD")
    return {path: stamp(path) for path in paths}


def _untold_removals(ctx: Context, last_event: int) -> list[str]:
    """A write takes in edits too, so these go back to the last sync."""
    told, latest = ctx.state(_TOLD), _last_event(ctx)
    if told == latest:
        return []
    ctx.set_state(_TOLD, latest)
    removed = """workspace = ? AND reason IN ('deleted', 'taken_out') AND id IN
                 (SELECT card FROM events WHERE id > ? AND actor = ? AND action IN ('rejected', 'withheld'))"""
    cards = queries.select(ctx.store, removed, ctx.workspace, last_event if told is None else told, HAND_EDIT.name)
    groups = ([card for card in cards if card.status == status] for status in ("rejected", "candidate"))
    return [_removal_line(group) for group in groups if group]


def _removal_line(cards: list[Card]) -> str:
    rules = first_few([card.text for card in cards])
    ids = " ".join(card.id for card in cards[:_MOST_IDS]) + (" ..." if cards[_MOST_IDS:] else "")
    guides = ", ".join(dict.fromkeys(card.reason_detail or AGENTS_MD for card in cards))
    what, command = f"Deleted from {guides}, so no longer used", "restore"
    if cards[0].is_withheld:
        what, command = f"Gone from {guides}, so not used until you review", "approve"
    return f"{what}: {rules}. To bring {'them' if cards[1:] else 'it'} back, run `learnmd cards {command} {ids}`."


def _last_event(ctx: Context) -> int:
    return int(ctx.store.value("SELECT coalesce(max(id), 0) FROM events"))
