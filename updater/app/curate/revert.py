"""Taking back one change in a card's history, with what followed from it."""

import dataclasses
import time
from collections.abc import Iterator, Sequence
from typing import Any

from updater.app.curate import changes
from updater.app.curate.changes import Step
from updater.app.curate.lookup import find_card
from updater.app.curate.opposites import Admission, admitting
from updater.app.curate.outcome import Outcome
from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import taken_over
from updater.cards.queries import Event
from updater.errors import LearnmdError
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
    is_shared_again = card.private and not fields.get("private", True)
    if is_shared_again and "text" not in fields and any("text" in each.before for each in later):
        raise LearnmdError(f"Card {card.id} was reworded while it was private; share it if those words may be shared.")
    yield (step := Admission(card.id, fields, "reverted", revision))
    yield from changes.successors_retired(ctx, card) if status == "live" != card.status else ()
    if fields.get("scope") == "workspace" and fields.get("workspace", card.workspace) != ctx.workspace:
        yield "The rule applies only where it came from again. The next run there brings that guide up to date."
    if "text" in fields:
        yield from changes.side_effects(card, step)
    if card.status == "live" and status != "live":
        for rival in queries.select(ctx.store, _RETIRED_FOR_IT, card.id, event.run):
            yield admitting(changes.made_live(rival, "restored"))


def _old_wording(card: Card, event: Event, later: Sequence[Event]) -> dict[str, Any]:
    """With whatever the rewording brought about, unless that has been decided again since."""
    decided = {name for each in later for name in each.before}
    decided |= {"reason", "reason_detail"} if "status" in decided else set()
    text = event.before["text"]
    fields = {name: value for name, value in event.before.items() if name not in decided} | {"text": text}
    # Words that were private then are so again, and a card that was made private since stays so.
    fields["private"] = _value_then("private", card, event, later) or fields.get("private", card.private)
    if _value_then("status", card, event, later) != "live" and card.status == "live" and (risk := hazard(text)):
        fields |= changes.held(risk)  # those words were never approved
    return fields


def _value_then(name: str, card: Card, event: Event, later: Sequence[Event]) -> Any:
    """Just before the event."""
    return next((each.before[name] for each in (event, *later) if name in each.before), getattr(card, name))
