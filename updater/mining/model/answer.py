"""What the model answers, and taking that answer in."""

from typing import Annotated, Any, TypeVar

import msgspec

from updater.cards import operations, queries
from updater.cards.model import Action, Kind, Proposal
from updater.cards.operations import Actor, Change
from updater.mining import grounding
from updater.mining.model.backend import BadReply
from updater.mining.model.batches import Batch
from updater.transcripts import queue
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
    stated: bool = False
    confidence: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.5
    always: bool = False
    private: bool = False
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


def apply(ctx: Context, actor: Actor, batch: Batch, answer: Answer) -> list[str]:
    """Store what the answer teaches and take the batch off the queue, all or nothing. Returns the refusals' reasons."""
    with ctx.store.transaction():
        excerpts = queue.still_waiting(ctx.store, ctx.workspace, list(batch.turns.values()))
        proposals, refused = _proposals(batch, answer)
        refused += grounding.absorb(ctx, actor, excerpts, proposals)
        operations.apply(ctx.store, _card_changes(ctx, batch, answer), actor)
        queue.record_pass(ctx.store, ctx.workspace, excerpts, "model", finished=True)
    return refused


def _proposals(batch: Batch, answer: Answer) -> tuple[list[Proposal], list[str]]:
    proposals, refused = [], []
    for lesson in answer.lessons:
        if not lesson.evidence or any(quote.turn not in batch.turns for quote in lesson.evidence):
            refused.append("it cites no turn, or one that the model was not shown")
        elif lesson.action != "add" and lesson.card not in batch.cards:
            refused.append("it names a card that the model was not shown")
        else:
            proposals += [
                Proposal(
                    excerpt=batch.turns[quote.turn],
                    quote=quote.quote,
                    text=lesson.text,
                    kind=lesson.kind,
                    action=lesson.action,
                    card="" if lesson.action == "add" else batch.cards[lesson.card or ""],
                    stated=lesson.stated,
                    confidence=lesson.confidence,
                    always=lesson.always,
                    private=lesson.private,
                    paths=tuple(lesson.paths),
                    cues=tuple(lesson.cues),
                )
                for quote in lesson.evidence
            ]
    return proposals, refused


def _card_changes(ctx: Context, batch: Batch, answer: Answer) -> list[Change]:
    """Cues for live cards that have none, and a step back to review for drafts that the model disowns."""
    cues = {batch.cards.get(entry.card): _cues(entry.cues) for entry in answer.cues}
    mistaken = {batch.cards[name] for name in answer.mistaken if name in batch.drafts}
    shown = list(batch.cards.values())
    changes = []
    for card in queries.select(ctx.store, f"status = 'live' AND id IN ({', '.join('?' * len(shown))})", *shown):
        if card.id in mistaken and not card.confirmed:
            changes.append(Change(card.id, {"status": "candidate", "reason": "unsure"}, "held"))
        elif cues.get(card.id) and not card.cues:
            changes.append(Change(card.id, {"cues": cues[card.id]}, "cued"))
    return changes


def _cues(cues: list[str]) -> tuple[str, ...]:
    return tuple(cue for cue in map(str.strip, cues) if 0 < len(cue) <= grounding.MAX_CUE)[: grounding.MAX_CUES]
