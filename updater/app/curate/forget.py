"""Erasing, as opposed to retiring: text, quotes and history leave the store."""

import time

from updater.agents_md import baseline
from updater.agents_md.baseline import Baseline
from updater.agents_md.patch import dump_patches, load_patches
from updater.app.curate import changes
from updater.app.curate.lookup import find_card
from updater.app.curate.outcome import Outcome
from updater.app.curate.scrub import scrub
from updater.app.learn.scan import mark_read, transcript_times
from updater.cards import denials, files, occasions, queries, runs
from updater.cards.model import Card
from updater.cards.operations import Actor, Change, Erase, EraseQuote, apply
from updater.errors import LearnmdError
from updater.store import locks
from updater.transcripts import index, links, queue, withdrawals
from updater.transcripts.excerpts import without_context
from updater.units import quoted
from updater.workspace import freshness, notices
from updater.workspace.context import Context, forget_state
from updater.workspace.locating import checkout_named


def forget_card(ctx: Context, name: str) -> Outcome:
    card = find_card(ctx, name)
    if card.origin == "file" and card.status != "retired":
        raise LearnmdError(f"Card {card.id} comes from {card.source}; delete that file and run `learnmd sync` first.")
    # Its bullet goes first, or the next run would adopt it.
    retire = Change(card.id, {"status": "retired", "said_at": time.time()}, "retired")
    outcome = changes.change(ctx, "forget", lambda: [retire])
    if (placed := (baseline.load(ctx) or Baseline()).placements.get(card.id)) and placed.is_bullet:
        raise LearnmdError(
            f"Card {card.id} is retired, but learnmd may not take its bullet out of {placed.file} now; "
            f"delete the bullet and run `learnmd forget {card.id}` again. {ctx.settings.problem}".strip()
        )
    with ctx.store.transaction():
        _drop_context(ctx, ctx.store.column("SELECT DISTINCT transcript FROM evidence WHERE card = ?", card.id))
        queue.drop(ctx.store, "id IN (SELECT turn FROM evidence WHERE card = ?)", card.id)
        withdrawals.forget_quoted(ctx.store, card.id)
        _drop_from_patches(ctx, card.id)
        _drop_notices(ctx, card)
        apply(ctx.store, [Erase(card.id, for_good=True)], Actor("user"))
    scrub(ctx)
    copies = """SELECT cards.id, min(root) FROM cards JOIN checkouts USING (workspace)
                WHERE text = ? AND origin != 'file' AND guide = '' GROUP BY cards.id"""
    left = [
        f"Another card says the same; to erase it too, run `learnmd forget {other}` in {root}."
        for other, root in ctx.store.rows(copies, card.text)
    ]
    return Outcome([], {}, outcome.diff, [*outcome.notes, f"Forgot card {card.id} and its quotes.", *left])


def forget_workspace(ctx: Context, alias: str = "") -> int:
    """Erase a workspace, by default this one, and return how many cards it had. Its guides are left as they are."""
    store = ctx.store
    workspace = store.value("SELECT workspace FROM aliases WHERE alias = ?", alias) if alias else ctx.workspace
    if workspace is None:
        raise LearnmdError(f"There is no workspace {alias}; `learnmd status --all` lists them.")
    with locks.learner_lock(workspace, None), locks.writer_lock(workspace):
        checkout = ctx.checkout if workspace == ctx.workspace else checkout_named(store, alias)
        if checkout:  # or the next run would learn it all again
            theirs = Context(store, checkout.root, checkout)
            mark_read(theirs, transcript_times(theirs))
        with store.transaction():
            cards = store.column("SELECT id FROM cards WHERE workspace = ?", workspace)
            apply(store, map(Erase, cards), Actor("user"))
            quotes = "SELECT card, turn FROM evidence WHERE turn IN (SELECT id FROM excerpts WHERE workspace = ?)"
            of_global_cards = store.rows(
                f"{quotes} AND card IN (SELECT id FROM cards WHERE scope = 'global')", workspace
            )
            apply(store, [EraseQuote(*row) for row in of_global_cards], Actor("user"))
            _drop_context(ctx, store.column("SELECT name FROM readings WHERE workspace = ?", workspace))
            queue.drop(store, "workspace = ?", workspace)
            for forget in files.forget, runs.forget, baseline.forget, forget_state, freshness.forget_looks:
                forget(store, workspace)
            for forget in links.forget, withdrawals.forget, occasions.forget, denials.forget:
                forget(store, workspace)
        for each in store.column("SELECT alias FROM aliases WHERE workspace = ?", workspace):
            notices.take(each)
    scrub(ctx)
    return len(cards)


def _drop_notices(ctx: Context, card: Card) -> None:
    """Those not yet shown that name the rule, in any of its wordings."""
    wordings = [card.text, *(text for text, key in queries.former_wordings(ctx) if key == card.id)]
    for text in (text for alias in ctx.aliases() for text in notices.take(alias)):
        if not any(quoted(wording).strip("“…”") in text for wording in wordings):
            notices.post(ctx.checkout, text)


def _drop_from_patches(ctx: Context, card: str) -> None:
    wordings = ctx.store.column("SELECT fingerprint FROM wordings WHERE card = ?", card)
    for run, text in ctx.store.rows("SELECT id, patch FROM runs WHERE instr(patch, ?)", f'"{card}"'):
        patches = (patch.without(card, wordings) for patch in load_patches(text))
        runs.set_patch(ctx.store, run, dump_patches(patch for patch in patches if patch.bullets))


def _drop_context(ctx: Context, transcripts: list[str]) -> None:
    """What is kept as context for later turns: an assistant often repeats the rule that it was just told."""
    queue.drop_context(ctx.store, transcripts)
    index.rewrite_notes(ctx.store, transcripts, without_context)
