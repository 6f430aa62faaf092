"""Putting cards in a store, and seeing which of them a session is given."""

from updater.agents.hook_protocol import Event
from updater.app.learn.prompt_search import cards_for_prompt
from updater.cards.model import Card
from updater.cards.operations import CARD_FILE, Add, Change, apply
from updater.recall import deliver, snapshots
from updater.recall.snapshot import Snapshot
from updater.store import log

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


def session(loads_agents_md=True, max_characters=10_000):
    made = deliver.Session(set(), set(), max_characters)
    made.loads_agents_md = loads_agents_md
    return made


def _snapshot(ctx, to):
    snapshots.write(ctx)
    snapshot = Snapshot.read(ctx.checkout.root)
    to.loaded = {each for guide in snapshot.guides_over(ctx.cwd) for each in guide[2] if to.loads_agents_md}
    return snapshot


def prompt_block(ctx, prompt, to):
    snapshot = _snapshot(ctx, to)
    event = Event("prompt", "s", ctx.cwd)
    event.prompt = prompt
    block = cards_for_prompt("claude", event, snapshot, to)
    assert log.last_error() is None
    return block


def start_block(ctx, to):
    return deliver.standing_cards(_snapshot(ctx, to), ctx.cwd, to, at_start=True)


def lines(block):
    return [line[2:] for line in block.split("\n") if line.startswith("- ")]


def given(ctx, prompt, to=None):
    return lines(prompt_block(ctx, prompt, to or session()))


def at_start(ctx, to=None, compacted=False):
    to = to or session()
    if compacted:
        to.given, to.spent, to.withdrawn = set(), 0, {}
    return lines(start_block(ctx, to))
