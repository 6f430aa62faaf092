"""What is waiting for a person. `review`, `status` and the console all ask here."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from itertools import islice
from typing import Literal

from updater.app.curate.lookup import naming_rules
from updater.app.enforce import standing
from updater.app.transfer.provenance import global_offers
from updater.cards import queries
from updater.cards.model import Card
from updater.recall.scope import IN_VIEW
from updater.units import counted
from updater.workspace import freshness
from updater.workspace.context import Context

Topic = Literal[
    "conflict", "rolled back", "withdrawn", "stale", "widespread", "candidate", "unwritten", "enforce", "global"
]
Answer = Literal["approve", "reject", "both", "global"]

# In the order in which they are asked: what misleads agents now comes before what might help them.
ANSWERS: dict[Topic, dict[Answer, str]] = {
    "conflict": {"approve": "replace the other", "both": "keep both", "reject": "reject"},
    "rolled back": {"approve": "have it in the guide", "reject": "reject"},
    "withdrawn": {"approve": "keep", "reject": "retire"},
    "stale": {"approve": "keep", "reject": "retire"},
    "enforce": {"approve": "enforce it", "reject": "leave it as advice"},
    "widespread": {"approve": "use it here", "global": "use it everywhere", "reject": "reject"},
    "candidate": {"approve": "approve", "reject": "reject"},
    "unwritten": {"approve": "write it", "reject": "reject"},
    "global": {"approve": "use it everywhere", "reject": "keep it here"},
}
SHORT_LIST = 10
_SAID_ELSEWHERE = "said in other workspaces"
# The cards that may raise a question, and their rivals. It takes a list of ids and whether to ask before writing.
_OPEN = """status = 'candidate' OR (status = 'live' AND flag != '') OR id IN (SELECT value FROM json_each(?3))
    OR (?4 AND status = 'live' AND id NOT IN (SELECT card FROM published))
    OR id IN (SELECT replaces FROM cards WHERE replaces != '' AND status = 'candidate')"""


@dataclass(frozen=True)
class Question:
    topic: Topic
    card: Card
    why: str
    rival: Card | None = None
    sessions: int = 0  # in which it was said
    doubt: str = ""  # `why`, without that count
    stops: tuple[str, ...] = ()  # what its checks would stop, if they are what is offered
    breaches: tuple[str, ...] = ()  # the latest calls that they would have

    @property
    def is_sure(self) -> bool:
        """Whether it waits only because the user asked to see such things first."""
        only_asked = self.card.reason in ("proposed", "review_all") and self.topic in ("candidate", "widespread")
        return (only_asked or self.topic == "unwritten") and not self.card.flag


def questions(ctx: Context) -> list[Question]:
    """Best first, one for each card."""
    sessions, order = queries.session_counts(ctx.store, ctx.workspace), list(ANSWERS)
    ranked = sorted(
        (_with_count(ctx, question, sessions.get(question.card.id, 0)) for question in _questions(ctx)),
        key=lambda q: (order.index(q.topic), -q.sessions, -q.card.confidence, -q.card.said_at),
    )
    first: dict[str, Question] = {}
    for question in ranked:
        first.setdefault(question.card.id, question)
    return list(first.values())


def short_list(asked: Iterable[Question]) -> list[Question]:
    """The proposed cards, and the first few others that are worth a person's time."""
    worthy = [each for each in asked if _is_worth_asking(each, each.sessions)]
    others = {each.card.id for each in islice((each for each in worthy if not each.card.is_proposed), SHORT_LIST)}
    return [each for each in worthy if each.card.is_proposed or each.card.id in others]


def count(ctx: Context) -> int:
    """Of the short list, without putting it in order."""
    cards, sessions = set(), cache(lambda: queries.session_counts(ctx.store, ctx.workspace))
    for question in (each for each in _questions(ctx) if not each.card.is_proposed):
        if not question.card.is_hunch or _is_worth_asking(question, sessions().get(question.card.id, 0)):
            cards.add(question.card.id)
        if len(cards) == SHORT_LIST:
            break
    proposed = f"SELECT count(*) FROM cards WHERE {IN_VIEW} AND status = 'candidate' AND reason = 'proposed'"
    return len(cards) + int(ctx.store.value(proposed, ctx.workspace, ctx.checkout.root))


