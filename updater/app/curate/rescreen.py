"""What an earlier version stored, put through today's screens. It changes no file; the next write follows the cards."""

import json
from typing import Any

from updater.agents_md import baseline
from updater.agents_md.patch import Patch, dump_patches
from updater.app.curate.scrub import scrub
from updater.cards import files, operations, queries, runs
from updater.cards.model import Card, Evidence
from updater.cards.operations import UPKEEP, Change
from updater.cards.reasons import sentence
from updater.mining.grounding import is_private
from updater.safety import SCREENED_WITH, SCREENS_VERSION
from updater.safety.redaction import PLACEHOLDER, redact, redact_within
from updater.safety.screen import hazard
from updater.transcripts import excerpts, index, queue
from updater.workspace.context import Context


def rescreen(ctx: Context) -> str:
    """Returns what to tell the user. It waits for no other writer: if one is at work, the next command tries again."""
    lines: list[str] = []
    had_secrets = False

    def attempt() -> None:
        nonlocal lines, had_secrets
        with ctx.store.transaction():
            if ctx.state(SCREENED_WITH) == SCREENS_VERSION:
                return
            cards = queries.select(ctx.store, "workspace = ? OR scope = 'global'", ctx.workspace)
            said = [line for card in cards if (line := _screen(ctx, card))]
            found = _redact_everything(ctx, cards)
            ctx.set_state(SCREENED_WITH, SCREENS_VERSION)
        lines, had_secrets = said, found

    ctx.store.if_idle(attempt)
    if had_secrets:
        scrub(ctx)
    return "\n".join(["The stored cards have been through stricter screens:", *lines]) if lines else ""


def _screen(ctx: Context, card: Card) -> str:
    """Change the card, unless a person has decided on it. Returns a line if it is in force or has been in a file."""
    evidence = queries.evidence_of(ctx.store, card.id)
    was_written = bool(ctx.store.value("SELECT 1 FROM published WHERE card = ?", card.id))
    fields, verdict = _verdict(card, evidence)
    if not fields:
        return ""
    # A checkout's card file may be a stranger's.
    is_ours = card.is_ours or (fields.get("status") == "candidate" and bool(card.checkout) and not card.confirmed)
    if card.status in ("live", "candidate") and is_ours:
        operations.apply(ctx.store, [Change(card.id, fields, "rescreened")], UPKEEP)
    # Where only the quote shows the secret, the text may hold it in a form that redaction cannot find.
    is_secret = fields.get("reason") == "credential"
    name = f"Card {card.id}" if is_secret and redact(card.text) == card.text else f"“{redact(card.text)}” ({card.id})"
    advice = " If it was ever committed, change that secret: git's history keeps it." if is_secret else ""
    if card.status != "live" or (card.origin == "adopted" and not is_secret):
        return f"- {name} {verdict}.{advice}" if is_secret and was_written else ""
    if not is_ours:
        return f"- {name} {verdict}. It stays as you left it; `learnmd cards retire {card.id}` takes it out.{advice}"
    fate = "is retired" if is_secret else "waits for `learnmd review`" if "status" in fields else "is private now"
    removal = " `learnmd learn` takes it out of the guide." if was_written else ""
    if files.exports_of(ctx, [card.id]):
        removal += " `learnmd export` removes its card file."
    return f"- {name} {verdict}, so it {fate}.{removal}{advice}"


def _verdict(card: Card, evidence: list[Evidence]) -> tuple[dict[str, Any], str]:
    """The fields that the screens would change, and why."""
    is_quoted = evidence and all(_gives_secret(each.quote) for each in evidence)
    if _gives_secret(card.text) or (card.is_ours and (is_quoted or PLACEHOLDER in card.text)):
        return {"status": "retired", "reason": "credential"}, "gives a credential"
    is_shared = not card.private and card.scope == "workspace" and card.origin != "file"
    fields: dict[str, Any] = {}
    if is_shared and is_private(card.text, [(each.quote, each.quote) for each in evidence]):
        fields["private"] = True
    if risk := hazard(card.text):
        return fields | {"status": "candidate", "reason": risk}, sentence(risk)
    return fields, "is personal"


def _gives_secret(text: str) -> bool:
    return redact(text).count(PLACEHOLDER) > text.count(PLACEHOLDER)


def _redact_everything(ctx: Context, cards: list[Card]) -> bool:
    """Whether anything held a secret."""
    store, before = ctx.store, ctx.store.db.total_changes
    for card in cards:
        operations.redact_again(store, card)
    queue.redact_again(store, ctx.workspace)
    baseline.redact_again(store, ctx.workspace)
    notes = store.rows("SELECT name, notes FROM readings WHERE workspace = ? AND length(notes)", ctx.workspace)
    leaky = [name for name, saved in notes if excerpts.redacted_again(saved) != saved]
    index.rewrite_notes(store, leaky, excerpts.redacted_again)
    for run, text in store.rows("SELECT id, patch FROM runs WHERE workspace = ? AND patch NOT NULL", ctx.workspace):
        saved = [fields | {"written": ""} for fields in json.loads(text)]  # a digest looks like a secret
        if (patches := redact_within(saved)) != saved:
            runs.set_patch(store, run, dump_patches(Patch(**fields).by_bullets() for fields in patches))
    return store.db.total_changes > before
