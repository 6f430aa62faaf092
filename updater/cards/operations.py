"""The one way to change cards. It checks the rules that hold whoever is asking, and logs every change."""

import dataclasses
import json
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from updater.cards import queries
from updater.cards.model import Card, Evidence
from updater.cards.wording import fingerprint
from updater.errors import LearnmdError
from updater.recall import index, snapshots
from updater.safety.hygiene import defect
from updater.safety.redaction import redact, redact_within
from updater.store.database import Store


@dataclass(frozen=True)
class Actor:
    name: str  # a backend, "user", or one of those below
    run: int | None = None
    proposes: bool = False  # the user will go over what it learns, so it puts nothing in force


# These report what people wrote in their own files, so our limits on wording do not apply.
HAND_EDIT = Actor("hand edit")
CARD_FILE = Actor("card file")
UPKEEP = Actor("upkeep")  # learnmd itself, unasked
IMPORT = Actor("import")  # it carries what was decided on another machine, and decides nothing itself


@dataclass(frozen=True)
class Add:
    card: Card
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class Restore(Add):
    """A card from another store."""

    history: Sequence[queries.Event] = ()


@dataclass(frozen=True)
class Recognise:
    """What another store knows of a card: its ids and wordings there, and when each aspect was decided."""

    card: str
    ids: Iterable[str]
    wordings: Iterable[str]
    decided: Mapping[str, float]


@dataclass(frozen=True)
class Change:
    card: str
    fields: Mapping[str, Any]
    action: str  # a past participle for the log: "reworded", "rejected". Without one, it is not logged.
    revision: int | None = None  # if given, refuse when the card has changed since


@dataclass(frozen=True)
class Sight:
    card: str
    evidence: Evidence
    revises: bool = False  # if the card has this turn already, its quote and doubt give way


@dataclass(frozen=True)
class EraseQuote:
    card: str
    turn: str


@dataclass(frozen=True)
class Erase:
    card: str
    for_good: bool = False  # its ids are kept, so that no dump brings it back


_FREE_TEXT = ("text", "heading", "reason_detail", "flag_note")
_REASON = frozenset(("reason", "reason_detail"))
Operation = Add | Change | Sight | Recognise | EraseQuote | Erase


class StaleRevisionError(LearnmdError):
    pass


def apply(store: Store, operations: Iterable[Operation], actor: Actor) -> None:
    """Make all of the changes or none."""
    with store.transaction():
        for operation in operations:
            match operation:
                case Add():
                    _add(store, operation, actor)
                case Change():
                    _change(store, operation, actor)
                case Sight(card, evidence, revises):
                    if _attach(store, card, evidence):
                        _log(store, card, actor, "seen again", {}, {})
                        refresh_snapshots(store, queries.get(store, card))
                    elif revises:
                        revise = "UPDATE evidence SET quote = ?, doubt = ? WHERE card = ? AND turn = ?"
                        store.run(revise, redact(evidence.quote), evidence.doubt, card, evidence.turn)
                case Recognise(card, ids, wordings, decided):
                    store.run_many("INSERT OR IGNORE INTO other_ids VALUES (?, ?)", [(each, card) for each in ids])
                    store.run_many("INSERT OR IGNORE INTO wordings VALUES (?, ?)", [(each, card) for each in wordings])
                    _note_decisions(store, card, decided, actor)
                case EraseQuote(card, turn):
                    store.run("DELETE FROM evidence WHERE card = ? AND turn = ?", card, turn)
                case Erase(card, for_good):
                    if for_good:
                        keep = "REPLACE INTO forgotten SELECT id, ?2 FROM other_ids WHERE card = ?1 UNION SELECT ?1, ?2"
                        store.run(keep, card, time.time())
                    refresh_snapshots(store, queries.get(store, card))
                    store.run("UPDATE cards SET replaces = '' WHERE replaces = ?", card)
                    index.remove(store, card)
                    store.run("DELETE FROM cards WHERE id = ?", card)


