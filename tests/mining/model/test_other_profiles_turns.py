"""What a run does and says while turns of another profile are waiting."""

import pytest

from tests.support.queued import backlog, enqueue, run_mining
from updater.app.learn.pipeline import NOTHING_NEW


@pytest.fixture(autouse=True)
def work(ctx, home):
    (folder := home / "work").mkdir()
    enqueue(ctx, "Look at the Zebra merger.", profile=str(folder.resolve()))


def test_they_are_not_nothing_to_learn(repo, calls):
    done = repo.run("learn", "--backend", "auto")
    assert NOTHING_NEW not in done.stdout and "wait for its login" in done.stderr


@pytest.mark.parametrize("automatic", [True, False], ids=["cadence", "/learn"])
def test_a_named_backend_gets_them_from_a_terminal_and_not_from_a_hook(model, ctx, automatic):
    enqueue(ctx, "Look at the cart.")
    assert run_mining(ctx, automatic=automatic, agent="claude").mined == 1
    assert "Zebra" not in model.requests[0].text
    assert (run_mining(ctx).mined, backlog(ctx)) == (1, (0, 0))
