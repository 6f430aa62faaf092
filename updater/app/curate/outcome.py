"""What a run changed, for any front to show."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from updater.agents_md.diffs import changed_bullets
from updater.app.curate.publish import Publication
from updater.app.curate.questions import questions, short_list
from updater.cards import queries, runs
from updater.cards.model import Card
from updater.cards.operations import Actor
from updater.errors import LearnmdError
from updater.units import first_few, quoted, with_full_stop
from updater.workspace.context import Context

_CHANGED = """id IN (SELECT card FROM events, json_each(after) AS field
                     WHERE run = ? AND field.key IN ('text', 'status', 'private', 'scope'))"""
_SWITCHED = "id IN (SELECT card FROM events WHERE run = ? AND json_extract(after, '$.accepted') IS NOT NULL)"
# Of each card's first change of status in a run. SQLite takes the other columns from the row of a `min`.
_WAS_LIVE = """SELECT card FROM (
                   SELECT card, before, min(id) FROM events
                   WHERE run = ? AND json_extract(after, '$.status') IS NOT NULL GROUP BY card
               ) WHERE json_extract(before, '$.status') = 'live'"""
_MOST_LISTED = 24

News = dict[str, list[str]]  # the rules under each heading


@dataclass(frozen=True)
class Outcome:
    cards: list[Card]  # those whose text, status or reach changed, as they are now
    written: Mapping[str, str]  # the guide of each card that this checkout's guides hold
    diff: str
    notes: list[str]
    beyond_diff: News = field(default_factory=dict)
    run: int | None = None  # if there is anything in it to undo

    @property
    def news(self) -> News:
        """What a person would notice. Hunches, and cards that came and went within the run, are none of it."""
        in_diff = {
            f"{'Added to' if sign == '+' else 'Removed from'} {guide}": bullets
            for (guide, sign), bullets in changed_bullets(self.diff).items()
        }
        return in_diff | self.beyond_diff

    def summary(self) -> str:
        """One line that names the first few rules of each kind; empty if there is no news."""
        return " ".join(with_full_stop(f"{heading}: {first_few(rules)}") for heading, rules in self.news.items())


class Advice(str):
    """A note that ends in a command. A front that has a button for that shows only the `fact`."""

    fact: str

    def __new__(cls, fact: str, purpose: str, command: str) -> "Advice":
        advice = super().__new__(cls, f"{fact}; to {purpose}, run `learnmd {command}`.")
        advice.fact = f"{fact}."
        return advice


class UnwrittenError(LearnmdError):
    """The cards have changed, but a guide could not follow."""

    def __init__(self, cause: str, outcome: Outcome) -> None:
        super().__init__(cause)
        self.outcome = outcome


def listing(news: News) -> list[str]:
    """A line for each heading and each rule."""
    lines = []
    for heading, rules in news.items():
        lines += [f"{heading}:", *(f"- {' '.join(rule.split())}" for rule in rules[:_MOST_LISTED])]
        lines += [f"- and {len(rules) - _MOST_LISTED:,} more"] if rules[_MOST_LISTED:] else []
    return lines


def outcome_of(ctx: Context, actor: Actor, publication: Publication, notes: Iterable[str] = ()) -> Outcome:
    cards, written = queries.select(ctx.store, _CHANGED, actor.run), queries.in_guides(ctx)
    was_live = set(ctx.store.column(_WAS_LIVE, actor.run))
    in_diff = {(sign, text) for (_, sign), texts in changed_bullets(publication.diff).items() for text in texts}
    news: News = {}
    for card in cards:
        if card.status == "live" and card.id not in written and ("+", card.text) not in in_diff:
            news.setdefault(_where_kept(card), []).append(card.text)
        elif card.status in ("retired", "rejected") and card.id in was_live and ("-", card.text) not in in_diff:
            news.setdefault("No longer used", []).append(card.text)
    switched = {card.text: card.is_enforced for card in queries.select(ctx.store, _SWITCHED, actor.run)}
    notes = [*notes, *(f"{'Enforced' if on else 'Not enforced'}: {quoted(text)}" for text, on in switched.items())]
    news |= _waiting(ctx, [card for card in cards if card.status == "candidate" and not card.is_hunch])
    run = ctx.store.value(f"SELECT id FROM runs WHERE id = ? AND {runs.REVERSIBLE}", actor.run)
    return Outcome(cards, written, publication.diff, list(dict.fromkeys([*notes, *publication.notes])), news, run)


def _where_kept(card: Card) -> str:
    if card.scope == "global":
        return "Remembered for all your projects"
    return "Remembered for you alone" if card.private else "Remembered, but not in the team's file"


def _waiting(ctx: Context, cards: Sequence[Card]) -> Iterator[tuple[str, list[str]]]:
    """Under the command that will show them."""
    asked = {question.card.id for question in short_list(questions(ctx))} if cards else set()
    for command, is_asked in ("learnmd review", True), ("learnmd review --everything", False):
        if rules := [card.text for card in cards if (card.id in asked) == is_asked]:
            yield f"Waiting for you in `{command}`", rules
