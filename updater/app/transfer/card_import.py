"""Bringing this store's cards up to date with a dump's. The caller holds a transaction."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from updater.agents_md import baseline
from updater.app.transfer import aspects, pairing
from updater.app.transfer.combining import Times, combine
from updater.app.transfer.dump import Dump, Entry, last_write, load_entries, load_forgotten
from updater.app.transfer.echoes import Machine, echoes
from updater.cards import queries
from updater.cards.merge import replacement
from updater.cards.model import Card
from updater.cards.operations import Actor, Change, Erase, Operation, Recognise, Restore, Sight, apply
from updater.cards.reasons import in_favour_of
from updater.store.database import Store


@dataclass
class Tally:
    arrived: set[str]  # or came back, after an undo
    known: set[str]  # the ids here of those of the dump's cards that the store had
    quotes: int = 0  # that those gained
    forgotten: int = 0


def import_cards(store: Store, dump: Dump, places: Mapping[int, int], actor: Actor) -> Tally:
    """`places` has the number here of each of the dump's workspaces."""
    mine = load_entries(store)
    theirs = [_with(entry, workspace=places.get(entry.card.workspace or 0)) for entry in dump.entries]
    here, there = Machine(mine, last_write(store)), Machine(theirs, dump.last_write)
    wanted = _not_forgotten(theirs, mine, load_forgotten(store))
    pairs = pairing.pair(mine, wanted)
    only_mine, only_theirs = pairing.unpaired(mine, wanted, pairs)
    ids = {each: entry.card.id for entry in mine for each in entry.other_ids}
    ids |= {entry.card.id: entry.card.id for entry in (*mine, *only_theirs)}
    ids |= {each: entry.card.id for each, entry in pairs.items()}
    tally = Tally(set(), {entry.card.id for entry in pairs.values()}, forgotten=len(theirs) - len(wanted))

    copies = set()
    for entry in wanted:
        if own := pairs.get(entry.card.id):
            times = _times(own, here, entry, there)
            tally.quotes += _update(store, own, _relinked(entry, ids), *times, actor)
            tally.arrived |= {own.card.id} if own.is_taken_back else set()
            copies |= {here.copy_of(entry), there.copy_of(own)}
    apply(store, [Erase(entry.card.id) for entry in only_mine if entry.card.id in copies], actor)
    for entry in only_theirs:
        if entry.card.id not in copies:
            _add(store, _relinked(entry, ids), actor)
            tally.arrived.add(entry.card.id)
    _retire_forgotten(store, dump.forgotten, actor)
    in_force_here = {(entry.card.id, entry.card.text) for entry in mine if entry.card.status == "live"}
    in_force_there = {(ids[entry.card.id], entry.card.text) for entry in wanted if entry.card.status == "live"}
    _settle_clashes(store, in_force_here - in_force_there, in_force_there - in_force_here, actor)
    baseline.hand_to_successors(store)
    return tally


def _with(entry: Entry, **fields: object) -> Entry:
    changed: dict[str, Any] = {name: value for name, value in fields.items() if getattr(entry.card, name) != value}
    return msgspec.structs.replace(entry, card=dataclasses.replace(entry.card, **changed)) if changed else entry


def _relinked(entry: Entry, ids: Mapping[str, str]) -> Entry:
    """With the cards that it refers to under their ids here."""
    card = entry.card
    detail = ids.get(card.reason_detail, card.reason_detail)
    return _with(entry, replaces=ids.get(card.replaces, ""), reason_detail=detail)


def _not_forgotten(theirs: Sequence[Entry], mine: Sequence[Entry], forgotten: Mapping[str, float]) -> list[Entry]:
    """A forgotten rule comes back if a person has asked for it since, here or there."""
    present = {entry.card.id for entry in mine}

    def is_wanted(entry: Entry) -> bool:
        if not (at := _forgotten_at(entry, forgotten)) or not present.isdisjoint(entry.ids):
            return True
        return entry.card.status == "live" and entry.decided["status"] > at

    return list(filter(is_wanted, theirs))


def _forgotten_at(entry: Entry, forgotten: Mapping[str, float]) -> float:
    return max(forgotten.get(each, 0) for each in entry.ids)


def _times(own: Entry, here: Machine, other: Entry, there: Machine) -> tuple[dict[str, float], dict[str, float]]:
    """When each side decided each aspect. A change outranks its own echo, so that a third machine agrees."""
    mine, theirs = dict(own.decided), dict(other.decided)
    if own.is_taken_back:
        return dict.fromkeys(mine, -1), theirs
    for aspect in echoes(own, here, other, there):
        theirs[aspect] = max(theirs[aspect], aspects.just_after(own.decided[aspect]))
    for aspect in echoes(other, there, own, here):
        mine[aspect] = max(mine[aspect], aspects.just_after(other.decided[aspect]))
    return mine, theirs