def _is_worth_asking(question: Question, sessions: int) -> bool:
    return not (question.topic == "candidate" and question.card.is_hunch and sessions < 2)


def _with_count(ctx: Context, question: Question, sessions: int) -> Question:
    card, why = question.card, naming_rules(ctx.store, question.why)
    doubt = "only inferred" if card.reason == "inferred" else why
    if sessions and (card.status, card.origin) == ("candidate", "learned"):
        why = f"said in {counted(sessions, 'session')}; {doubt}"
    return replace(question, why=why, sessions=sessions, doubt=doubt)


def _questions(ctx: Context) -> Iterator[Question]:
    held = set(ctx.store.column("SELECT card FROM placements WHERE checkout = ? AND held", ctx.checkout.root))
    published = set(ctx.store.column("SELECT card FROM published"))
    asks_before_writing = ctx.settings.write == "review"
    offers = _said_elsewhere(ctx) | global_offers(ctx)
    cards = {
        card.id: card for card in queries.known_cards(ctx, _OPEN, json.dumps([*held, *offers]), asks_before_writing)
    }
    for card in cards.values():
        rival = cards.get(card.replaces)
        if card.status == "candidate" and rival and rival.status == "live":
            yield Question("conflict", card, card.why, rival)
        elif card.is_withheld:
            yield Question("rolled back", card, card.why)
        elif card.status == "candidate":
            variant = rival if rival and rival.status == "candidate" else None
            if card.id in offers:
                yield Question("widespread", card, f"{card.why}; {offers[card.id]}", variant)
            else:
                yield Question("candidate", card, card.flag_note if card.flag == "stale" else card.why, variant)
        elif (
            card.id in held
            and card.status != "live"
            and not any(cards[other].replaces == card.id for other in held & cards.keys())
        ):
            yield Question("rolled back", card, f"it is {card.status}, but git brought its bullet back")
        if card.status != "live":
            continue
        if card.flag == "stale":
            yield Question("stale", card, card.flag_note)
        elif card.flag == "retire":
            yield Question("withdrawn", card, f"the user later said: {card.flag_note}")
        elif asks_before_writing and card.is_ours and not card.private and card.id not in published:
            yield Question("unwritten", card, "write is set to review")
        if card.id in offers and not card.kept_here:
            yield Question("global", card, offers[card.id])
    for card, why, record in standing.offers(ctx):
        from updater.checks.describing import in_words

        breaches = tuple(f"{date.fromtimestamp(at)}: {call}" for at, call in record.examples)
        yield Question("enforce", card, f"{why}; enforce it?", stops=tuple(in_words(card.checks)), breaches=breaches)


def _said_elsewhere(ctx: Context) -> dict[str, str]:
    """The cards that other workspaces have too, each with the reason to offer it. Kept until a card changes."""
    revision, offers = json.loads(ctx.state(_SAID_ELSEWHERE) or "[null, {}]")
    if revision != (revision := freshness.revision(ctx.store)):
        offers = dict(_compare_workspaces(ctx))
        ctx.store.if_idle(lambda: ctx.set_state(_SAID_ELSEWHERE, json.dumps([revision, offers])))
    return dict(offers)


def _compare_workspaces(ctx: Context) -> Iterator[tuple[str, str]]:
    # Adopted bullets and card files may be a stranger's, and never leave their checkout.
    own = "status = 'live' AND kind = 'preference' AND origin IN ('learned', 'user', 'imported')"
    elsewhere = {card.id: card for card in queries.select(ctx.store, f"workspace != ? AND {own}", ctx.workspace)}
    if not elsewhere:
        return
    from updater.language.similarity import Shortlist, says

    shortlist = Shortlist()
    for card in elsewhere.values():
        shortlist.add(card.id, card.text)
    for card in queries.select(ctx.store, f"workspace = ? AND scope = 'workspace' AND {own}", ctx.workspace):
        twins = [elsewhere[key] for key in shortlist.near(card.text) if says(elsewhere[key].text, card.text)]
        if twins and all(twin.scope == "workspace" for twin in twins):
            yield card.id, f"you said the same in {len({twin.workspace for twin in twins}) + 1} workspaces"
