import time
from datetime import UTC, datetime

import pytest

from tests.support.feedback import MONEY, card, feedback_rows, give
from tests.support.transcripts import Session
from updater.app.curate.feedback import rate
from updater.app.curate.lookup import repeats
from updater.app.learn.scan import scan
from updater.recall.usefulness import priors

ECHO = "I keep each amount of money as integer cents."


@pytest.fixture
def s(repo):
    return Session(repo.root)


def said(s, text="Add a price column.", ago=0):
    return s.user(text, timestamp=datetime.fromtimestamp(time.time() - ago, UTC).isoformat())


def test_any_scan_credits_once_and_rereading_changes_nothing(ctx, repo, s):
    give(ctx, s.name, money := card(ctx), card(ctx, "Keep every migration reversible and small."), ago=600)
    s.add(said(s, ago=601), s.reply(ECHO), said(s), s.reply(ECHO))
    repo.run("excerpts")
    before = list(map(tuple, ctx.store.rows("SELECT * FROM feedback")))
    assert feedback_rows(ctx) == [(money.id, s.name, "reused")]
    scan(ctx, reread=True)
    scan(ctx, [str(s.path)])
    assert list(map(tuple, ctx.store.rows("SELECT * FROM feedback"))) == before


def test_what_the_user_typed_before_the_cursor_is_not_reuse(ctx, s):
    give(ctx, s.name, card(ctx), ago=600)
    s.add(said(s, "Why is the amount of money as integer cents?", ago=600))
    scan(ctx)
    s.add(said(s), s.reply(ECHO))
    scan(ctx)
    assert feedback_rows(ctx) == []


def test_an_injection_recorded_in_a_turn_was_not_typed(ctx, s):
    give(ctx, s.name, card(ctx))
    s.add(said(s, f"<learnmd>\n- {MONEY}\n</learnmd>\nAdd a price."), s.reply(ECHO))
    scan(ctx)
    assert len(feedback_rows(ctx)) == 1


def test_no_credit_before_delivery_in_another_session_or_for_a_dead_card(ctx, s):
    give(ctx, s.name, card(ctx))
    give(ctx, s.name, card(ctx, status="retired"), ago=900)
    give(ctx, "another", card(ctx), ago=900)
    s.add(said(s, ago=600), s.reply(ECHO), said(s), s.reply("Done."))
    scan(ctx)
    assert feedback_rows(ctx) == []


def test_a_rating_turn_earns_no_credit(ctx, s):
    give(ctx, s.name, money := card(ctx))
    rate(ctx, {money.id: "ignored"}, s.name, "own")
    s.add(said(s), s.reply(f"I rated '{MONEY}' as ignored."))
    scan(ctx)
    assert feedback_rows(ctx) == [(money.id, s.name, "ignored")]


@pytest.mark.parametrize(
    ("named", "ago", "expected"),
    [("old", 60, "old"), ("", 60, "new"), ("made up", 60, "new"), ("", 90_000, "own"), ("old", 90_000, "old")],
)
def test_which_session_a_rating_belongs_to(ctx, named, ago, expected):
    give(ctx, "old", money := card(ctx), ago=ago + 60)
    give(ctx, "new", money, ago=ago)
    give(ctx, "another server", money, source="search_context")
    rate(ctx, {money.id: "shaped"}, named, "own")
    assert feedback_rows(ctx) == [(money.id, expected, "shaped")]


def test_a_vote_can_be_taken_back_and_is_erased_with_its_card(ctx, repo):
    money = card(ctx)
    assert repo.json("cards", "down", "integer cents")[0]["verdict"] == "noisy"
    repo.run("cards", "down", money.id)
    assert priors(ctx.store, [money.id]) == {money.id: 0.75}
    assert "helpful" in repo.run("cards", "up", money.id).stdout
    repo.run("forget", money.id, "--yes")
    assert feedback_rows(ctx) == []


def test_votes_are_all_or_nothing(ctx, repo):
    live, dead = card(ctx), card(ctx, "Use tabs.", status="rejected")
    assert "not live" in repo.run("cards", "up", live.id, dead.id, status=1).stderr
    assert feedback_rows(ctx) == []


@pytest.mark.parametrize(("delivered_ago", "repeated"), [(600, True), (61, False), (0, False)])
def test_a_rule_said_again_after_its_injection_is_not_working(ctx, repo, s, monkeypatch, delivered_ago, repeated):
    monkeypatch.setenv("LEARNMD_WRITE", "never")
    rule = card(ctx, "Always use pnpm, never npm.", kind="preference")
    give(ctx, s.name, rule, ago=delivered_ago)
    s.add(said(s, ago=600), s.reply("Done."), said(s, rule.text, ago=60))
    repo.run("learn")
    assert len(repo.cards()[rule.text]["evidence"]) == 1
    assert repeats(ctx) == ({rule.id: 1} if repeated else {})