def _update(store: Store, own: Entry, other: Entry, mine: Times, theirs: Times, actor: Actor) -> int:
    """Returns how many quotes the card gained."""
    old, turns = own.card, {each.turn for each in own.evidence}
    quotes = [Sight(old.id, each) for each in other.evidence if each.turn not in turns]
    if _keeps_status(store, old, other.card, bool(quotes)):
        theirs = {**theirs, "status": -1}
    new = combine(old, mine, other.card, theirs)
    operations: list[Operation] = [*quotes]
    if new != old:
        fields = {name: value for name in queries.FIELDS if (value := getattr(new, name)) != getattr(old, name)}
        # A new reason would clear a detail that is not given again.
        operations.append(Change(old.id, fields | {"reason_detail": new.reason_detail}, "imported"))
    later = {aspect: at for aspect in mine if (at := max(mine[aspect], theirs[aspect])) > own.decided[aspect]}
    ids, wordings = set(other.ids) - set(own.ids), set(other.wordings) - set(own.wordings)
    if later or ids or wordings:
        operations.append(Recognise(old.id, ids, wordings, later))
    if operations:
        apply(store, operations, actor)
    if other.published and not own.published:  # so that its bullet is known when it is pulled
        baseline.restore_published(store, old.id, *other.published)
    return len(quotes)


def _keeps_status(store: Store, own: Card, other: Card, has_new_quotes: bool) -> bool:
    """Where this machine's upkeep would only reverse the import."""
    if own.reason == "expired":
        return other.status == "candidate" and not has_new_quotes
    # No bullet is taken out on a doubt, and one that stays is in force.
    in_a_guide = "SELECT 1 FROM placements WHERE card = ? AND place != 'absent'"
    return other.is_withheld and own.status == "live" and bool(store.value(in_a_guide, own.id))


def _add(store: Store, entry: Entry, actor: Actor) -> None:
    if entry.published:  # its turn is not here for a model to see, and its bullet must not be dropped for that
        entry = _with(entry, draft=False)
    card, decided = entry.card, {aspect: at for aspect, at in entry.decided.items() if at}
    arrival = Restore(card, tuple(entry.evidence), entry.history)
    apply(store, [arrival, Recognise(card.id, entry.other_ids, entry.wordings, decided)], actor)
    if entry.published:
        baseline.restore_published(store, card.id, *entry.published)


def _retire_forgotten(store: Store, forgotten: Mapping[str, float], actor: Actor) -> None:
    """Not erased, since an import can be undone."""
    for entry in load_entries(store) if forgotten else ():
        card, at = entry.card, _forgotten_at(entry, forgotten)
        if at > entry.decided["status"] and card.status in ("live", "candidate"):
            retired = {"status": "retired", "reason": "retired", "said_at": max(at, card.said_at)}
            apply(store, [Change(card.id, retired, "imported"), Recognise(card.id, (), (), {"status": at})], actor)


def _settle_clashes(store: Store, here: set[tuple[str, str]], there: set[tuple[str, str]], actor: Actor) -> None:
    """Of two rules that no machine had in force together, the later replaces its opposite or its double.

    `here` and `there` have the id and wording of each rule that only that machine had in force.
    """
    live = queries.select(store, "status = 'live' AND origin != 'adopted' AND NOT draft") if here and there else []
    mine, theirs = ({card.id: card for card in live if (card.id, card.text) in side} for side in (here, there))
    # A model may have seen a contradiction that similarity cannot. A global card is only ever overridden.
    linked = [(a, b[a.replaces]) for x, b in ((mine, theirs), (theirs, mine)) for a in x.values() if a.replaces in b]
    clashes = [(pair, False) for pair in linked if pair[0].scope == pair[1].scope]
    for wanted in "replaces", "same":
        clashes += [(pair, wanted == "same") for pair in pairing.related([*mine.values()], [*theirs.values()], wanted)]
    ended = set[str]()
    for rivals, is_double in clashes:
        loser, winner = sorted(rivals, key=lambda card: (card.said_at, card.text))
        if ended.isdisjoint((loser.id, winner.id)):
            doubled = Change(loser.id, in_favour_of(winner.id, "duplicate"), "retired")
            ending = [doubled] if is_double else replacement(winner, loser, winner.said_at)
            apply(store, [*ending, Recognise(loser.id, (), (), {"status": winner.said_at})], actor)
            ended.add(loser.id)
