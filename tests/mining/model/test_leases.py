import json
import time

import pytest

from tests.support.mock_model import answer, lesson
from tests.support.queued import backlog, cards, enqueue, run_mining
from updater.app.learn.guides import guides_of
from updater.cards.operations import Actor
from updater.errors import LearnmdError
from updater.mining.model.audience import Audience
from updater.mining.model.leases import LEASE_SECONDS, apply_answer, lease_next
from updater.mining.model.ledger import CapReached

ACTOR, ANYONE = Actor("test", None), Audience(named=True)
LEARNED = json.dumps(answer(lesson("we deploy on Fridays", "Deploy on Fridays.")))


@pytest.fixture
def lease(ctx):
    enqueue(ctx, "we deploy on Fridays")
    return lease_next(ctx, guides_of(ctx), ANYONE)


def test_a_batch_is_lent_once_and_answered_once(ctx, lease, model):
    assert json.loads(lease.prompt.data)["turns"][0]["human"] == "we deploy on Fridays"
    assert lease_next(ctx, guides_of(ctx), ANYONE) is None
    assert "Left 1 turn" in run_mining(ctx).notes[0]
    assert apply_answer(ctx, ACTOR, lease.id, LEARNED, guides_of(ctx)) == []
    assert (len(cards(ctx)), backlog(ctx), model.requests) == (1, (0, 0), [])
    with pytest.raises(LearnmdError, match="not waiting"):
        apply_answer(ctx, ACTOR, lease.id, LEARNED, guides_of(ctx))


def test_bad_answers_are_bounded(ctx, lease):
    for _ in range(3):
        with pytest.raises(LearnmdError, match="Nothing was stored"):
            apply_answer(ctx, ACTOR, lease.id, "Done!", guides_of(ctx))
    assert backlog(ctx) == (0, 1)


def test_an_unanswered_batch_is_offered_again(ctx, lease, monkeypatch):
    later = time.time() + LEASE_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert lease_next(ctx, guides_of(ctx), ANYONE, agent="codex") is None
    assert lease_next(ctx, guides_of(ctx), ANYONE, agent="claude").prompt == lease.prompt


def test_a_lent_batch_counts_as_a_call(ctx, lease, monkeypatch):
    monkeypatch.setenv("LEARNMD_CALLS_PER_DAY", "1")
    enqueue(ctx, "another turn")
    with pytest.raises(CapReached):
        lease_next(ctx, guides_of(ctx), ANYONE)
    monkeypatch.setenv("LEARNMD_CALLS_PER_DAY", "2")
    assert lease_next(ctx, guides_of(ctx), ANYONE).turns == 1
