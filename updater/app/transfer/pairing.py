"""Which card here each card of a dump is. A rule that two machines learned separately has two ids. Pure."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from updater.app.transfer.dump import Entry
from updater.cards.model import Card
from updater.cards.wording import fingerprint, without_scope
from updater.language.similarity import Relation, Shortlist, relation

_COMPARED = 4


def pair(mine: Sequence[Entry], theirs: Sequence[Entry]) -> dict[str, Entry]:
    """The entry here, by its id in the dump. Each is paired once, in the surest way that fits."""
    pairs: dict[str, Entry] = {}
    for keys_of in _own_id, _every_id, _present_wording, _every_wording:
        _pair_by(keys_of, *unpaired(mine, theirs, pairs), pairs)
    mine, theirs = unpaired(mine, theirs, pairs)
    free, dumped = ({entry.card.id: entry for entry in side} for side in (mine, theirs))
    for here, there in related([each.card for each in mine], [each.card for each in theirs], "same"):
        if here.id in free and there.id not in pairs and _may_pair(free[here.id], dumped[there.id]):
            pairs[there.id] = free.pop(here.id)
    return pairs


def unpaired(
    mine: Sequence[Entry], theirs: Sequence[Entry], pairs: dict[str, Entry]
) -> tuple[list[Entry], list[Entry]]:
    taken = {entry.card.id for entry in pairs.values()}
    return [each for each in mine if each.card.id not in taken], [each for each in theirs if each.card.id not in pairs]


def related(mine: Sequence[Card], theirs: Sequence[Card], wanted: Relation) -> Iterator[tuple[Card, Card]]:
    """Cards that apply in the same places, and of which each is that to the other."""
    by_id, shortlists = {card.id: card for card in mine}, defaultdict[Hashable, Shortlist](Shortlist)
    for card in mine if theirs else ():
        shortlists[_place(card)].add(card.id, _rule(card))
    for there in (card for card in theirs if _place(card) in shortlists):
        for here in map(by_id.__getitem__, shortlists[_place(there)].near(_rule(there), _COMPARED)):
            if relation(_rule(here), _rule(there)) == wanted == relation(_rule(there), _rule(here)):
                yield here, there


def _pair_by(
    keys_of: Callable[[Entry], Iterable[Hashable]], mine: list[Entry], theirs: list[Entry], pairs: dict[str, Entry]
) -> None:
    index, taken = defaultdict(list), set()
    for entry in sorted(mine, key=_is_spare) if theirs else ():
        for key in keys_of(entry):
            index[key].append(entry)
    for entry in sorted(theirs, key=_is_spare) if mine else ():
        found = (each for key in keys_of(entry) for each in index.get(key, ()) if each.card.id not in taken)
        if twin := next((each for each in found if _may_pair(each, entry)), None):
            pairs[entry.card.id] = twin
            taken.add(twin.card.id)


def _may_pair(one: Entry, other: Entry) -> bool:
    """A bullet that someone wrote is no copy of a card that was never in a guide, so it cannot share its fate."""
    by_hand = [entry for entry in (one, other) if entry.card.origin == "adopted"]
    return not by_hand or bool(one.published and other.published) or not set(one.ids).isdisjoint(other.ids)


def _is_spare(entry: Entry) -> tuple[bool, bool]:
    """Of several cards for one rule, these are paired last."""
    return entry.card.reason in ("duplicate", "undone"), entry.card.origin == "adopted"


def _own_id(entry: Entry) -> list[str]:
    return [entry.card.id]


def _every_id(entry: Entry) -> list[str]:
    return entry.ids


def _present_wording(entry: Entry) -> list[Hashable]:
    return [(_place(entry.card), fingerprint(entry.card.text))]


def _every_wording(entry: Entry) -> list[Hashable]:
    """A card that was made global is still the twin of one in the workspace where it was learned."""
    card = entry.card
    places = [_place(card)]
    if any("scope" in event.before for event in entry.history):
        places.append((card.workspace, card.branch, card.language, card.paths))
    return [(place, wording) for place in places for wording in entry.wordings]


def _place(card: Card) -> Hashable:
    return None if card.scope == "global" else card.workspace, card.branch, card.language, card.paths


def _rule(card: Card) -> str:
    return without_scope(card.text, card.paths)
