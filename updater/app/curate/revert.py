"""Taking back one change in a card's history, with what followed from it."""

import dataclasses
import time
from collections.abc import Iterator, Sequence
from typing import Any

from updater.app.curate import changes
from updater.app.curate.changes import Step
from updater.app.curate.lookup import find_card
from updater.app.curate.opposites import Admission
from updater.app.curate.outcome import Outcome
from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import Change, taken_over
from updater.cards.queries import Event
from updater.errors import LearnmdError
from updater.safety.personal import is_personal
from updater.safety.screen import hazard
from updater.workspace.context import Context

_RETIRED_FOR_IT = """status = 'retired' AND reason = 'replaced' AND reason_detail = ?
    AND id IN (SELECT card FROM events WHERE run = ? AND json_extract(before, '$.status') = 'live')"""


def revert(ctx: Context, name: str, event: int | None = None, revision: int | None = None) -> Outcome:
    """By default its last rewording, or else its last change."""

    def steps() -> Iterator[Step]:
        card = find_card(ctx, name)
        history = [each for each in queries.events(ctx.store, "card = ?", card.id) if each.is_revertible]
        chosen = [each for each in history if (each.id == event if event else "text" in each.before)]
        if not chosen and (event or not history):
            raise LearnmdError(f"Card {card.id} has no such change to revert; see `learnmd why {card.id}`.")
        target = (chosen or history)[-1]
        yield from _reverting(ctx, card, target, [each for each in history if each.id > target.id], revision)

    return changes.change(ctx, "revert", steps)


def _reverting(ctx: Context, card: Card, event: Event, later: Sequence[Event], revision: int | None) -> Iterator[Step]:
    fields = _old_wording(card, event, later) if "text" in event.before else dict(event.before)
    # Its bullet is no longer as somebody wrote it, so it is ours to write.
    fields |= {"confirmed": True, "said_at": time.time(), **taken_over(dataclasses.replace(card, **fields))}
    status = fields.get("status", card.status)
    successors = list(changes.successors_retired(ctx, card)) if status == "live" != card.status else []
    is_unopposed = status != "live" or card.status == "live" or successors
    yield (step := (Change if is_unopposed else Admission)(card.id, fields, "reverted", revision))
    yield from successors
    if "text" in fields:
        yield from changes.side_effects(card, step)
    if card.status == "live" and status != "live":
        for rival in queries.select(ctx.store, _RETIRED_FOR_IT, card.id, event.run):
            yield Admission(rival.id, changes.made_live(rival, "").fields, "restored")


def _old_wording(card: Card, event: Event, later: Sequence[Event]) -> dict[str, Any]:
    """With whatever the rewording brought about, unless that has been decided again since."""
    decided = {name for each in later for name in each.before}
    decided |= {"reason", "reason_detail"} if "status" in decided else set()
    text = event.before["text"]
    fields = {name: value for name, value in event.before.items() if name not in decided} | {"text": text}
    if "private" not in fields and is_personal(text):
        fields["private"] = card.private or "private" in decided
    was = next((each.before["status"] for each in (event, *later) if "status" in each.before), card.status)
    if was != "live" and card.status == "live" and (risk := hazard(text)):  # those words were never approved
        fields |= changes.held(risk)
    return fields
