"""Putting cards in a store, and seeing which of them a session is given."""

import uuid

from updater.cards.model import Card
from updater.cards.operations import CARD_FILE, Add, Change, apply
from updater.recall import deliver

MIGRATIONS = "Write database migrations with goose, and never edit one that has shipped."
WEBHOOKS = "Verify a webhook signature over the raw body."
MONEY = "Amounts are int64 cents with an ISO currency."
ASKING = "write a goose migration for the memo column"


def add(ctx, text, **fields):
    card = Card(**{"workspace": ctx.workspace, "text": text, "kind": "fact", "always": False} | fields)
    apply(ctx.store, [Add(card)], CARD_FILE)
    return card.id


def change(ctx, card, **fields):
    apply(ctx.store, [Change(card, fields, "updated")], CARD_FILE)


def session(id=None, loads_agents_md=True, max_characters=10_000):
    return deliver.Session(id or str(uuid.uuid4()), "claude", loads_agents_md, max_characters)


def lines(block):
    return [line[2:] for line in block.split("\n") if line.startswith("- ")]


def given(ctx, prompt, to=None):
    return lines(deliver.for_prompt(ctx, to or session(), prompt))


def at_start(ctx, to=None, compacted=False):
    return lines(deliver.at_start(ctx, to or session(), compacted))
