"""The cards' vectors, and the semantic arm as the commands and MCP use it."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from updater.agents import launch
from updater.errors import LearnmdError
from updater.recall.scope import IN_VIEW, Search
from updater.safety.redaction import redact
from updater.workspace.autolearn import is_excluded
from updater.workspace.context import Context

if TYPE_CHECKING:  # it brings in http and ssl, which a run with the arm off does without
    from updater.recall.semantic import Server

_BATCH = 32
# Long enough for Ollama to load a small model.
_DEADLINE = 20.0
# A search spends at most about this long on cards that have no vector yet.
_SEARCH_PATIENCE = 10.0

_WITHOUT_VECTOR = f"""
    SELECT id, text, cues, revision FROM cards WHERE {IN_VIEW} AND status = 'live' AND (?4 OR NOT private)
    AND NOT EXISTS (SELECT 1 FROM vectors WHERE card = id AND model = ?3)"""


def refresh(ctx: Context, patience: float = 120.0) -> list[str]:
    """Embed the cards that have no vector, if the arm is on. Returns a sentence for what is left undone."""
    if ctx.settings.semantic == "off":
        return []
    from updater.recall.semantic import Server

    try:
        return _refresh(ctx, Server(ctx.settings), patience)
    except LearnmdError as error:
        return [str(error)]


def refresh_later(ctx: Context) -> None:
    """In a worker, where the hook needs the vectors: it embeds no card itself, and someone may be waiting now."""
    if ctx.settings.semantic == "hook" and not (ctx.is_dry_run or is_excluded(ctx)):
        launch.start_worker(ctx.cwd, "embed")


def similar(scope: Search, prompt: str, as_hook: bool) -> tuple[dict[str, float], list[str]]:
    """The cards' similarities to a prompt, and notes. Whatever goes wrong, keywords still work."""
    from updater.recall.semantic import Server, similarities

    ctx = scope.ctx
    try:
        server = Server(ctx.settings)
        if as_hook and not server.is_local:
            return {}, ['The hook asks only an embedding server on this machine; use one, or set semantic to "tools".']
        notes = _refresh(ctx, server, _SEARCH_PATIENCE)
        # The whole prompt is redacted, since the part that is read may begin inside a private block.
        vector = server.embed_prompt(scope.query.text if server.is_local else redact(prompt), _DEADLINE)
    except LearnmdError as error:
        return {}, [f"{error} Only keywords were searched."]
    return similarities(scope, server.model, vector), notes


def _refresh(ctx: Context, server: Server, patience: float) -> list[str]:
    from updater.recall import index
    from updater.recall.semantic import signs
    from updater.transcripts import excluded

    cards = ctx.store.rows(_WITHOUT_VECTOR, ctx.workspace, ctx.checkout.root, server.model, server.is_local)
    if cards and not server.is_local:
        hidden = excluded.cards(ctx)
        cards = [card for card in cards if card["id"] not in hidden]
    until = time.monotonic() + patience
    for start in range(0, len(cards), _BATCH):
        if time.monotonic() > until:
            return [f"{len(cards) - start:,} cards have no embedding yet; the next search goes on with them."]
        batch = cards[start : start + _BATCH]
        vectors = server.embed([f"{card['text']}\n{card['cues']}".strip() for card in batch], _DEADLINE)
        with ctx.store.transaction():
            for card, vector in zip(batch, vectors, strict=True):
                index.save_vector(ctx.store, card["id"], card["revision"], server.model, signs(vector), bytes(vector))
    return []
