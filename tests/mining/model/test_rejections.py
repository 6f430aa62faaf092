"""A refusal, a content filter or a full context: the batch is halved until one turn can be set aside."""

import json

import pytest

from tests.support.mock_model import Fail, Say, answer, only_if_sent
from tests.support.queued import backlog, enqueue, run_mining
from updater.app.learn import worker
from updater.app.learn.mine import failed, retry_failed, spend
from updater.app.learn.pipeline import NOTHING_NEW
from updater.workspace import cadence

BAD = "This is the turn that no model will take."
FILTERED = Say(filtered=True)
OVERFLOW = Fail(400, "prompt is too long: 213462 tokens > 200000 maximum")
REFUSAL = {"choices": [{"message": {"content": None, "refusal": "No."}, "finish_reason": "stop"}]}


def among(ctx, count, position):
    turns = [f"Look at file {number}." for number in range(count - 1)]
    enqueue(ctx, *turns[:position], BAD, *turns[position:])


def sizes(model):
    return [len(request.data["turns"]) for request in model.requests]


@pytest.mark.parametrize(
    ("backend", "reply"),
    [
        ("anthropic", FILTERED),
        ("anthropic", OVERFLOW),
        ("anthropic", Fail(413)),
        ("anthropic", Fail(400, "Output blocked by content filtering policy")),
        ("openai", FILTERED),
        ("openai", Fail(200, body=json.dumps(REFUSAL).encode())),
        ("openai", Fail(400, "Too many tokens.", "context_length_exceeded")),
        ("openai", Fail(403, "This model requires moderation, and your input was flagged")),
        ("openai", Fail(200, "This endpoint's maximum context length is 8192 tokens.", 400)),
    ],
)
def test_the_batch_is_halved_and_one_turn_is_set_aside(model, ctx, monkeypatch, backend, reply):
    monkeypatch.setenv("LEARNMD_BACKEND", backend)
    model.default = only_if_sent(BAD, reply)
    among(ctx, 8, 7)
    report = run_mining(ctx)
    assert (sizes(model), report.mined, report.calls) == ([8, 0, 4, 2, 1, 1, 2, 4], 7, 8)
    assert ([each["text"] for each in failed(ctx)], spend(ctx)["backoffs"]) == ([BAD], {})
    assert "Set 1 turn aside" in report.error and "--retry-failed" in report.error
    assert run_mining(ctx).calls == 0

    model.default = answer()
    assert (retry_failed(ctx), run_mining(ctx).mined) == (1, 1)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        *((Fail(status, "系统检测到敏感内容"), "敏感内容") for status in (400, 403, 422)),
        (Fail(500, "the input length exceeds the context length"), "context length"),
        (Fail(200, body=b"{}"), "not a model's message"),
    ],
)
def test_an_unclear_cause_is_checked_without_the_turns_at_each_of_three_tries(model, ctx, reply, said):
    model.default = only_if_sent(BAD, reply)
    among(ctx, 2, 0)
    assert said in run_mining(ctx).error
    assert (sizes(model), backlog(ctx), spend(ctx)["backoffs"]) == ([2, 0, 1, *[1, 0] * 3], (0, 1), {})


def test_a_passing_fault_costs_no_turn(model, ctx):
    model.script = [Fail(403, body=b"<html>Forbidden</html>")]
    enqueue(ctx, "Look at the cart.")
    assert (run_mining(ctx).error, backlog(ctx)) == ("", (0, 0))


@pytest.mark.parametrize("status", [502, 503])
def test_an_outage_is_no_overflow(model, ctx, status):
    model.default = Fail(status, "No deployments available. context_window_fallbacks=None")
    among(ctx, 4, 0)
    assert "try again later" in run_mining(ctx).error
    assert (sizes(model), backlog(ctx), spend(ctx)["calls"]) == ([4], (4, 0), 0)


