"""What a model is shown: a batch of turns, and whatever they could affect."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from updater.agents_md import document, file
from updater.cards import queries
from updater.cards.model import Card
from updater.errors import LearnmdError
from updater.language.similarity import Shortlist
from updater.mining.model.answer import Answer, schema_of
from updater.mining.model.audience import Audience, Source
from updater.mining.model.batches import Batch
from updater.mining.model.gateway import Request
from updater.recall.scope import IN_VIEW
from updater.store.home import is_within
from updater.transcripts.queue import Excerpt
from updater.workspace.context import Context

# While they fit, all cards are shown: a shortlist by words misses relations across languages.
CARD_CHARACTERS = 14_000
PROSE_CHARACTERS = 6_000
CUED_PER_CALL = 15
# The JSON around each card or statement.
_ITEM_OVERHEAD = 50
# A card file can be pages long; its start says what it is about.
_LONGEST_ITEM = 600


def instructions() -> str:
    return Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")


def prepare(ctx: Context, excerpts: Sequence[Excerpt], audience: Audience, history: bool) -> tuple[Batch, Request]:
    turns = {excerpt.id: f"t{number}" for number, excerpt in enumerate(excerpts, 1)}
    cards, drafts = _visible_cards(ctx, audience, turns)
    uncued = [card.id for card in cards.values() if card.status == "live" and not card.cues][:CUED_PER_CALL]
    # Where there is room left, the cards that every task gets come before the rest.
    texts = {card.id: card.text for card in sorted(cards.values(), key=lambda card: (not card.always, -card.said_at))}
    shown = _relevant(texts, excerpts, CARD_CHARACTERS, first=[*drafts, *uncued])
    names = {key: f"c{number}" for number, key in enumerate(shown, 1)}
    prose = {str(number): text for number, text in enumerate(_prose(ctx))}
    sessions = {session: f"s{n}" for n, session in enumerate(dict.fromkeys(e.session for e in excerpts), 1)}
    data = {
        "repository_says": [prose[key][:_LONGEST_ITEM] for key in _relevant(prose, excerpts, PROSE_CHARACTERS)],
        "cards": [_card(name, cards[key], drafts.get(key, "")) for key, name in names.items()],
        "needs_cues": [names[key] for key in uncued if key in names],
        "turns": [_turn(turns[excerpt.id], sessions[excerpt.session], excerpt) for excerpt in excerpts],
    }
    batch = Batch(_inverse(turns), _inverse(names), [names[key] for key in drafts if key in names])
    sources = frozenset(Source(excerpt.agent, excerpt.provider) for excerpt in excerpts)
    return batch, Request(instructions(), data, schema_of(Answer), sources, history)


def _visible_cards(ctx: Context, audience: Audience, turns: dict[str, str]) -> tuple[dict[str, Card], dict[str, str]]:
    """The cards that this audience may see, and for each that rests on these turns alone, its turn."""
    evidence = defaultdict(list)
    select = f"SELECT card, turn, agent, provider FROM evidence JOIN cards ON id = card WHERE {IN_VIEW}"
    for row in ctx.store.rows(select, ctx.workspace, ctx.checkout.root):
        evidence[row["card"]].append(row)
    in_file = queries.in_agents_md(ctx)
    cards, drafts = {}, {}
    for card in queries.known_cards(ctx):
        rows = evidence[card.id]
        sources = {Source(row["agent"], row["provider"]) for row in rows if row["agent"]}
        if card.status != "retired" and audience.may_see(card, sources, card.id in in_file):
            cards[card.id] = card
            ours = card.is_ours and card.status != "rejected"
            if ours and rows and all(row["turn"] in turns for row in rows):
                drafts[card.id] = turns[rows[0]["turn"]]
    return cards, drafts


def _relevant(texts: dict[str, str], excerpts: Sequence[Excerpt], room: int, first: Sequence[str] = ()) -> list[str]:
    """The keys of as many texts as fit. If not all do, each turn gets its nearest text before any gets a second."""
    sizes = {key: min(len(text), _LONGEST_ITEM) + _ITEM_OVERHEAD for key, text in texts.items()}
    if sum(sizes.values()) <= room:
        return list(texts)
    shortlist = Shortlist()
    for key, text in texts.items():
        shortlist.add(key, text)
    rounds = itertools.zip_longest(*(shortlist.near(excerpt.text) for excerpt in excerpts))
    order = list(dict.fromkeys([*first, *(key for keys in rounds for key in keys if key), *texts]))
    used = itertools.accumulate(sizes[key] for key in order)
    return [key for key, total in zip(order, used, strict=True) if total <= room]


def _prose(ctx: Context) -> list[str]:
    path = Path(ctx.checkout.agents_md).resolve()
    if not path.is_file() or not is_within(str(path), ctx.checkout.root):
        return []
    try:
        return document.parse(file.read(path) or b"").prose
    except LearnmdError:  # the step that writes the file reports it; mining can do without
        return []


def _card(name: str, card: Card, draft_of: str) -> dict[str, Any]:
    shown = {"id": name, "status": card.status, "text": card.text[:_LONGEST_ITEM], "paths": card.paths}
    return _filled(shown | {"draft_of": draft_of})


def _turn(name: str, session: str, excerpt: Excerpt) -> dict[str, Any]:
    before, text = ("assistant", "human") if excerpt.kind == "turn" else ("error", "commands")
    place = {"cwd": "" if excerpt.cwd == "." else excerpt.cwd, "files": excerpt.files}
    return _filled({"id": name, "session": session, **place, before: excerpt.before, text: excerpt.text})


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _inverse(names: dict[str, str]) -> dict[str, str]:
    return {name: key for key, name in names.items()}
