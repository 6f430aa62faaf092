"""Once a backlog is mined, one call judges its candidates together: a batch sees too little to tell a habit."""

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from updater.agents_md.guides import Guides
from updater.agents_md.matching import Statements
from updater.cards import operations, queries
from updater.cards.comparison import GroundedProposal
from updater.cards.merge import Merger
from updater.cards.model import LIVE_CONFIDENCE, Card, Evidence, Proposal
from updater.cards.operations import Actor, Change, Erase, Sight
from updater.cards.reasons import DOUBTS, in_favour_of
from updater.cards.waiting import bearing_on, is_habit
from updater.language.similarity import relation
from updater.mining import doubts, grounding
from updater.mining.model import request
from updater.mining.model.answer import schema_of
from updater.mining.model.audience import Audience, Source
from updater.mining.model.batches import Batch
from updater.mining.model.gateway import Request
from updater.units import DAY
from updater.workspace.context import Context

_JUDGED_AT = "candidates were judged at"
# Fewer new candidates than this, each from one session, are not worth a call.
_WORTH_A_CALL = 5
_MOST_CANDIDATES, _MOST_QUOTES, _LONGEST_QUOTE = 60, 4, 200
# The quotes that a merge has moved are not new.
_SEEN = """SELECT turn, max(seen_at) FROM evidence JOIN cards ON id = card WHERE workspace = ?
           GROUP BY turn HAVING NOT max(reason = 'duplicate')"""
_BY_HAND = Source("", "", "")
_UNDONE = """SELECT id FROM cards WHERE workspace = ? AND status = 'candidate'
             AND (SELECT action FROM events WHERE card = cards.id ORDER BY id DESC LIMIT 1) = 'undone'"""


class Verdict(msgspec.Struct):
    card: str
    verdict: Literal["promote", "merge", "drop", "keep"]
    into: str | None = ""
    text: str | None = ""
    private: bool = False
    risky: bool = False
    credential: bool = False


class Judgement(msgspec.Struct):
    verdicts: list[Verdict] = []


def prepare(ctx: Context, guides: Guides, audience: Audience, agent: str = "") -> tuple[Batch, Request] | None:
    """None if too little has been added since the last. With `agent`, only what was said to it is quoted."""
    cards = request.visible_cards(ctx, audience)
    evidence = queries.evidence_by_card(ctx.store, "workspace = ? AND status = 'candidate'", ctx.workspace)
    undone = set(ctx.store.column(_UNDONE, ctx.workspace))
    source_of = defaultdict(lambda: _BY_HAND, {turn: each for (_, turn), each in request.evidence_sources(ctx).items()})
    quotable = {}
    for card in cards:
        readable = [
            each for each in evidence.get(card.id, ()) if _may_quote(each, source_of[each.turn], audience, agent)
        ]
        if _is_open(card) and card.id not in undone and readable:
            quotable[card.id] = readable
    sessions = queries.session_counts(ctx.store, ctx.workspace)
    judged = _judged_at(ctx)
    seen = ctx.store.rows(_SEEN, ctx.workspace)
    unjudged = {turn for turn, at in seen if at > judged.get(" ".join(source_of[turn]), 0)}
    new = {key for key, quotes in quotable.items() if any(each.turn in unjudged for each in quotes)}
    if len(new) < _WORTH_A_CALL and all(sessions[key] < 2 for key in new):
        return None
    candidates = [card for card in cards if card.id in quotable]
    candidates.sort(key=lambda card: (card.id not in new, -sessions[card.id], -card.confidence))
    del candidates[_MOST_CANDIDATES:]
    about = [card.text for card in candidates]
    others = {card.id: card for card in cards if card.status != "candidate" and not card.draft}
    kept = request.relevant({key: card.text for key, card in others.items()}, about, request.CARD_CHARACTERS)
    shown = {f"c{number}": card for number, card in enumerate([*(others[key] for key in kept), *candidates], 1)}
    sources = frozenset(source_of[each.turn] for card in candidates for each in quotable[card.id])
    agents = {source.agent for source in sources}
    data = {
        "repository_says": request.repository_says(guides.text((), agents), about),
        "cards": [_card(name, card, quotable.get(card.id, ())) for name, card in shown.items()],
        "turns": [],
    }
    batch = Batch({}, {name: card.id for name, card in shown.items()})
    return batch, Request(request.instructions("judgement"), data, schema_of(Judgement), sources)


def record_call(ctx: Context, sent: Request) -> None:
    """Whatever the answer, these candidates are not sent again until there is more to say about them."""
    now = {" ".join(source): time.time() for source in sent.sources}
    ctx.set_state(_JUDGED_AT, json.dumps(_judged_at(ctx) | now))


def _judged_at(ctx: Context) -> dict[str, float]:
    """By source, since each may be shown only its own quotes."""
    return dict(json.loads(ctx.state(_JUDGED_AT) or "{}"))


