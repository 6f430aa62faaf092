"""Cards with a history of deliveries."""

import time

from updater.cards.model import Card
from updater.cards.operations import Actor, Add, apply
from updater.recall.exposures import record
from updater.recall.hit import tokens_in

DAY = 86400
MONEY = "Store every amount of money as integer cents, never as floats."


def card(ctx, text=MONEY, evidence=(), **fields):
    made = Card(**{"workspace": ctx.workspace, "text": text, "kind": "fact", "always": False} | fields)
    apply(ctx.store, [Add(made, tuple(evidence))], Actor("user"))
    return made


def give(ctx, session, *cards, ago=0, source="prompt"):
    record(ctx.store, ctx.workspace, session, "claude", source, [(each.id, tokens_in(each.text)) for each in cards])
    for each in cards:
        ctx.store.run("UPDATE exposures SET at = ? WHERE session = ? AND card = ?", time.time() - ago, session, each.id)


def feedback_rows(ctx):
    return sorted(map(tuple, ctx.store.rows("SELECT card, session, signal FROM feedback")))