def redact_again(store: Store, card: Card) -> None:
    """Take the secrets that an earlier version missed out of a card, its quotes and its history."""
    texts: dict[str, Any] = {name: redact(getattr(card, name)) for name in _FREE_TEXT}
    new = dataclasses.replace(card, cues=tuple(map(redact, card.cues)), **texts)
    if new != card:
        names = ["cues", *texts]
        assignments = ", ".join(f"{name} = ?" for name in names)
        store.run(f"UPDATE cards SET {assignments} WHERE id = ?", *_columns(new, names), card.id)
        index.update(store, card, new)
        refresh_snapshots(store, new)
    for turn, quote in store.rows("SELECT turn, quote FROM evidence WHERE card = ?", card.id):
        if (clean := redact(quote)) != quote:
            store.run("UPDATE evidence SET quote = ? WHERE card = ? AND turn = ?", clean, card.id, turn)
    for event, *saved in store.rows("SELECT id, before, after FROM events WHERE card = ?", card.id):
        sides = list(map(json.loads, saved))
        if (cleaned := redact_within(sides)) != sides:
            before, after = (json.dumps(side, ensure_ascii=False) for side in cleaned)
            store.run("UPDATE events SET before = ?, after = ? WHERE id = ?", before, after, event)
            for text in (side["text"] for side in sides if "text" in side):
                store.run("DELETE FROM wordings WHERE card = ? AND fingerprint = ?", card.id, fingerprint(text))
                _keep_wording(store, dataclasses.replace(card, text=redact(text)))


def taken_over(card: Card) -> dict[str, Any]:
    """We never write an adopted bullet, so one that the user has us write becomes the user's."""
    return {"origin": "user"} if card.origin == "adopted" and not card.guide else {}


def refresh_snapshots(store: Store, *cards: Card) -> None:
    """Of the workspaces in which these cards apply."""
    for workspace in {None if card.scope == "global" else card.workspace for card in cards}:
        snapshots.refresh(store, workspace)


def _add(store: Store, operation: Add, actor: Actor) -> None:
    card = _checked(store, operation.card, None, actor)
    placeholders = ", ".join("?" * len(queries.FIELDS))
    store.run(
        f"INSERT INTO cards ({', '.join(queries.FIELDS)}) VALUES ({placeholders})", *_columns(card, queries.FIELDS)
    )
    _keep_wording(store, card)
    index.add(store, card)
    refresh_snapshots(store, card)
    for evidence in operation.evidence:
        _attach(store, card.id, evidence)
    action = "adopted" if card.origin == "adopted" else "added"
    if isinstance(operation, Restore):
        action = "imported"
        for past in operation.history:
            # Workspaces are numbered differently here.
            before, after = ({n: each[n] for n in each if n != "workspace"} for each in (past.before, past.after))
            _log(store, card.id, Actor(past.actor), past.action, before, after, past.at)
    _log(store, card.id, actor, action, {}, {"text": card.text, "status": card.status})


def _change(store: Store, change: Change, actor: Actor) -> None:
    old = queries.get(store, change.card)
    if change.revision not in (None, old.revision):
        raise StaleRevisionError(f"Card {old.id} changed after you opened it; look at it again first.")
    fields = {"reason_detail": "", **change.fields} if "reason" in change.fields else change.fields
    if old.draft and (fields.get("confirmed") or fields.get("status") == "rejected"):  # a person has had their say
        fields = {**fields, "draft": False}
    new = _checked(store, dataclasses.replace(old, **fields), old, actor)
    names = [name for name in fields if getattr(old, name) != getattr(new, name)]
    if actor.name == "user":  # rejecting a rejected card changes nothing here, but may overrule another machine
        asked = {"status": "status" in fields and "said_at" in fields, "scope": "scope" in fields}
        _note_decisions(
            store, old.id, {name: time.time() for name in asked if asked[name] and name not in names}, actor
        )
    if not names:
        return
    if not _REASON.isdisjoint(names):  # the log keeps the two together
        names += sorted(_REASON.difference(names))
    assignments = "".join(f"{name} = ?, " for name in names)
    store.run(f"UPDATE cards SET {assignments}revision = revision + 1 WHERE id = ?", *_columns(new, names), old.id)
    _keep_wording(store, new)
    index.update(store, old, new)
    refresh_snapshots(store, old, new)
    if change.action and names != ["said_at"]:  # the new evidence is already in the log
        before, after = ({name: getattr(card, name) for name in names} for card in (old, new))
        _log(store, old.id, actor, change.action, before, after)


