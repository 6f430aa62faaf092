import time

import pytest

from tests.support.feedback import DAY, card
from updater.cards import feedback
from updater.cards.model import Evidence
from updater.recall.usefulness import priors, usefulness


def prior(ctx, made):
    return priors(ctx.store, [made.id])[made.id]


def score(ctx, made):
    return usefulness(ctx.store, "?1", made.id)[made.id].score


def test_silence_is_neutral_for_any_number_of_cards(ctx):
    ids = [card(ctx).id, *map(str, range(40_000))]
    assert priors(ctx.store, ids) == dict.fromkeys(ids, 1.0)
    assert priors(ctx.store, []) == {}


@pytest.mark.parametrize(("days", "expected"), [(0, 0.5), (14, 0.25), (28, 0.125), (-30, 0.5)])
def test_a_signal_halves_in_two_weeks(ctx, days, expected):
    feedback.credit(ctx, (made := card(ctx)).id, "a", time.time() - days * DAY)
    assert score(ctx, made) == pytest.approx(expected)


def test_only_a_later_session_is_a_reobservation(ctx):
    now = time.time()
    sessions = enumerate(["first", "first", "second", "second"])
    made = card(ctx, evidence=[Evidence(turn=str(n), quote="q", at=now - 9 + n, session=s) for n, s in sessions])
    assert score(ctx, made) == 1


@pytest.mark.parametrize(("rating", "low", "high"), [("cited", 1.4, 1.5), ("misled", 0.5, 0.6)])
def test_the_prior_is_bounded(ctx, rating, low, high):
    made = card(ctx)
    for session in range(200):
        feedback.rate(ctx, made.id, str(session), rating)
    assert low < prior(ctx, made) < high


def test_being_ignored_demotes_only_after_ten_sessions_without_any_use(ctx):
    made = card(ctx)
    for session in [*range(9), 8]:
        feedback.rate(ctx, made.id, str(session), "ignored")
    assert prior(ctx, made) == 1
    feedback.rate(ctx, made.id, "tenth", "ignored")
    assert prior(ctx, made) < 0.8
    feedback.credit(ctx, made.id, "long ago", time.time() - 400 * DAY)
    assert prior(ctx, made) >= 1
