"""Checks and their history, in lines for a terminal or a chat."""

from collections.abc import Collection, Iterator
from typing import Any

from updater.app.enforce.standing import listed
from updater.units import counted
from updater.workspace.context import Context

_STATES = {"on": "On", "off": "Off", "offered": "Off, and offered in review", "reworded": "Off since its rewording"}


def lines_about(ctx: Context, cards: Collection[str] | None = None, examples: bool = True) -> list[str]:
    """Of these rules, or of all that have checks."""
    chosen = (each for each in listed(ctx) if cards is None or each["id"] in cards)
    return [line for each in chosen for line in _lines(each, examples)]


def _lines(rule: dict[str, Any], examples: bool) -> Iterator[str]:
    history = rule["history"]
    yield f"{_STATES[rule['state']]}: {' '.join(rule['text'].split())} ({rule['id']})"
    yield from (f"  Stops {each}" for each in rule["stops"])
    if rule["state"] != "reworded":
        stopped = f"; it has stopped {counted(rule['denials'], 'call')}" if rule["denials"] else ""
        yield f"  {history['summary'].capitalize()}{stopped}"
        yield from (f"    {each['at'][:10]}  {each['call']}" for each in history["examples"] if examples)