def _checked(store: Store, card: Card, old: Card | None, actor: Actor) -> Card:
    if old and old.guide and actor.name == "user" and (card.text, card.scope) != (old.text, old.scope):
        raise LearnmdError(f"Card {card.id} only carries the checks of a rule in {old.guide}; edit that file instead.")
    if card.checkout and card.scope == "global":
        raise LearnmdError(f"Card {card.id} belongs to one checkout; use `learnmd cards add --global` for your own.")
    if old is None or card.text != old.text:
        if card.origin == "file" and actor != CARD_FILE:
            raise LearnmdError(f"Card {card.id} comes from {card.source}; edit that file instead.")
        as_written = actor.name in (HAND_EDIT.name, CARD_FILE.name, IMPORT.name)
        theirs = as_written or card.origin in ("adopted", "imported")
        # Going back to an earlier wording is always allowed: it may have been a person's.
        earlier = "SELECT 1 FROM events WHERE card = ? AND json_extract(after, '$.text') = ?"
        if not theirs and (problem := defect(card.text)) and not store.value(earlier, card.id, card.text):
            raise LearnmdError(f"That text cannot be a card, as it {problem}; reword it.")
        card = dataclasses.replace(card, text=redact(card.text))
    if old is None or card.cues != old.cues:
        card = dataclasses.replace(card, cues=tuple(" ".join(redact(cue).split()) for cue in card.cues))
    for name in "key", "branch", "language", "triggers", "paths":
        if (value := getattr(card, name)) and (old is None or value != getattr(old, name)):
            clean: Any = redact(value) if isinstance(value, str) else tuple(map(redact, value))
            card = dataclasses.replace(card, **{name: clean})
    return card


def _columns(card: Card, names: Iterable[str]) -> list[object]:
    return ["\n".join(getattr(card, name)) if name in queries.LISTS else getattr(card, name) for name in names]


def _keep_wording(store: Store, card: Card) -> None:
    store.run("INSERT OR IGNORE INTO wordings VALUES (?, ?)", fingerprint(card.text), card.id)


def _note_decisions(store: Store, card: str, decided: Mapping[str, float], actor: Actor) -> None:
    insert = "INSERT INTO decisions VALUES (?, ?, ?, (SELECT coalesce(max(id), 0) FROM events), ?)"
    store.run_many(insert, [(card, aspect, at, actor.run) for aspect, at in decided.items()])


def _attach(store: Store, card: str, evidence: Evidence) -> bool:
    values = dataclasses.asdict(evidence) | {"card": card, "quote": redact(evidence.quote), "seen_at": time.time()}
    sql = f"INSERT OR IGNORE INTO evidence ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
    return bool(store.run(sql, *values.values()))


def _log(
    store: Store, card: str, actor: Actor, action: str, before: dict[str, Any], after: dict[str, Any], at: float = 0
) -> None:
    store.run(
        "INSERT INTO events (card, run, at, actor, action, before, after) VALUES (?, ?, ?, ?, ?, ?, ?)",
        *(card, actor.run, at or time.time(), actor.name, action),
        *(json.dumps(fields, ensure_ascii=False) for fields in (before, after)),
    )
