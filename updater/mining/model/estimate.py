"""Saying what a run will cost before it starts."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from updater.mining.model import batches
from updater.mining.model.audience import Source
from updater.mining.model.gateway import Gateway
from updater.mining.model.ledger import Budget
from updater.mining.model.prices import dollars, expected_cost
from updater.units import counted
from updater.workspace.context import Context

# The instructions and schema, and a usual load of guides and cards.
_TOKENS_AROUND_TURNS = 7_000
_USUAL_OUTPUT_TOKENS = 2_500
_CHARACTERS_PER_TOKEN = 3
_JUDGING = "One more call may judge the candidates."


@dataclass(frozen=True)
class Estimate:
    turns: int
    calls: int
    cost: float  # in dollars; 0 where calls are not billed one by one


def estimate(ctx: Context, gateway: Gateway, sources: Collection[Source]) -> Estimate:
    turns = calls = 0
    cost = 0.0
    for found in batches.slices(ctx, sources):
        tokens = found.characters / _CHARACTERS_PER_TOKEN + _TOKENS_AROUND_TURNS
        turns, calls = turns + len(found.ids), calls + 1
        cost += gateway.price.of(tokens, _USUAL_OUTPUT_TOKENS)
    return Estimate(turns, calls, cost)


def in_words(ctx: Context, gateways: Mapping[Gateway, Collection[Source]], budget: Budget) -> str:
    """The end of a sentence that starts with "Mining"; empty if there is nothing to send."""
    parts = {gate: part for gate, sources in gateways.items() if (part := estimate(ctx, gate, sources)).calls}
    if not parts:
        return ""
    turns, calls = sum(part.turns for part in parts.values()), sum(part.calls for part in parts.values())
    cost, used = sum(part.cost for part in parts.values()), dict.fromkeys(gateway.label for gateway in parts)
    price = expected_cost(cost if any(gateway.backend.metered for gateway in parts) else None)
    room = budget.room()
    limit = ""
    if budget.capped and (calls > room.calls or cost > room.cost):
        limit = f"; the caps stop this run at {counted(room.calls, 'call')} or {dollars(room.cost)}"
    return f"{counted(turns, 'turn')} with {' and '.join(used)}: {counted(calls, 'call')}, {price}{limit}. {_JUDGING}"
