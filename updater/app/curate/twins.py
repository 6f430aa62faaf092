"""Two workspaces that become one may each have a card for the same rule. A bullet can follow only one."""

from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import UPKEEP, Change, apply
from updater.cards.reasons import in_favour_of
from updater.cards.wording import fingerprint
from updater.store.database import Store

_CARDS = "workspace = ? AND scope = 'workspace' AND origin != 'file' AND status != 'retired'"


def fold(store: Store, old: int, new: int) -> None:
    """One card takes over the other's evidence, history and bullets."""
    there = {_rule(card): card for card in queries.select(store, _CARDS, new)}
    for card in queries.select(store, _CARDS, old):
        if twin := there.pop(_rule(card), None):
            kept, spare = sorted((twin, card), key=lambda each: _standing(each, twin, card), reverse=True)
            apply(store, [Change(spare.id, in_favour_of(kept.id, "duplicate"), action="")], UPKEEP)
            store.redirect("cards", spare.id, kept.id)


def _rule(card: Card) -> tuple[object, ...]:
    return fingerprint(card.text), card.private, card.checkout, card.branch, card.language, card.paths


def _standing(card: Card, *both: Card) -> tuple[bool | float, ...]:
    """Between a rule and its removal the later wins. An adopted bullet is only a copy of what someone said."""
    if any(each.status == "rejected" or each.is_withheld for each in both):
        return (card.said_at,)
    return card.status == "live", card.origin != "adopted"
