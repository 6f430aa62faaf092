"""Taking back a run."""

import dataclasses
import json
import math
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from updater.agents_md import file
from updater.agents_md.baseline import Baseline
from updater.agents_md.diffs import diff
from updater.agents_md.document import CAP
from updater.agents_md.finding import read_guide
from updater.agents_md.layout import Layout, folder_of
from updater.agents_md.matching import Catalog, match
from updater.agents_md.patch import Patch, dump_patches, load_patches, record_of
from updater.agents_md.splice import Remove, splice
from updater.app.curate.changes import change
from updater.app.curate.hand_edits import load_catalog, take_in
from updater.app.curate.opposites import in_the_way
from updater.app.curate.outcome import Outcome, UnwrittenError, outcome_of
from updater.app.curate.publish import Publication, baseline_after
from updater.cards import queries, runs
from updater.cards.model import Card
from updater.cards.operations import HAND_EDIT, IMPORT, Actor, Change, apply
from updater.errors import LearnmdError
from updater.store import locks
from updater.units import first_few, with_full_stop
from updater.workspace.context import Context

_UNDONE = {"status": "retired", "reason": "undone"}


def undo(ctx: Context, number: int | None = None) -> Outcome:
    """Of the last run, or of the one with this number. Cards and bytes go back to what they were, and whatever people
    have edited since stays as they left it."""
    with locks.learner_lock(ctx.workspace, None), locks.writer_lock(ctx.workspace):
        run = _chosen(ctx, number)
        patches = load_patches(run["patch"]) if os.path.isdir(run["checkout"]) else []
        if patches and run["checkout"] != ctx.checkout.root:
            there = Context(ctx.store, run["checkout"])
            if number is None or there.workspace != ctx.workspace:
                raise LearnmdError(f"That run wrote {patches[0].file} in {run['checkout']}; run `learnmd undo` there.")
            ctx = there
        layout, seen = take_in(ctx)
        if number is not None:
            _require_nothing_built_on(ctx, run, patches, layout)
        if run["trigger"] == "undo":
            return _redo(ctx, run)
        with runs.recorded(ctx, "undo") as actor:
            edited, reversals = _edited_by_hand(ctx, run), list(_reversals(ctx, run, patches))
            changes = [each for each in reversals if each.card not in edited]
            # Taking back an import says nothing against its cards, so the other machine must not hear of it.
            is_import = ctx.store.value("SELECT 1 FROM events WHERE run = ? AND actor = ?", run["id"], IMPORT.name)
            # Cards first: if we die before the write, the next run brings the file into line with them.
            with ctx.store.transaction():
                apply(ctx.store, changes, dataclasses.replace(IMPORT, run=actor.run) if is_import else actor)
                runs.mark_undone(ctx.store, run["id"])
            left = _texts(ctx, edited.intersection(each.card for each in reversals))
            notes = [with_full_stop(f"Edited by hand since, and left so: {first_few(left)}")] if left else []
            try:
                written = Publication("".join(_revert(ctx, actor, layout, seen, patches, edited)))
            except LearnmdError as error:
                raise UnwrittenError(str(error), outcome_of(ctx, actor, Publication(), notes)) from None
            return outcome_of(ctx, actor, written, notes)


def _chosen(ctx: Context, number: int | None) -> sqlite3.Row:
    if number is None:
        if run := last_run(ctx):
            return run
        raise LearnmdError("No run has changed anything in this workspace, so there is nothing to undo.")
    select = f"SELECT *, {runs.REVERSIBLE} AS undoable FROM runs WHERE workspace = ? AND id = ?"
    if not (run := ctx.store.row(select, ctx.workspace, number)):
        raise LearnmdError(f"This workspace has no run {number}; `learnmd log` numbers them.")
    if not run["undoable"]:
        raise LearnmdError("That is undone already." if run["undone"] else "That run has nothing that can be undone.")
    return run


def _require_nothing_built_on(ctx: Context, run: sqlite3.Row, patches: Sequence[Patch], layout: Layout) -> None:
    """A run can be undone out of turn if nothing since has touched its cards, or stands where they would come back."""
    since = runs.REVERSIBLE if run["trigger"] == "undo" else runs.UNDOABLE
    later = ctx.store.rows(f"SELECT * FROM runs WHERE id > ? AND {since}", run["id"])
    theirs, edited = {card for each in later for card in _cards_of(ctx, each)}, _edited_by_hand(ctx, run)
    reversals = [each for each in _reversals(ctx, run, patches) if each.card not in edited]
    if changed := theirs & _cards_of(ctx, run):
        cause = f"A later change is about {first_few(_texts(ctx, changed))} too"
    elif rivals := in_the_way(ctx, reversals, theirs | edited):
        cause = f"The same or the opposite has come in since, as {first_few([card.text for card in rivals])}"
    elif any(_overfills(patch, layout) for patch in patches) and any(each["patch"] for each in later):
        cause = "A later change has taken that bullet's place"
    else:
        return
    raise LearnmdError(f"{cause}, so nothing was undone; take back the later change first.")


def _redo(ctx: Context, run: sqlite3.Row) -> Outcome:
    """Taking back an undo is a change like any other."""
    edited, events = _edited_by_hand(ctx, run), queries.events(ctx.store, "run = ?", run["id"])
    steps = [Change(event.card, event.before, "redone") for event in reversed(events)]
    steps += [Change(card, {}, "") for card in _cards_of(ctx, run)]  # so that their bullets are written
    outcome = change(ctx, "redo", lambda: [step for step in steps if step.card not in edited])
    runs.mark_undone(ctx.store, run["id"])
    return outcome


def _cards_of(ctx: Context, run: sqlite3.Row) -> set[str]:
    changed = ctx.store.column("SELECT card FROM events WHERE run = ? AND after != '{}'", run["id"])
    return {*changed, *(card for patch in load_patches(run["patch"]) for card in patch.published)}


def _overfills(patch: Patch, layout: Layout) -> bool:
    guide = layout.guides.get(patch.file)
    now = Counter(bullet.kind for bullet in guide.document.bullets) if guide else Counter()
    room = Counter(now)
    for kind, old, new in patch.bullets:
        room[kind] += bool(old) - bool(new)
    return any(count > max(CAP, now[kind]) for kind, count in room.items())


def _texts(ctx: Context, cards: Iterable[str]) -> list[str]:
    return [
        card.text for card in queries.select(ctx.store, "id IN (SELECT value FROM json_each(?))", json.dumps([*cards]))
    ]


def _revert(
    ctx: Context, actor: Actor, layout: Layout, seen: Baseline, patches: Sequence[Patch], edited: set[str]
) -> Iterator[str]:
    """Yields the diff of each file."""
    root, catalog, made = ctx.checkout.root, load_catalog(ctx), list[Patch]()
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
        made.append(record_of(guide.document, layout.guides[name].document, name, patch.published))
        if not file.replace(ctx, file.Write(name, guide.data, data, seen, published, actor.run, dump_patches(made))):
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
    """The run that `undo` would take back."""
    latest = f"SELECT * FROM runs WHERE workspace = ? AND id < ? AND {runs.UNDOABLE} ORDER BY id DESC LIMIT 1"
    return ctx.store.row(latest, ctx.workspace, before)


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
