"""What the model answers, and taking that answer in."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, TypeVar

import msgspec

from updater.agents_md.guides import Guides
from updater.cards import drafts, operations, queries
from updater.cards.model import Action, Evidence, Kind, Proposal
from updater.cards.operations import Actor, Change, Erase
from updater.mining import grounding
from updater.mining.model.backend import BadReply
from updater.mining.model.batches import Batch
from updater.mining.quotes import plain
from updater.transcripts import queue
from updater.transcripts.queue import Excerpt
from updater.workspace.context import Context

# Some twenty times the longest reply that a backend is allowed.
MAX_ANSWER_LENGTH = 1_000_000

Shape = TypeVar("Shape")


class Quote(msgspec.Struct):
    turn: str
    quote: str


class Lesson(msgspec.Struct, kw_only=True):
    """The defaults are for models that no schema binds. They never make a card live."""

    evidence: list[Quote]
    text: str = ""
    kind: Kind
    action: Action = "add"
    card: str | None = ""
    contradicts: str | None = ""
    stated: bool = False
    confidence: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.5
    always: bool = False
    private: bool = False
    risky: bool = False
    credential: bool = False
    paths: list[str] = []
    cues: list[str] = []


class Cues(msgspec.Struct):
    card: str
    cues: list[str]


class Answer(msgspec.Struct):
    lessons: list[Lesson]
    mistaken: list[str] = []
    cues: list[Cues] = []


def schema_of(answer: type) -> dict[str, Any]:
    """The JSON schema in the subset that every vendor's strict mode takes: no references, bounds or optional fields."""
    return _schema(msgspec.inspect.type_info(answer))


def _schema(info: msgspec.inspect.Type) -> dict[str, Any]:
    match info:
        case msgspec.inspect.StructType():
            fields = {field.name: _schema(field.type) for field in info.fields}
            return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        case msgspec.inspect.ListType():
            return {"type": "array", "items": _schema(info.item_type)}
        case msgspec.inspect.LiteralType():
            return {"type": "string", "enum": list(info.values)}
        case msgspec.inspect.BoolType():
            return {"type": "boolean"}
        case msgspec.inspect.FloatType():
            return {"type": "number"}
    return {"type": "string"}


def parse(text: str) -> Answer:
    return parse_as(Answer, text)


