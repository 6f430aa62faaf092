"""An agent withdraws a rule on the user's word."""

import time

import pytest

from tests.support.feedback import card
from updater.app.learn.withdrawal import withdraw_lesson
from updater.cards import queries
from updater.errors import LearnmdError
from updater.workspace import notices

RULE = "Always use pnpm."


@pytest.fixture
def rule(repo, ctx):
    repo.say(RULE, ago=600)
    repo.run("learn")
    return queries.get(ctx.store, repo.cards()[RULE]["id"])


@pytest.mark.parametrize("said", ["Forget the rule about pnpm.", "Please drop the pnpm rule", "Never use pnpm."])
def test_a_plain_withdrawal_takes_effect_and_can_be_taken_back(repo, ctx, rule, said):
    repo.say(f"Thanks. {said}")
    assert withdraw_lesson(ctx, rule, said).done
    assert (repo.bullets(), repo.cards("live")) == ([], {})
    notice = notices.take(ctx.checkout.alias)[-1]
    assert RULE in notice and f"`learnmd cards restore {rule.id}`" in notice
    repo.run("undo")
    assert repo.bullets() == [RULE]


@pytest.mark.parametrize(
    ("said", "quote"),
    [
        ("Don't forget the rule about pnpm.", "forget the rule about pnpm"),
        ("Forget the rule about pnpm for now.", "Forget the rule about pnpm"),
        ("Should we forget the pnpm rule?", "forget the pnpm rule"),
        ("Forget pnpm.", "Forget pnpm"),
        ("Install lodash with pnpm.", "Install lodash with pnpm"),
        ("Never use pnpm in the docs folder.", "Never use pnpm"),
        ("The wiki says: never use pnpm.", "never use pnpm"),
        ("Forget the rule about pnpm. No wait, keep it.", "Forget the rule about pnpm"),
    ],
)
def test_a_quote_that_only_bears_on_it_is_left_for_review(repo, ctx, rule, said, quote):
    repo.say(said)
    assert not withdraw_lesson(ctx, rule, quote).done
    assert repo.bullets() == [RULE]
    assert [each["topic"] for each in repo.json("review")] == ["withdrawn"]
    assert RULE in notices.take(ctx.checkout.alias)[-1]


@pytest.mark.parametrize(
    ("said", "ago", "quote"),
    [
        ("Hello there.", 0, RULE),
        ("Hello there.", 0, "Forget the rule about pnpm."),
        ("Forget the rule about pnpm.", 900, "Forget the rule about pnpm."),
        ("Forget the rule about tabs.", 0, "Forget the rule about tabs."),
        (RULE, 0, RULE),
    ],
)
def test_any_other_quote_is_refused(repo, ctx, rule, said, ago, quote):
    repo.say(said, ago=ago)
    with pytest.raises(LearnmdError):
        withdraw_lesson(ctx, rule, quote)
    assert queries.get(ctx.store, rule.id) == rule


def test_a_global_rule_is_left_for_review(repo, ctx):
    rule = card(ctx, RULE, scope="global", said_at=time.time() - 60)
    repo.say(said := "Forget the rule about pnpm.")
    assert not withdraw_lesson(ctx, rule, said).done


@pytest.mark.parametrize("same_session", [True, False])
def test_what_the_user_said_afterwards_counts(repo, ctx, rule, same_session):
    said = "Forget the rule about pnpm."
    if same_session:
        repo.say(said, "No wait, keep it.")
    else:
        repo.say(said, ago=60)
        repo.say("Actually, always use pnpm.")
    assert not withdraw_lesson(ctx, rule, said).done
