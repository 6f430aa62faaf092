"""What a run changed, for any front to show."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from updater.app.curate.publish import Publication
from updater.app.curate.questions import SHORT_LIST
from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import Actor
from updater.workspace.context import Context

_NEVER_MISSED = ("passed_over", "dropped")


@dataclass(frozen=True)
class Outcome:
    cards: list[Card]  # those whose text, status or reach changed, as they are now
    written: Mapping[str, str]  # the guide of each card that this checkout's guides hold
    diff: str
    notes: list[str]

    def summary(self) -> str:
        """One line; empty if nothing changed."""
        live = [card for card in self.cards if card.status == "live"]
        written = Counter(self.written[card.id] for card in live if card.id in self.written)
        waiting = sum(card.status == "candidate" and not card.is_hunch for card in self.cards)
        review = "waiting for" if waiting <= SHORT_LIST else f"held, with the best {SHORT_LIST} in"
        counts = (
            *((count, f"in {guide}") for guide, count in written.items()),
            (len(live) - written.total(), "for injection only"),
            (waiting, f"{review} `learnmd review`"),
            (sum(card.status == "retired" and card.reason not in _NEVER_MISSED for card in self.cards), "retired"),
            (sum(card.status == "retired" and card.reason in _NEVER_MISSED for card in self.cards), "dropped"),
        )
        parts = [f"{count} {where}" for count, where in counts if count]
        return f"Cards changed: {', '.join(parts)}." if parts else ""


def outcome_of(ctx: Context, actor: Actor, publication: Publication, notes: Iterable[str] = ()) -> Outcome:
    changed = """id IN (SELECT card FROM events, json_each(after) AS field
                        WHERE run = ? AND field.key IN ('text', 'status', 'private', 'scope'))"""
    return Outcome(
        cards=queries.select(ctx.store, changed, actor.run),
        written=queries.in_guides(ctx),
        diff=publication.diff,
        notes=list(dict.fromkeys([*notes, *publication.notes])),
    )