def parse_as(shape: type[Shape], text: str) -> Shape:
    if not text.strip():
        raise BadReply("the reply was empty")
    if len(text) > MAX_ANSWER_LENGTH:
        raise BadReply(f"the reply was over {MAX_ANSWER_LENGTH:,} characters long")
    # Without a schema to bind it, a model may wrap its JSON in a fence or a sentence.
    body = text[text.find("{") : text.rfind("}") + 1]
    if not body:
        raise BadReply("the reply held no JSON object")
    try:
        return msgspec.json.decode(body.encode(errors="replace"), type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadReply(f"the reply was not the JSON asked for: {str(error)[:200]}") from None


def apply(ctx: Context, actor: Actor, batch: Batch, answer: Answer, guides: Guides) -> list[str]:
    """Store what the answer teaches and take the batch off the queue, all or nothing. Returns notes for the user."""
    with ctx.store.transaction():
        excerpts = queue.still_waiting(ctx.store, ctx.workspace, batch.excerpts)
        proposals, notes = _proposals(batch, answer)
        mistaken = _mistaken_turns(ctx, batch, answer)
        operations.apply(ctx.store, _drafts_of_credentials(ctx, proposals), actor)
        absorbed = grounding.absorb(ctx, actor, excerpts, proposals, guides)
        dictations = [_screened(each, proposals) for each in _dictations(ctx, excerpts, absorbed.firm)]
        _keep_dictations(ctx, actor, excerpts, dictations, mistaken, guides)
        operations.apply(ctx.store, _new_cues(ctx, batch, answer), actor)
        queue.finish(ctx.store, ctx.workspace, excerpts, "model")
        drafts.drop_passed_over(ctx, actor)
    return notes + absorbed.notes


def _proposals(batch: Batch, answer: Answer) -> tuple[list[Proposal], list[str]]:
    proposals, refused = [], []
    for lesson in answer.lessons:
        cited = [(key, each.quote) for each in lesson.evidence for key in batch.turns.get(each.turn, ())]
        if not cited:
            refused.append(grounding.refusal(lesson.text, "it cites no turn that the model was shown"))
        elif lesson.action != "add" and lesson.card not in batch.cards:
            refused.append(grounding.refusal(lesson.text, "it names a card that the model was not shown"))
        else:
            proposals += [
                Proposal(
                    excerpt=key,
                    quote=quote,
                    text=lesson.text,
                    kind=lesson.kind,
                    action=lesson.action,
                    card="" if lesson.action == "add" else batch.cards[lesson.card or ""],
                    contradicts=lesson.contradicts or "",
                    stated=lesson.stated,
                    confidence=lesson.confidence,
                    always=lesson.always,
                    private=lesson.private,
                    risky=lesson.risky,
                    credential=lesson.credential,
                    paths=tuple(lesson.paths),
                    cues=tuple(lesson.cues),
                )
                for key, quote in cited
            ]
    return proposals, refused


def _same_words(one: str, other: str) -> bool:
    one, other = plain(one), plain(other)
    return bool(one and other) and (one in other or other in one)


def _drafts_of_credentials(ctx: Context, proposals: Sequence[Proposal]) -> list[Erase]:
    """One that has reached AGENTS.md is only dropped, since that is what takes its bullet out."""
    drafted = "SELECT card, quote FROM evidence JOIN cards ON id = card WHERE draft AND turn = ?"
    cards = {
        card
        for proposal in proposals
        if proposal.credential
        for card, quote in ctx.store.rows(drafted, proposal.excerpt)
        if _same_words(quote, proposal.quote)
    }
    return [Erase(card) for card in cards - queries.in_guides(ctx).keys()] if cards else []


def _dictations(ctx: Context, excerpts: Sequence[Excerpt], firm: Sequence[Evidence]) -> list[Proposal]:
    """What the user asked to have remembered, and the model did not take up."""
    from updater.mining import local  # `prompt` imports this module too, and has no use for it

    return [
        proposal
        for excerpt in excerpts
        for proposal in local.propose(excerpt, ctx.checkout.root)
        if proposal.dictated
        if not any(each.turn == excerpt.id and _same_words(each.quote, proposal.quote) for each in firm)
    ]


def _screened(dictation: Proposal, proposals: Sequence[Proposal]) -> Proposal:
    """With the model's opinion of the same words."""
    same = [p for p in proposals if p.excerpt == dictation.excerpt and _same_words(p.quote, dictation.quote)]
    return replace(
        dictation,
        private=dictation.private or any(each.private for each in same),
        risky=any(each.risky for each in same),
        credential=any(each.credential for each in same),
    )


def _keep_dictations(
    ctx: Context,
    actor: Actor,
    excerpts: Sequence[Excerpt],
    proposals: Sequence[Proposal],
    doubted: set[str],
    guides: Guides,
) -> None:
    """One whose turn is `doubted` waits."""
    actor = replace(actor, name="local")
    grounding.absorb(ctx, actor, excerpts, [each for each in proposals if each.excerpt not in doubted], guides)
    disputed = [each for each in proposals if each.excerpt in doubted]
    grounding.absorb(ctx, actor, excerpts, disputed, guides, hold="disputed")


def _mistaken_turns(ctx: Context, batch: Batch, answer: Answer) -> set[str]:
    cards = {batch.cards.get(name) for name in answer.mistaken}
    drafted = {turn for card, turn in drafts.turns_of(ctx, batch.excerpts) if card in cards}
    return drafted.union(*(batch.turns.get(name, ()) for name in answer.mistaken))


def _new_cues(ctx: Context, batch: Batch, answer: Answer) -> list[Change]:
    cues = {batch.cards[entry.card]: _cues(entry.cues) for entry in answer.cues if entry.card in batch.cards}
    uncued = "(status = 'live' OR reason = 'proposed') AND cues = '' AND id IN (SELECT value FROM json_each(?))"
    cards = queries.select(ctx.store, uncued, json.dumps(list(cues)))
    return [Change(card.id, {"cues": cues[card.id]}, "cued") for card in cards]


def _cues(cues: list[str]) -> tuple[str, ...]:
    return tuple(cue for cue in map(str.strip, cues) if 0 < len(cue) <= grounding.MAX_CUE)[: grounding.MAX_CUES]
