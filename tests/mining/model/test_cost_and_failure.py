from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.mock_model import Fail, Say, answer
from tests.support.queued import backlog, cards, enqueue, run_mining
from tests.support.repo import Repo
from updater.app.curate.dry_run import dry_run
from updater.app.learn.mine import clear_failed, failed, retry_failed, spend
from updater.mining.model.batches import BATCH_CHARACTERS
from updater.units import DAY

RULE = "Always run the linter before you commit."


def batches_of(ctx, count, word="new", **fields):
    enqueue(ctx, *(f"{word}{number} ".ljust(BATCH_CHARACTERS * 2 // 3, ".") for number in range(count)), **fields)


def sent(model):
    return [turn["human"].split()[0] for request in model.requests for turn in request.data["turns"]]


def test_no_new_text_no_call(model, ctx):
    enqueue(ctx, "hello there")
    said = []
    assert [run_mining(ctx, announce=said.append).calls for _ in range(2)] == [1, 0]
    assert said == [
        "Mining 1 turn with anthropic (claude-haiku-5-5): 1 call, about $0.002. One more call may judge the candidates."
    ]


def test_a_batch_holds_one_agent(model, ctx):
    enqueue(ctx, "first", "second", agent="codex", ago=60)
    enqueue(ctx, "third", agent="pi")
    assert run_mining(ctx).calls == 2
    assert sent(model) == ["third", "first", "second"]


def test_a_dry_run_spends_nothing_and_says_what_a_run_would(model, ctx):
    batches_of(ctx, 12)
    enqueue(ctx, RULE)
    with dry_run(ctx) as trial:
        (note,) = run_mining(trial).notes
        assert cards(trial)
    assert "13 turns" in note
    assert "12 calls, about $0.033; the caps stop this run at 10 calls" in note
    assert not cards(ctx)
    assert not model.requests


def test_the_newest_go_first_and_the_rest_get_the_local_pass(model, ctx, monkeypatch):
    monkeypatch.setenv("LEARNMD_CALLS_PER_RUN", "2")
    enqueue(ctx, RULE, ago=60)
    batches_of(ctx, 3)
    report = run_mining(ctx)
    assert (sent(model), backlog(ctx), len(cards(ctx)), report.error) == (["new2", "new1"], (2, 0), 1, "")
    assert "2 model calls a run (calls_per_run)" in report.notes[0]


def test_the_daily_cap_holds_for_workspaces_that_mine_at_once(model, ctx, home, monkeypatch):
    monkeypatch.setenv("LEARNMD_CALLS_PER_DAY", "5")

    def learn(repo):
        other = repo.context()
        with closing(other.store):
            batches_of(other, 4)
            return run_mining(other).calls

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(learn, [Repo.create(home / name) for name in "abcd"])) == len(model.requests) == 5

    batches_of(ctx, 2)
    assert run_mining(ctx).calls == 0
    assert run_mining(ctx, no_cap=True).calls == 2
    ctx.store.run("UPDATE calls SET at = at - ?", DAY)
    assert spend(ctx)["calls"] == 0


def test_no_call_is_made_that_could_pass_the_dollar_cap(model, ctx, monkeypatch):
    monkeypatch.setenv("LEARNMD_MODEL", "claude-sonnet-5-6")
    model.default = Say('{"lessons": []}', tokens=(12_000, 12_000))
    batches_of(ctx, 5)
    report = run_mining(ctx)
    assert (report.calls, report.cost) == (2, pytest.approx(0.432))
    assert "$0.50 a day (dollars_per_day)" in report.notes[0]


def test_automatic_runs_spend_a_quarter_on_history(model, ctx):
    batches_of(ctx, 14, "old", ago=30 * DAY)
    batches_of(ctx, 2)
    run_mining(ctx, automatic=True, agent="claude", announce=pytest.fail)
    assert sent(model) == ["new1", "new0", "old13", "old12"]
    for _ in range(6):
        run_mining(ctx, automatic=True, agent="claude")
    assert len(model.requests) == 2 + 10


def test_automatic_runs_back_off_and_a_manual_run_does_not(model, ctx):
    model.script = [Fail(429)]
    enqueue(ctx, RULE)
    errors = [run_mining(ctx, automatic=True, agent="claude").error for _ in range(2)]
    assert all("usage limit" in error for error in errors)
    assert (len(model.requests), len(cards(ctx)), len(spend(ctx)["backoffs"])) == (1, 1, 1)
    assert run_mining(ctx).mined == 1
    assert not spend(ctx)["backoffs"]


def test_a_bad_reply_is_retried_in_smaller_batches(model, ctx):
    enqueue(ctx, *(f"{letter}ord " * 1200 for letter in "bcfl"))
    model.script = [Say("{", cut_off=True)]
    report = run_mining(ctx)
    assert [len(request.data["turns"]) for request in model.requests] == [4, 2, 2]
    assert (report.error, backlog(ctx)) == ("", (0, 0))


def test_a_model_that_never_makes_sense_does_not_use_up_the_cap(model, ctx):
    model.default = "No."
    batches_of(ctx, 8)
    report = run_mining(ctx)
    assert (report.calls, backlog(ctx)) == (3, (7, 1))
    assert report.error


def test_failed_work_can_be_retried_or_cleared(model, ctx):
    model.default = "No."
    enqueue(ctx, RULE)
    run_mining(ctx)
    assert [(row["text"], row["reason"]) for row in failed(ctx)] == [(RULE, "the reply held no JSON object")]
    assert run_mining(ctx).calls == 0
    assert retry_failed(ctx) == 1
    assert run_mining(ctx).calls == 3
    assert (clear_failed(ctx), backlog(ctx)) == (1, (0, 0))
    model.default = answer()
    assert (retry_failed(ctx), run_mining(ctx).calls) == (0, 0)


@pytest.mark.parametrize(("backend", "left", "learned"), [("none", 1, 0), ("agent", 1, 1), ("local", 0, 1)])
def test_backends_that_call_no_model(model, ctx, backend, left, learned):
    enqueue(ctx, RULE)
    run_mining(ctx, backend)
    assert (backlog(ctx)[0], len(cards(ctx)), model.requests) == (left, learned, [])