@pytest.mark.parametrize("reply", [FILTERED, OVERFLOW, Fail(413), Fail(400, "Blocked by the content filter")])
def test_a_backend_that_rejects_the_request_without_turns_stops_and_blames_none(model, ctx, reply):
    model.default = reply
    among(ctx, 8, 0)
    assert all("even without its turns" in run_mining(ctx).error for _ in range(4))
    assert "even without its turns" in run_mining(ctx, automatic=True, agent="claude").error
    assert (sizes(model), ctx.store.column("SELECT failures FROM backoffs")) == ([8, 0] * 4, [4])

    model.default = answer()
    assert (run_mining(ctx).calls, backlog(ctx)) == (1, (0, 0))


def test_halving_that_no_turn_caused_is_undone(model, ctx, monkeypatch):
    monkeypatch.setenv("LEARNMD_CALLS_PER_RUN", "3")
    model.script, model.default = [FILTERED, answer()], FILTERED
    among(ctx, 8, 0)
    for _ in range(3):
        run_mining(ctx)
    assert (sizes(model), backlog(ctx)) == ([8, 0, 4, 2, 1, 0, 8, 0], (8, 0))


@pytest.mark.parametrize(("cap", "calls"), [("10", 6), ("1", 3)])
def test_a_lone_turn_is_not_sent_for_ever_to_a_model_that_refuses_all(model, ctx, monkeypatch, cap, calls):
    monkeypatch.setenv("LEARNMD_CALLS_PER_RUN", cap)
    model.default = FILTERED
    enqueue(ctx, BAD)
    told = ["Set 1 turn aside" in run_mining(ctx).error for _ in range(5)]
    assert (told, len(model.requests), backlog(ctx)) == ([False, False, True, False, False], calls, (0, 1))


@pytest.mark.parametrize("reply", [FILTERED, Say("I cannot help with that.")], ids=["filtered", "in prose"])
@pytest.mark.parametrize("position", [0, 37, 99])
def test_halving_goes_on_across_runs_within_the_caps(model, ctx, monkeypatch, reply, position):
    monkeypatch.setenv("LEARNMD_CALLS_PER_RUN", "2")
    model.default = only_if_sent(BAD, reply)
    among(ctx, 100, position)
    reports = [run_mining(ctx) for _ in range(9)]
    assert max(report.calls for report in reports) == 2
    assert (backlog(ctx), sum("aside" in report.error for report in reports)) == ((0, 1), 1)


def test_a_model_that_refuses_every_turn_ends_even_a_run_without_caps(model, ctx):
    model.default = only_if_sent("Look at file", FILTERED)
    among(ctx, 32, 0)
    assert "Set 3 turns aside" in run_mining(ctx, no_cap=True).error
    assert backlog(ctx) == (29, 3)


@pytest.mark.parametrize(("reply", "cost"), [(OVERFLOW, 0), (FILTERED, 0.00015)])
def test_only_what_the_model_read_is_paid_for(model, ctx, reply, cost):
    model.default = reply
    enqueue(ctx, BAD)
    assert run_mining(ctx).cost == pytest.approx(2 * cost)  # with the turn, and without


def test_copies_of_a_long_text_are_one_turn(model, ctx):
    model.default = only_if_sent(BAD, FILTERED)
    enqueue(ctx, BAD * 9, BAD * 9, BAD * 9)
    assert (run_mining(ctx).calls, backlog(ctx)) == (2, (0, 3))


def test_it_is_never_reported_as_nothing_to_learn(model, repo):
    model.default = only_if_sent(BAD, FILTERED)
    repo.say(BAD)
    done = repo.run("learn", status=1)
    assert NOTHING_NEW not in done.stdout and "Set 1 turn aside" in done.stderr
    assert BAD in repo.run("learn", "--failed").stdout


def test_an_automatic_run_says_so_once(model, repo, ctx):
    def run(text):
        repo.say(text)
        cadence.count_turns(ctx, 10)
        return worker.run_if_due(ctx, "claude")

    model.default = only_if_sent(BAD, FILTERED)
    said = run(BAD)
    assert "Set 1 turn aside" in said and "learning failed" not in said
    enqueue(ctx, "Look at the cart.")
    report = run_mining(ctx, automatic=True, agent="claude")
    assert (report.mined, report.error, report.notes) == (1, "", [])
