"""Giving a rule its checks, and the user's switch. Each switch is a run, which `undo` takes back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from updater.app.curate import changes
from updater.app.curate.outcome import Outcome
from updater.app.curate.sync import sync
from updater.app.enforce.rules import carrier
from updater.cards import queries
from updater.cards.model import LAPSED
from updater.cards.operations import UPKEEP, Add, Change, Operation, apply
from updater.checks import format
from updater.checks.format import Check
from updater.errors import LearnmdError
from updater.mining.model.compiling import Rule
from updater.store.home import checksum
from updater.workspace import freshness
from updater.workspace.context import Context


def card_for(ctx: Context, rules: Sequence[Rule]) -> list[str]:
    """The id of each one's card, which is made for a guide's statement."""
    new = {rule: carrier(ctx, rule) for rule in rules if not rule.card}
    if new:
        with ctx.store.transaction():
            apply(ctx.store, map(Add, new.values()), UPKEEP)
            freshness.forget_looks(ctx.store, ctx.workspace)  # each checkout must see whether its guide says them
        sync(ctx)
    return [rule.card or new[rule].id for rule in rules]


def give(ctx: Context, made: Mapping[Rule, Sequence[Check]]) -> dict[Rule, str]:
    """It switches nothing on. Returns the cards, less any that were forgotten while a model was at work."""
    rules = [rule for rule in made if not rule.card or queries.select(ctx.store, "id = ?", rule.card)]
    ids, quiet, logged = card_for(ctx, rules), list[Change](), list[Change]()
    for card, rule in zip((queries.get(ctx.store, each) for each in ids), rules, strict=True):
        fields = _fields(rule, made[rule])
        if card.accepted != card.checks or not card.checks:
            quiet.append(Change(card.id, fields, ""))
        elif (card.checks, card.checks_wording) != tuple(fields.values()):  # `undo` must bring the user's back
            logged.append(Change(card.id, fields | {"accepted": LAPSED}, "recompiled"))
    apply(ctx.store, quiet, UPKEEP)
    if logged:
        changes.change(ctx, "enforce", lambda: logged)
    return dict(zip(rules, ids, strict=True))


def _fields(rule: Rule, checks: Sequence[Check]) -> dict[str, str]:
    return {"checks": format.dump(checks), "checks_wording": checksum(rule.text)}


def set_by_hand(ctx: Context, rule: Rule, checks: Sequence[Check]) -> str:
    """In place of the rule's checks so far. Returns its card."""
    try:
        format.require_sound(checks)
    except LearnmdError as error:
        raise LearnmdError(f"That cannot be a check: {error}") from None
    (card,) = card_for(ctx, [rule])
    fields = {**_fields(rule, checks), "accepted": format.dump(checks), "confirmed": True}
    changes.change(ctx, "enforce", lambda: [Change(card, fields, "enforced")])
    return card


def switch(ctx: Context, cards: Iterable[str], on: bool, revision: int | None = None) -> Outcome:
    def operations() -> Iterator[Operation]:
        for card in (queries.get(ctx.store, each) for each in cards):
            if card.has_checks if on else card.checks:
                yield from changes.enforcing(ctx, card, on, revision)

    return changes.change(ctx, "enforce", operations)
