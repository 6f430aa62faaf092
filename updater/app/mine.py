"""Mining the queue with the chosen backend."""

import dataclasses
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from updater.cards.operations import Actor
from updater.core.context import Context
from updater.mining import queue


@dataclass(frozen=True)
class MineOptions:
    backend: str = ""  # empty: the setting
    agent: str = ""  # the agent whose hook started an automatic run
    automatic: bool = False
    dry_run: bool = False
    no_cap: bool = False


@dataclass
class MineReport:
    mined: int = 0
    calls: int = 0
    cost: float = 0.0
    notes: list[str] = field(default_factory=list)
    error: str = ""


def mine(ctx: Context, actor: Actor, options: MineOptions, announce: Callable[[str], None]) -> MineReport:
    if (options.backend or ctx.settings.backend) == "none":
        return MineReport()
    return mine_locally(ctx, actor, finished=True)


def mine_locally(ctx: Context, actor: Actor, finished: bool) -> MineReport:
    from updater.mining import grounding, local

    report, actor = MineReport(), dataclasses.replace(actor, name="local")
    for page in queue.waiting(ctx.store, ctx.workspace, unseen_locally=not finished):
        proposals = [proposal for excerpt in page for proposal in local.propose(excerpt, ctx.checkout.root)]
        with ctx.store.transaction():
            grounding.absorb(ctx, actor, page, proposals)
            queue.record_pass(ctx.store, ctx.workspace, page, "local", finished)
        report.mined += len(page)
    return report


def failed(ctx: Context) -> list[dict[str, Any]]:
    select = "SELECT id, text, at, transcript, failure AS reason FROM excerpts WHERE workspace = ? AND state = 'failed'"
    return [dict(row) for row in ctx.store.rows(select, ctx.workspace)]


def retry_failed(ctx: Context) -> int:
    retry = "UPDATE excerpts SET state = 'waiting', attempts = 0 WHERE workspace = ? AND state = 'failed'"
    return ctx.store.run(retry, ctx.workspace)


def clear_failed(ctx: Context) -> int:
    clear = """UPDATE excerpts SET state = 'done', text = '', before = '', files = '', failure = ''
               WHERE workspace = ? AND state = 'failed'"""
    return ctx.store.run(clear, ctx.workspace)


def spend(ctx: Context) -> dict[str, Any]:
    """The last 24 hours, over all workspaces."""
    calls, cost = ctx.store.rows("SELECT count(*), total(cost) FROM calls WHERE at > ?", time.time() - 86400)[0]
    return {
        "calls": calls,
        "cost": cost,
        "max_calls": ctx.settings.calls_per_day,
        "max_cost": ctx.settings.dollars_per_day,
    }
