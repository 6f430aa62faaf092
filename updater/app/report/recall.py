"""Searching the cards, and showing what a prompt would receive."""

import os
import string
import sys
from dataclasses import dataclass, field, replace
from typing import Any

from updater.language.prompts import gate
from updater.recall import selection, snapshots
from updater.recall.deliver import Session, standing_cards
from updater.recall.hit import Hit
from updater.recall.query import Query
from updater.recall.ranking import rank, standing
from updater.recall.scope import EVERY, Search
from updater.recall.terms import terms
from updater.workspace.context import Context

# More are ranked than asked for, so that the prior has something to promote.
_LEAST_RANKED = 50


@dataclass(frozen=True)
class Preview:
    gate: str  # why the prompt is not searched at all, or empty
    hits: list[Hit]  # best first; those that would be delivered have no `withheld`
    text: str  # what the agent would be given
    notes: list[str]
    at_start: list[Hit] = field(default_factory=list)  # the cards of `text` that come before any prompt


def search(ctx: Context, query: str, limit: int = 5, *, kind: str = "", scope: str = "") -> list[Hit]:
    """The best live cards in scope, however weakly they match. With no query, the most useful."""
    within = Search(ctx, Query(query), kind, scope)
    if not query.strip():
        return standing(within, EVERY, max(within.size, 1))[:limit]
    similar = _similar(within, query, as_hook=False)[0] if ctx.settings.semantic != "off" else {}
    return rank(within, max(limit, _LEAST_RANKED), similar)[:limit]


def preview(ctx: Context, prompt: str) -> Preview:
    """What a new session that loads its guides would be given, at its start and for this prompt, and why."""
    snapshot, cwd = snapshots.unsaved(ctx), os.path.realpath(ctx.cwd)
    session = Session({each for guide in snapshot.guides_over(cwd) for each in guide[2]}, set(), sys.maxsize)
    start = standing_cards(snapshot, cwd, session, at_start=True)
    seen = searched(ctx, prompt, session)
    early = {hit.id for hit in session.delivered}
    for hit in seen.hits:
        if hit.id in early:
            hit.at_start, hit.withheld = True, ""
    return replace(seen, text=f"{start}\n{seen.text}".strip(), at_start=session.delivered)


def searched(ctx: Context, prompt: str, session: Session | None = None) -> Preview:
    """What the prompt hook's search would find; by default for a session that has only its guides."""
    scope = Search(ctx, Query(prompt))
    if reason := gate(scope.query.text):
        return Preview(reason, [], "", [])
    mode = ctx.settings.semantic
    similar, notes = _similar(scope, prompt, as_hook=mode == "hook") if mode != "off" else ({}, [])
    hits = selection.judged(scope, similar if mode == "hook" else None)
    loaded = {hit.wording for hit in hits if hit.row["placed"] == hit.text}
    text = selection.choose(hits, session or Session(loaded, set(), sys.maxsize)).text()
    if similar and mode == "tools":  # the order of a search, with the verdicts of a hook that has keywords alone
        verdicts = {hit.id: hit.withheld for hit in hits}
        hits = rank(scope, len(hits) or selection.MAX_CARDS, similar)
        for hit in hits:
            hit.withheld = verdicts.get(hit.id, "the hook searches by keyword alone")
    return Preview("", hits, text, notes)


def as_typed(prompt: str) -> dict[str, str]:
    """The word of the prompt that each search term comes from."""
    words = (word.strip(string.punctuation) for word in prompt.split())
    return {term: word for word in words for term in terms(word)}


def describe(hit: Hit) -> dict[str, Any]:
    """A hit as JSON."""
    names = ("id", "text", "kind", "tokens", "score", "keywords", "terms", "similarity", "prior", "pin", "withheld")
    return {name: getattr(hit, name) for name in names}


def _similar(scope: Search, prompt: str, as_hook: bool) -> tuple[dict[str, float], list[str]]:
    from updater.app.learn import embeddings  # HTTP is slow to import

    return embeddings.similar(scope, prompt, as_hook)
