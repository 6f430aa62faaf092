"""Putting turns in the queue and mining them, without transcripts or the command line."""

import time
import uuid

from updater.app.learn import profiles
from updater.app.learn.mine import MineOptions, mine
from updater.cards import queries
from updater.cards.operations import Actor
from updater.transcripts import queue


def enqueue(ctx, *texts, ago=0, **fields):
    """Queue one session's turns, the last of them `ago` seconds old."""
    fields = {"kind": "turn", "agent": "claude", "session": uuid.uuid4().hex, **fields}
    fields.setdefault("profile", profiles.current(fields["agent"]))
    start = time.time() - ago - len(texts) / 1e6
    excerpts = [
        queue.Excerpt(id=uuid.uuid4().hex, text=text, at=start + number / 1e6, **fields)
        for number, text in enumerate(texts, 1)
    ]
    queue.enqueue(ctx.store, ctx.workspace, excerpts)


def run_mining(ctx, backend="", announce=lambda _: None, **options):
    return mine(ctx, Actor("test", None), MineOptions(backend=backend, **options), announce)


def backlog(ctx):
    """How many turns are waiting, and how many have failed."""
    return tuple(queue.backlog(ctx.store, ctx.workspace).values())


def cards(ctx):
    return {card.text: card for card in queries.all_cards(ctx)}
