"""Searching the cards, and showing what a prompt would receive."""

from dataclasses import dataclass

from updater.core.context import Context
from updater.core.recall import Hit


@dataclass(frozen=True)
class Preview:
    gate: str  # why the prompt is not searched at all, or empty
    hits: list[Hit]  # best first; those that would be delivered have no `withheld`
    text: str  # what the agent would be given
    notes: list[str]


def search(ctx: Context, query: str, limit: int = 5, *, kind: str = "", scope: str = "") -> list[Hit]:
    """The best live cards in scope, however weakly they match. With no query, the most useful."""
    return []


def preview(ctx: Context, prompt: str) -> Preview:
    """What a new session would be given for this prompt, and why. Nothing is recorded."""
    return Preview("", [], "", [])
