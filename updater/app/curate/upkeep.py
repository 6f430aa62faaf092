"""Keeping cards true over time."""

import contextlib
import time

from updater.agents_md.references import References
from updater.cards import queries
from updater.cards.operations import UPKEEP, Actor, Change, apply
from updater.errors import LearnmdError
from updater.safety.hygiene import defect
from updater.units import DAY
from updater.workspace.context import Context

CANDIDATE_LIFE = 30 * DAY


def expire_candidates(ctx: Context) -> None:
    unseen = ctx.store.column(
        """SELECT id FROM cards WHERE workspace = ? AND status = 'candidate'
           AND reason NOT IN ('taken_out', 'proposed') AND origin = 'learned'
           AND coalesce((SELECT max(seen_at) FROM evidence WHERE card = id), created_at) < ?2
           AND NOT (confirmed AND said_at >= ?2)""",
        *(ctx.workspace, time.time() - CANDIDATE_LIFE),
    )
    apply(ctx.store, [Change(card, {"status": "retired", "reason": "expired"}, "retired") for card in unseen], UPKEEP)


def flag_new_facts(ctx: Context, actor: Actor) -> None:
    """Before they are written: an old transcript may tell of things that have gone since."""
    facts = "SELECT 1 FROM events JOIN cards ON cards.id = card WHERE run = ? AND kind = 'fact' AND status = 'live'"
    if ctx.store.value(facts, actor.run):
        with contextlib.suppress(LearnmdError):  # git cannot read the checkout, which the sync reports
            flag_stale(ctx)


def flag_stale(ctx: Context) -> None:
    """Flag the facts that name something gone from this checkout, and clear the flag when it is back."""
    references, changes = References(ctx.checkout.root), []
    facts = "(status = 'live' OR reason = 'proposed') AND kind = 'fact' AND scope = 'workspace' AND flag != 'retire'"
    for card in queries.known_cards(ctx, facts):
        dead = references.dead(card.text)
        note = "; ".join(
            f"{each.what} `{each.name}` " + (f"is now `{each.renamed_to}`" if each.renamed_to else "is gone")
            for each in dead
        )
        if dead and all(each.renamed_to for each in dead) and card.is_ours and ctx.settings.write != "review":
            text = card.text
            for each in dead:
                text = text.replace(each.name, each.renamed_to)
            if text != card.text and not defect(text):
                changes.append(Change(card.id, {"text": text, "flag": "", "flag_note": ""}, "followed a rename"))
                continue
        # A note without a flag is one that the user has seen and overruled.
        if note != card.flag_note:
            fields = {"flag": "stale" if note else "", "flag_note": note}
            changes.append(Change(card.id, fields, "flagged" if note else "unflagged"))
    apply(ctx.store, changes, UPKEEP)
