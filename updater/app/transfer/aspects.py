"""The parts of a card that two machines can change separately, and when a person last decided each."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from updater.cards.model import Card, Evidence
from updater.cards.operations import HAND_EDIT, IMPORT
from updater.cards.queries import Event
from updater.store.database import Store

FIELDS = {
    "text": ("text",),
    "status": ("status", "reason", "reason_detail"),
    "scope": ("scope", "private", "workspace"),
    "narrowing": ("paths", "branch", "language"),
    "kind": ("kind",),
    "always": ("always",),
    "replaces": ("replaces",),
    "checks": ("checks", "checks_wording", "accepted"),
}


class Noted(NamedTuple):
    """A time that the log does not show. Only the events after `last_event` can move it on."""

    at: float
    last_event: int


def load_noted(store: Store) -> dict[str, dict[str, Noted]]:
    """By card and aspect."""
    latest = """SELECT card, aspect, max(at), last_event FROM decisions LEFT JOIN runs ON runs.id = run
                WHERE undone IS NOT 1 GROUP BY card, aspect"""
    noted: dict[str, dict[str, Noted]] = {}
    for card, aspect, at, last_event in store.rows(latest):
        noted.setdefault(card, {})[aspect] = Noted(at, last_event)
    return noted


def decided(
    card: Card, history: Sequence[Event], evidence: Sequence[Evidence], noted: Mapping[str, Noted]
) -> dict[str, float]:
    """When each aspect was last decided; 0 if it never was."""
    times = dict.fromkeys(FIELDS, 0.0) | {"scope": _scope_chosen_at(card, history)}
    times |= {aspect: each.at for aspect, each in noted.items()}
    for event in history:
        if not event.before or event.actor == IMPORT.name or event.after.get("reason") == "expired":
            continue
        for aspect, names in FIELDS.items():
            is_new = aspect not in noted or event.id > noted[aspect].last_event
            if is_new and not event.after.keys().isdisjoint(names):
                # Whatever the clocks say, a change comes after the state that it changed.
                times[aspect] = max(_decided_at(event, aspect), just_after(times[aspect]))
    # Saying a rule again is a decision for it, but not one to keep it waiting.
    if card.status == "live" or any(event.before.get("status") == "live" for event in history):
        stated = (each.at for each in evidence if not each.doubt and each.at <= card.said_at)
        times["status"] = max([times["status"], *stated])
    return times


def just_after(at: float) -> float:
    """Later than that decision, and earlier than any other."""
    return math.nextafter(at, math.inf)


def _decided_at(event: Event, aspect: str) -> float:
    """0 for what learnmd did of its own accord. A miner or a sync may find a decision long after it was made."""
    said_at = float(event.after.get("said_at", 0))
    if event.actor == "user":  # a command also tidies up around what it was asked for
        return event.at if aspect != "status" or said_at or event.action == "undone" else 0
    return said_at or (event.at if event.actor == HAND_EDIT.name else 0)


def _scope_chosen_at(card: Card, history: Sequence[Event]) -> float:
    """`cards add --private` and `--global` are choices. Being shared is only the default."""
    if not history or (history[0].actor, history[0].action, card.origin) != ("user", "added", "user"):
        return 0
    first = {"private": card.private, "scope": card.scope}
    for event in reversed(history):
        first |= event.before
    return history[0].at if first["private"] or first["scope"] == "global" else 0
