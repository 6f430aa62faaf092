"""Searching the cards, and showing what a prompt would receive."""

import sys
from dataclasses import dataclass
from typing import Any

from updater.language.prompts import gate
from updater.recall import selection
from updater.recall.deliver import Session
from updater.recall.hit import Hit
from updater.recall.query import Query
from updater.recall.ranking import rank, standing
from updater.recall.scope import EVERY, Search
from updater.store.home import checksum
from updater.workspace.context import Context

# More are ranked than asked for, so that the prior has something to promote.
_LEAST_RANKED = 50


@dataclass(frozen=True)
class Preview:
    gate: str  # why the prompt is not searched at all, or empty
    hits: list[Hit]  # best first; those that would be delivered have no `withheld`
    text: str  # what the agent would be given
    notes: list[str]


def search(ctx: Context, query: str, limit: int = 5, *, kind: str = "", scope: str = "") -> list[Hit]:
    """The best live cards in scope, however weakly they match. With no query, the most useful."""
    within = Search(ctx, Query(query), kind, scope)
    if not query.strip():
        return standing(within, EVERY, max(within.size, 1))[:limit]
    similar = _similar(within, query, as_hook=False)[0] if ctx.settings.semantic != "off" else {}
    return rank(within, max(limit, _LEAST_RANKED), similar)[:limit]


def preview(ctx: Context, prompt: str) -> Preview:
    """What a new session would be given for this prompt, and why. Nothing is recorded."""
    scope = Search(ctx, Query(prompt))
    if reason := gate(scope.query.text):
        return Preview(reason, [], "", [])
    mode = ctx.settings.semantic
    similar, notes = _similar(scope, prompt, as_hook=mode == "hook") if mode != "off" else ({}, [])
    hits = selection.judged(scope, similar if mode == "hook" else None)
    loaded = {checksum(hit.text) for hit in hits if hit.row["placed"] == hit.text}
    text = selection.choose(hits, Session(loaded, set(), sys.maxsize)).text()
    if similar and mode == "tools":  # the order of a search, with the verdicts of a hook that has keywords alone
        verdicts = {hit.id: hit.withheld for hit in hits}
        hits = rank(scope, len(hits) or selection.MAX_CARDS, similar)
        for hit in hits:
            hit.withheld = verdicts.get(hit.id, "the hook searches by keyword alone")
    return Preview("", hits, text, notes)


def describe(hit: Hit) -> dict[str, Any]:
    """A hit as JSON."""
    names = ("id", "text", "kind", "tokens", "score", "keywords", "terms", "similarity", "prior", "pin", "withheld")
    return {name: getattr(hit, name) for name in names}


def _similar(scope: Search, prompt: str, as_hook: bool) -> tuple[dict[str, float], list[str]]:
    from updater.app.learn import embeddings  # HTTP is slow to import

    return embeddings.similar(scope, prompt, as_hook)
