"""Trying a call against the checks, whether they are on or not. Nothing is run or changed."""

from typing import Any

from updater.app.enforce.standing import checked_cards, prepared
from updater.checks.calls import ToolCall
from updater.checks.conditions import DUE, step_key
from updater.checks.matcher import Matcher
from updater.checks.places import OnDisk
from updater.workspace.context import Context


def broken_by(ctx: Context, command: str) -> list[dict[str, Any]]:
    """As if files had just been edited, with no required step run since."""
    cards = {card.id: card for card in checked_cards(ctx) if card.has_checks}
    checks = prepared(cards.values())
    matcher = Matcher(checks, OnDisk(ctx.checkout))
    matcher.steps = {step_key(check, ctx.checkout.root): DUE for check in checks}
    broken = {each.check["card"]: each.what for each in matcher.before(ToolCall(ctx.cwd, command)) if each.is_broken}
    return [
        {"id": id, "text": cards[id].text, "what": what, "on": cards[id].is_enforced} for id, what in broken.items()
    ]
