"""Taking back the last run."""

import dataclasses
import math
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from updater.agents_md import file
from updater.agents_md.baseline import Baseline
from updater.agents_md.diffs import diff
from updater.agents_md.finding import read_guide
from updater.agents_md.layout import Layout, folder_of
from updater.agents_md.matching import Catalog, match
from updater.agents_md.patch import Patch, load_patches
from updater.agents_md.splice import Remove, splice
from updater.app.curate.hand_edits import load_catalog, take_in
from updater.app.curate.outcome import Outcome, outcome_of
from updater.app.curate.publish import Publication, baseline_after
from updater.cards import queries, runs
from updater.cards.model import Card
from updater.cards.operations import HAND_EDIT, IMPORT, Change, apply
from updater.errors import LearnmdError
from updater.store import locks
from updater.workspace.context import Context

_UNDONE = {"status": "retired", "reason": "undone"}


def undo(ctx: Context, expected_run: int | None = None) -> Outcome:
    """Cards and bytes go back to what they were. Whatever people have edited since stays as they left it."""
    with locks.learner_lock(ctx.workspace, None), locks.writer_lock(ctx.workspace):
        layout, seen = take_in(ctx)
        run = last_run(ctx)
        if run is None:
            raise LearnmdError("No run has changed anything in this workspace, so there is nothing to undo.")
        if expected_run not in (None, run["id"]):
            raise LearnmdError("That is no longer the last change, so nothing was undone; look again first.")
        patches = load_patches(run["patch"]) if os.path.isdir(run["checkout"]) else []
        if patches and run["checkout"] != ctx.checkout.root:
            raise LearnmdError(f"The last run wrote {patches[0].file} in {run['checkout']}; run `learnmd undo` there.")
        with runs.recorded(ctx, "undo") as actor:
            edited = _edited_by_hand(ctx, run)
            changes = [change for change in _reversals(ctx, run, patches) if change.card not in edited]
            # Taking back an import says nothing against its cards, so the other machine must not hear of it.
            is_import = ctx.store.value("SELECT 1 FROM events WHERE run = ? AND actor = ?", run["id"], IMPORT.name)
            # Cards first: if we die before the write, the next run brings the file into line with them.
            with ctx.store.transaction():
                apply(ctx.store, changes, dataclasses.replace(IMPORT, run=actor.run) if is_import else actor)
                runs.mark_undone(ctx.store, run["id"])
            return outcome_of(ctx, actor, Publication("".join(_revert(ctx, layout, seen, patches, edited))))


def _revert(ctx: Context, layout: Layout, seen: Baseline, patches: Sequence[Patch], edited: set[str]) -> Iterator[str]:
    """Yields the diff of each file."""
    root, catalog = ctx.checkout.root, load_catalog(ctx)
    for patch in reversed(patches):
        # The guide may have been renamed, or merged into another.
        places = (seen.placements[card] for card in patch.published if card in seen.placements)
        files = [each.file for each in places if each.is_bullet and not os.path.exists(Path(root, patch.file))]
        name = next(iter(files), patch.file)
        if name not in layout.guides:  # the run took out its last bullet
            layout = Layout([*layout.guides.values(), read_guide(root, name, folder_of(name))])
            seen = dataclasses.replace(seen, files=list(layout.guides))
        guide = layout.guides[name]
        if guide.data is None or (data := patch.revert(guide.document)) == guide.data:
            continue
        data, kept_out = _without_screened(layout.with_data(guide.name, data), guide.name, seen, catalog)
        published = {
            card: state or (catalog.cards[card].kind, "")
            for card, state in patch.published.items()
            if card in catalog.cards and card not in edited | kept_out
        }
        layout = layout.with_data(guide.name, data)
        seen = baseline_after(layout, seen, catalog)
        if not file.replace(ctx, file.Write(guide.name, guide.data, data, seen, published)):
            raise LearnmdError(f"{guide.name} was saved during the undo; run `learnmd learn` to finish it.")
        yield diff(guide.name, guide.data, data)


def _without_screened(layout: Layout, name: str, seen: Baseline, catalog: Catalog) -> tuple[bytes | None, set[str]]:
    """The run may have taken out a bullet that is still private or held. Returns the file without, and those cards."""
    guide = layout.guides[name]
    returning = {
        bullet: card
        for bullet, card in match(layout, catalog, {}).items()
        if bullet.file == name and card not in seen.placements and _is_screened(catalog.cards[card])
    }
    return splice(guide.document, list(map(Remove, returning))) if returning else guide.data, set(returning.values())


def _is_screened(card: Card) -> bool:
    return card.private or card.status == "candidate" or card.reason == "credential"


def last_run(ctx: Context, before: float = math.inf) -> sqlite3.Row | None:
    """The run that `undo` would take back. A restored store does not know which was last."""
    return ctx.store.row(
        """SELECT * FROM runs WHERE workspace = ? AND trigger != 'undo' AND NOT undone AND started_at > ? AND id < ?
           AND (patch IS NOT NULL OR EXISTS (SELECT 1 FROM events WHERE run = runs.id AND after != '{}'))
           ORDER BY id DESC LIMIT 1""",
        *(ctx.workspace, ctx.store.restored_at(), before),
    )


def _edited_by_hand(ctx: Context, run: sqlite3.Row) -> set[str]:
    """Since the run began to change things; its first act was to take in earlier edits."""
    first = ctx.store.value("SELECT min(at) FROM events WHERE run = ?", run["id"])
    since = first or run["finished_at"] or run["started_at"]
    return set(ctx.store.column("SELECT card FROM events WHERE actor = ? AND at >= ?", HAND_EDIT.name, since))


def _reversals(ctx: Context, run: sqlite3.Row, patches: Sequence[Patch]) -> Iterator[Change]:
    events = queries.events(ctx.store, "run = ?", run["id"])
    for event in reversed(events):
        if event.before:
            yield Change(event.card, event.before, "undone")
    # With the run's own cards goes one from a quick pass that it first wrote, or the next would write it again.
    changed = {event.card for event in events if event.before}
    quick = """SELECT card FROM events JOIN runs ON runs.id = run WHERE trigger = 'quick' AND run > coalesce(
        (SELECT max(id) FROM runs WHERE workspace = ? AND id < ? AND trigger IN ('learn', 'auto')), 0)"""
    recent = set(ctx.store.column(quick, ctx.workspace, run["id"]))
    first_written = [c for patch in patches for c, was in patch.published.items() if was is None and c in recent]
    added = [event.card for event in events if event.after and not event.before]
    is_mining = run["trigger"] in ("learn", "auto")
    checked = [event.card for event in events if is_mining and event.before.get("draft") and event.card in recent]
    for card in dict.fromkeys([*added, *checked, *(card for card in first_written if card not in changed)]):
        yield Change(card, _UNDONE | {"said_at": time.time()}, "undone")
