"""Where each rule's checks stand: on, off or offered, and what history says of them."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from updater.app.curate.lookup import iso
from updater.cards import denials, queries
from updater.cards.model import DECLINED, Card
from updater.cards.occasions import EXAMPLES, Record, record_of
from updater.recall.scope import Scope
from updater.recall.watching import with_checks
from updater.units import counted, first_few
from updater.workspace.context import Context

_ENFORCED = "checks last seen on in"


def checked_cards(ctx: Context) -> list[Card]:
    """The rules in force here that have checks, even for an earlier wording."""
    ids = [card["id"] for card in with_checks(Scope(ctx))]
    return queries.select(ctx.store, "id IN (SELECT value FROM json_each(?))", json.dumps(ids)) if ids else []


def prepared(cards: Iterable[Card]) -> list[dict[str, Any]]:
    """Their checks as the matcher takes them, whether on or off."""
    from updater.checks.format import load
    from updater.checks.preparing import prepare

    return [each for card in cards for each in prepare(card.id, card.text, card.paths, load(card.checks))]


def offers(ctx: Context) -> Iterator[tuple[Card, str, Record]]:
    """The checks that the user has not decided on and has reason to, each with that reason."""
    cards = checked_cards(ctx)
    on = {(card.text, card.checks) for card in cards if card.is_enforced}
    undecided = [c for c in cards if c.has_checks and c.accepted != DECLINED and (c.text, c.checks) not in on]
    sessions = queries.session_counts(ctx.store, ctx.workspace) if undecided else {}
    for card in undecided:
        record, said = record_of(ctx.store, ctx.workspace, card), sessions.get(card.id, 0)
        reasons = [
            "it has changed since you switched it on" if card.accepted else "",
            "a card file brings a check for it" if is_from_file(ctx, card) and not card.accepted else "",
            record.in_words if record.recently_broken else "",
            f"you had to say it in {counted(said, 'session')}" if said > 1 and card.origin != "imported" else "",
        ]
        if any(reasons):
            yield card, "; ".join(filter(None, reasons)), record


def is_from_file(ctx: Context, card: Card) -> bool:
    return bool(card.checks == ctx.store.value("SELECT checks FROM card_files WHERE path = ?", card.source))


def listed(ctx: Context, most_examples: int = EXAMPLES) -> list[dict[str, Any]]:
    from updater.checks.describing import in_words
    from updater.checks.format import as_data

    offered, stops = {card.id for card, _, _ in offers(ctx)}, denials.counts(ctx.store, ctx.workspace)
    found = []
    for card in checked_cards(ctx):
        record = record_of(ctx.store, ctx.workspace, card, most_examples)
        state = (
            "on" if card.is_enforced else "offered" if card.id in offered else "off" if card.has_checks else "reworded"
        )
        history = asdict(record) | {"examples": [{"at": iso(at), "call": call} for at, call in record.examples]}
        found.append(
            {"id": card.id, "text": card.text, "guide": card.guide, "state": state, "checks": as_data(card.checks)}
            | {"stops": in_words(card.checks), "history": history | {"summary": record.in_words}}
            | {"denials": stops.get(card.id, 0), "revision": card.revision}
        )
    return sorted(found, key=lambda each: ("on", "offered", "reworded", "off").index(each["state"]))


def lapse_line(ctx: Context) -> str:
    """Of the checks that were on when this was last asked here, and that the user has not ended themselves."""
    name, now = f"{_ENFORCED} {ctx.checkout.root}", [card for card in checked_cards(ctx) if card.is_enforced]
    before, ids = ctx.state(name) or "[]", json.dumps([card.id for card in now])
    if before == ids:
        return ""
    ctx.set_state(name, ids)
    unasked = """id IN (SELECT value FROM json_each(?)) AND accepted NOT IN ('', ?)
                 AND (status = 'live' OR reason = 'file_gone')"""
    were = dict.fromkeys(card.text for card in queries.select(ctx.store, unasked, before, DECLINED))
    if not (lapsed := [text for text in were if all(card.text != text for card in now)]):
        return ""
    return (
        f"Changed or gone, and so no longer enforced here: {first_few(lapsed)}. `learnmd enforce` shows what is left."
    )
