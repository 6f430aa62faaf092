"""Finding cards that say the same thing."""

from dataclasses import dataclass, field

from updater.app.curate import changes
from updater.app.curate.outcome import Outcome
from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import Change, Operation, Sight
from updater.cards.reasons import in_favour_of
from updater.language.similarity import Shortlist, relation, says
from updater.workspace.context import Context


@dataclass(frozen=True)
class Cluster:
    keeper: Card
    same: list[Card] = field(default_factory=list)
    near: list[Card] = field(default_factory=list)


def clusters(ctx: Context, near: bool = False) -> list[Cluster]:
    """Every member is compared with its keeper, so a chain of small differences never joins two rules."""
    written, sessions = queries.in_guides(ctx), queries.session_counts(ctx.store, ctx.workspace)
    cards = [card for card in queries.known_cards(ctx) if card.status in ("live", "candidate")]
    cards.sort(key=lambda c: (c.status != "live", c.id not in written, c.is_ours, -sessions.get(c.id, 0), -len(c.text)))
    found: dict[str, Cluster] = {}
    keepers = Shortlist()
    for card in cards:
        peers = [found[key] for key in keepers.near(card.text) if _reach(found[key].keeper) == _reach(card)]
        peers = [peer for peer in peers if near or says(peer.keeper.text, card.text)]
        verdicts = {relation(peer.keeper.text, card.text): peer for peer in reversed(peers)}
        if "same" in verdicts:
            verdicts["same"].same.append(card)
            continue
        if near and "near" in verdicts:
            verdicts["near"].near.append(card)
        found[card.id] = Cluster(card)
        keepers.add(card.id, card.text)
    return [cluster for cluster in found.values() if cluster.same or cluster.near]


def retire_duplicates(ctx: Context) -> Outcome:
    """The keeper inherits the evidence. Near matches, card files and bullets that people wrote are never retired."""

    def operations() -> list[Operation]:
        chosen: list[Operation] = []
        for cluster in clusters(ctx):
            for card in (card for card in cluster.same if card.origin not in ("adopted", "file")):
                chosen += [Sight(cluster.keeper.id, each) for each in queries.evidence_of(ctx.store, card.id)]
                chosen.append(Change(card.id, in_favour_of(cluster.keeper.id, "duplicate"), "retired"))
        return chosen

    return changes.change(ctx, "dupes", operations)


def _reach(card: Card) -> tuple[object, ...]:
    return card.scope, card.private, card.checkout, card.branch, card.language, card.paths
