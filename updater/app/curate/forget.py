"""Erasing, as opposed to retiring: text, quotes and history leave the store."""

import time

import msgspec

from updater.agents_md import baseline
from updater.agents_md.baseline import Baseline
from updater.agents_md.patch import Patch
from updater.app.curate import changes, runs
from updater.app.curate.lookup import find_card
from updater.app.curate.outcome import Outcome
from updater.app.learn.scan import mark_read, transcript_times
from updater.app.setup import backups
from updater.cards.operations import Actor, Change, Erase, apply
from updater.errors import LearnmdError
from updater.store import carryover
from updater.transcripts import queue
from updater.transcripts.excerpts import Notes
from updater.workspace.context import Context


def forget_card(ctx: Context, name: str) -> Outcome:
    card = find_card(ctx, name)
    if card.origin == "file" and card.status != "retired":
        raise LearnmdError(f"Card {card.id} comes from {card.source}; delete that file and run `learnmd sync` first.")
    # Its bullet goes first, or the next run would adopt it.
    retire = Change(card.id, {"status": "retired", "said_at": time.time()}, "retired")
    outcome = changes.change(ctx, "forget", lambda: [retire])
    if (placed := (baseline.load(ctx) or Baseline()).placements.get(card.id)) and placed.is_bullet:
        raise LearnmdError(
            f"Card {card.id} is retired, but learnmd may not take its bullet out of AGENTS.md now; "
            f"delete the bullet and run `learnmd forget {card.id}` again."
        )
    with ctx.store.transaction():
        _drop_context(ctx, "IN (SELECT transcript FROM evidence WHERE card = ?)", card.id)
        queue.drop(ctx.store, "id IN (SELECT turn FROM evidence WHERE card = ?)", card.id)
        _drop_from_patches(ctx, card.id)
        apply(ctx.store, [Erase(card.id)], Actor("user"))
    _scrub(ctx)
    return Outcome([], set(), outcome.diff, [*outcome.notes, f"Forgot card {card.id} and its quotes."])


def forget_workspace(ctx: Context, alias: str = "") -> int:
    """Erase a workspace, by default this one, and return how many cards it had. Its AGENTS.md is left as it is."""
    store = ctx.store
    workspace = store.value("SELECT workspace FROM aliases WHERE alias = ?", alias) if alias else ctx.workspace
    if workspace is None:
        raise LearnmdError(f"There is no workspace {alias}; `learnmd status --all` lists them.")
    with runs.learner_lock(ctx, None), runs.writer_lock(ctx):
        if workspace == ctx.workspace:  # or the next run would learn it all again
            mark_read(ctx, transcript_times(ctx))
        with store.transaction():
            cards = store.column("SELECT id FROM cards WHERE workspace = ?", workspace)
            apply(store, map(Erase, cards), Actor("user"))
            store.run(
                """DELETE FROM evidence WHERE turn IN (SELECT id FROM excerpts WHERE workspace = ?)
                   AND card IN (SELECT id FROM cards WHERE scope = 'global')""",
                workspace,
            )
            _drop_context(ctx, "IN (SELECT name FROM readings WHERE workspace = ?)", workspace)
            queue.drop(store, "workspace = ?", workspace)
            store.run(
                "DELETE FROM card_files WHERE checkout IN (SELECT root FROM checkouts WHERE workspace = ?)", workspace
            )
            for table in "runs", "baselines", "workspace_state", "notices":
                store.run(f"DELETE FROM {table} WHERE workspace = ?", workspace)
    _scrub(ctx)
    return len(cards)


def _drop_from_patches(ctx: Context, card: str) -> None:
    wordings = ctx.store.column("SELECT fingerprint FROM wordings WHERE card = ?", card)
    for run, text in ctx.store.rows("SELECT id, patch FROM runs WHERE instr(patch, ?)", f'"{card}"'):
        patch = Patch.loads(text).without(card, wordings)
        ctx.store.run("UPDATE runs SET patch = ? WHERE id = ?", patch.dumps() if patch.bullets else None, run)


def _drop_context(ctx: Context, transcripts: str, value: object) -> None:
    """What is kept as context for later turns: an assistant often repeats the rule that it was just told."""
    ctx.store.run(f"UPDATE excerpts SET before = '' WHERE transcript {transcripts}", value)
    for row, saved in ctx.store.rows(
        f"SELECT rowid, notes FROM readings WHERE length(notes) AND name {transcripts}", value
    ):
        notes = msgspec.structs.replace(msgspec.msgpack.decode(saved, type=Notes), before="", calls={}, failures=[])
        ctx.store.run("UPDATE readings SET notes = ? WHERE rowid = ?", msgspec.msgpack.encode(notes), row)


def _scrub(ctx: Context) -> None:
    """Old pages in the write-ahead log still hold the text, and so do backups."""
    ctx.store.run("PRAGMA wal_checkpoint(TRUNCATE)")
    backups.start_over(ctx.store)
    carryover.save(ctx.store)
