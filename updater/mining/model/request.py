"""What a model is shown: a batch of turns, and whatever they could affect."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from updater.agents_md.guides import Guides
from updater.cards import drafts, queries
from updater.cards.model import Card
from updater.cards.proposals import as_if_accepted
from updater.language.similarity import Shortlist
from updater.mining.grounding import guide_text
from updater.mining.model.answer import Answer, schema_of
from updater.mining.model.audience import Audience, Source
from updater.mining.model.batches import Batch
from updater.mining.model.gateway import Request
from updater.recall.scope import IN_VIEW
from updater.transcripts import excluded, queue
from updater.transcripts.queue import Excerpt
from updater.workspace.context import Context

# While they fit, all cards are shown: a shortlist by words misses relations across languages.
CARD_CHARACTERS = 14_000
GUIDE_CHARACTERS = 12_000
CUED_PER_CALL = 15
# The JSON around each card.
_CARD_OVERHEAD = 50
# A card file can be pages long; its start says what it is about.
LONGEST_ITEM = 600


def instructions(name: str) -> str:
    return Path(__file__).with_name(f"{name}.md").read_text(encoding="utf-8")


def prepare(
    ctx: Context, excerpts: list[Excerpt], guides: Guides, audience: Audience, history: bool
) -> tuple[Batch, Request]:
    excerpts = excluded.without_excluded_files(ctx, excerpts)
    groups = {f"t{number}": group for number, group in enumerate(queue.copies(excerpts), 1)}
    turns = {excerpt.id: name for name, group in groups.items() for excerpt in group}
    drafted = {card: turns[turn] for card, turn in drafts.turns_of(ctx, turns)}
    # Another batch's draft would pass for something that is already known.
    cards = {card.id: card for card in visible_cards(ctx, audience) if card.id in drafted or not card.draft}
    uncued = [card.id for card in cards.values() if card.status == "live" and not (card.cues or card.draft)]
    uncued = uncued[:CUED_PER_CALL]
    # Where there is room left, the cards that every task gets come before the rest.
    texts = {card.id: card.text for card in sorted(cards.values(), key=lambda card: (not card.always, -card.said_at))}
    said = [group[-1].text for group in groups.values()]
    owed = [key for key in drafted if key in cards]  # shown even beyond the room, or silence would drop them unseen
    shown = dict.fromkeys([*relevant(texts, said, CARD_CHARACTERS, [*owed, *uncued]), *owed])
    names = {key: f"c{number}" for number, key in enumerate(shown, 1)}
    sessions = {session: f"s{n}" for n, session in enumerate(dict.fromkeys(e.session for e in excerpts), 1)}
    seen = queries.session_counts(ctx.store, ctx.workspace)
    data = {
        "repository_says": repository_says(guide_text(guides, excerpts), said),
        "cards": [_card(name, cards[key], drafted.get(key, ""), seen.get(key, 0)) for key, name in names.items()],
        "needs_cues": [names[key] for key in uncued if key in names],
        "turns": [_turn(ctx, name, sessions[group[-1].session], group[-1]) for name, group in groups.items()],
    }
    copies = {name: [excerpt.id for excerpt in group] for name, group in groups.items()}
    sources = frozenset(Source(excerpt.agent, excerpt.provider, excerpt.profile) for excerpt in excerpts)
    batch = Batch(copies, {name: key for key, name in names.items()})
    return batch, Request(instructions("prompt"), data, schema_of(Answer), sources, history)


def repository_says(statements: Sequence[str], about: Sequence[str]) -> list[str]:
    """As much of the guides as fits, in their own order."""
    kept = relevant({str(number): text for number, text in enumerate(statements)}, about, GUIDE_CHARACTERS, overhead=4)
    return [statements[number][:LONGEST_ITEM] for number in sorted(map(int, kept))]


def evidence_sources(ctx: Context) -> dict[tuple[str, str], Source]:
    """By card and turn, for the cards in view. A turn that came in a dump has no profile here."""
    select = f"""SELECT card, turn, agent, provider, coalesce(profile, '') FROM evidence
                 LEFT JOIN (SELECT id, profile FROM excerpts) ON id = turn
                 WHERE agent != '' AND card IN (SELECT id FROM cards WHERE {IN_VIEW})"""
    return {row[:2]: Source(*row[2:]) for row in ctx.store.rows(select, ctx.workspace, ctx.checkout.root)}


def visible_cards(ctx: Context, audience: Audience) -> list[Card]:
    sources = defaultdict(set)
    for (card, _), source in evidence_sources(ctx).items():
        sources[card].add(source)
    in_file, cards = queries.in_guides(ctx), queries.known_cards(ctx, "status != 'retired'")
    hidden = excluded.cards(ctx)
    visible = (c for c in cards if c.id not in hidden and audience.may_see(c, sources[c.id], c.id in in_file))
    return list(map(as_if_accepted, visible))


def relevant(
    texts: dict[str, str], about: Sequence[str], room: int, first: Sequence[str] = (), overhead: int = _CARD_OVERHEAD
) -> list[str]:
    """The keys of as many texts as fit. If not all do, each of `about` gets its nearest before any gets a second."""
    sizes = {key: min(len(text), LONGEST_ITEM) + overhead for key, text in texts.items()}
    if sum(sizes.values()) <= room:
        return list(texts)
    shortlist = Shortlist()
    for key, text in texts.items():
        shortlist.add(key, text)
    rounds = itertools.zip_longest(*map(shortlist.near, about))
    order = list(dict.fromkeys([*first, *(key for keys in rounds for key in keys if key), *texts]))
    used = itertools.accumulate(sizes[key] for key in order)
    return [key for key, total in zip(order, used, strict=True) if total <= room]


def _card(name: str, card: Card, draft_of: str, sessions: int) -> dict[str, Any]:
    shown = {"id": name, "status": "draft" if draft_of else card.status, "text": card.text[:LONGEST_ITEM]}
    counted = {"sessions": sessions} if card.status == "candidate" and not draft_of else {}
    return _filled(shown | {"paths": card.paths, "draft_of": draft_of} | counted)


def _turn(ctx: Context, name: str, session: str, excerpt: Excerpt) -> dict[str, Any]:
    before, text = ("assistant", "human") if excerpt.kind == "turn" else ("error", "commands")
    place = {"cwd": "" if excerpt.cwd == "." else excerpt.cwd, "files": excerpt.files}
    times = queue.times_sent(ctx.store, ctx.workspace, excerpt)
    said = {before: excerpt.before, text: excerpt.text, "times": times if times > 1 else 0}
    return _filled({"id": name, "session": session, **place, **said})


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