def apply(ctx: Context, actor: Actor, batch: Batch, judgement: Judgement, guides: Guides) -> list[str]:
    """Returns notes for the user. A verdict on anything but an open candidate is passed over."""
    notes, written = [], Statements(guides.text((), ()))
    with ctx.store.transaction():
        for verdict in judgement.verdicts:
            _heed_warnings(ctx, actor, batch.cards.get(verdict.card, ""), verdict)
        merger = Merger(ctx, actor)
        for verdict in sorted(judgement.verdicts, key=lambda verdict: verdict.verdict != "merge"):
            card, into = (
                merger.known.cards.get(batch.cards.get(name or "", "")) for name in (verdict.card, verdict.into)
            )
            if card is None or not _is_open(card):
                continue
            if verdict.verdict == "drop":
                merger.apply(Change(card.id, {"status": "retired", "reason": "dropped"}, "dropped"))
            elif verdict.verdict == "promote":
                notes += _promote(merger, card, verdict.text or card.text, written)
            elif verdict.verdict == "merge" and into:
                _merge(merger, card, merger.known.survivor(into))
    return notes


def _heed_warnings(ctx: Context, actor: Actor, key: str, verdict: Verdict) -> None:
    """Before any verdict is carried out: a card that is erased or held here can no longer be promoted."""
    for card in filter(_is_open, queries.select(ctx.store, "id = ?", key)):
        fields = {"private": card.private or verdict.private} | ({"reason": "risky"} if verdict.risky else {})
        change = Change(card.id, fields, "held" if verdict.risky else "made private")
        operations.apply(ctx.store, [Erase(card.id) if verdict.credential else change], actor)


def _is_open(card: Card) -> bool:
    """Any other candidate waits for a person."""
    return card.status == "candidate" and card.reason in DOUBTS and card.is_ours and not (card.draft or card.replaces)


def _may_quote(evidence: Evidence, source: Source, audience: Audience, agent: str) -> bool:
    return audience.may_read(source) and agent in ("", source.agent) and evidence.doubt != "draft"


def _card(name: str, card: Card, evidence: Sequence[Evidence]) -> dict[str, Any]:
    shown: dict[str, Any] = {"id": name, "status": card.status, "text": card.text[: request.LONGEST_ITEM]}
    if not evidence:
        return shown
    by_session = {each.session: each.quote[:_LONGEST_QUOTE] for each in evidence}
    quotes = list(dict.fromkeys([*by_session.values(), *(each.quote[:_LONGEST_QUOTE] for each in evidence)]))
    counts = {"times": len(evidence), "sessions": len(by_session), "days": len({each.at // DAY for each in evidence})}
    return shown | counts | {"quotes": quotes[:_MOST_QUOTES]}


def _merge(merger: Merger, card: Card, into: Card) -> None:
    if into.id == card.id or into.status == "retired" or relation(into.text, card.text) == "replaces":
        return
    merger.apply(Change(card.id, in_favour_of(into.id, "duplicate"), "merged"))
    if into.status != "rejected":
        merger.apply(*(Sight(into.id, each) for each in queries.evidence_of(merger.ctx.store, card.id)))
    if _is_open(into):
        fields = {"private": into.private or card.private, "said_at": max(into.said_at, card.said_at)}
        merger.apply(Change(into.id, fields, "improved"))


def _promote(merger: Merger, card: Card, text: str, guides: Statements) -> list[str]:
    """It takes a clean statement or several sessions, and then passes the checks of any other claim."""
    ctx, notes = merger.ctx, []
    evidence = queries.evidence_of(ctx.store, card.id)
    quoted, sound = " ".join(each.quote for each in evidence), card.text if card.names_hold else ""
    try:
        text = grounding.checked_bullet(text, card.paths, f"{card.text} {quoted}")
        if not doubts.rests_on(text, f"{card.text} {quoted}") or relation(card.text, text) == "replaces":
            raise grounding.UngroundedError("it does not say what the quotes do")
    except grounding.UngroundedError as error:
        notes.append(grounding.refusal(text, f"{error}; card {card.id} keeps its wording"))
        text = card.text
    evidence = bearing_on(text, evidence)
    best = max(evidence, key=lambda each: (not each.doubt, not each.is_doubted, each.at), default=None)
    if best is None or (best.doubt and not is_habit(text, evidence, ctx.settings.confirm_at)):
        return notes
    proposal = Proposal(
        excerpt=best.turn,
        quote=best.quote,
        text=text,
        action="reword",
        card=card.id,
        stated=not best.doubt,
        confidence=LIVE_CONFIDENCE,
        private=grounding.is_private(text, [(each.quote, each.quote) for each in evidence]),
        **{name: getattr(card, name) for name in ("kind", "always", "paths")},
    )
    # A quote may be of a command that the assistant ran, so it vouches for no URL.
    hold, detail = doubts.hold(proposal, sound, " ".join([sound, quoted, *card.paths]), guides)
    merger.merge(GroundedProposal(proposal, best, hold=hold, hold_detail=detail, by_model=True))
    return notes
