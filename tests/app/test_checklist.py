"""What an interactive run proposes, and what accepting it does."""

import pytest

from updater.app.curate import checklist
from updater.app.curate.sync import sync
from updater.app.learn import pipeline
from updater.units import DAY

PNPM, NPM, TABS = "Always use pnpm, not npm.", "Always use npm, not pnpm.", "Always indent with tabs."
GUIDE = "## Learned User Preferences\n\n- {}\n- Keep commits small.\n"


def propose(ctx):
    pipeline.learn(ctx, pipeline.LearnOptions(proposes=True), print)
    sync(ctx)
    return {item.text: item for item in checklist.items(ctx)[0]}


def ticked(items):
    return [text for text, item in items.items() if item.answer]


@pytest.mark.parametrize("older_first", [True, False])
def test_the_latest_statement_wins_among_proposals(repo, ctx, older_first):
    for text, days in [(NPM, 9), (PNPM, 1)][:: 1 if older_first else -1]:
        repo.say(text, ago=days * DAY)
        items = propose(ctx)
    assert list(items) == ticked(items) == [PNPM] and not repo.cards("live")


def test_an_older_statement_that_an_automatic_run_finds_does_not_beat_a_proposal(repo, ctx):
    repo.say(PNPM, ago=DAY)
    propose(ctx)
    repo.say(NPM, PNPM, ago=9 * DAY)
    repo.run("learn")
    assert not repo.cards("live") and not repo.bullets()


def test_saying_it_again_is_as_good_as_accepting(repo, ctx):
    repo.say(PNPM, TABS, ago=DAY)
    propose(ctx)
    repo.say(PNPM, ago=-1)
    repo.run("learn")
    assert repo.bullets() == [PNPM] and list(repo.cards("candidate")) == [TABS]


def test_a_typed_rule_ends_the_proposal_that_it_contradicts(repo, ctx):
    repo.say(NPM, ago=DAY)
    propose(ctx)
    repo.run("cards", "add", PNPM)
    assert not repo.json("review")


def test_a_bullet_is_replaced_only_if_the_user_ticks_that(repo, ctx):
    repo.say(NPM, ago=9 * DAY)
    repo.run("learn")
    repo.say(PNPM)
    items = propose(ctx)
    repo.run("learn")
    assert (repo.bullets(), ticked(items), items[PNPM].question.rival.text) == ([NPM], [], NPM)
    items[PNPM].toggle()
    checklist.accept([items[PNPM]])
    assert repo.bullets() == [PNPM]


def test_a_bullet_that_the_team_deleted_is_not_proposed(repo, ctx):
    repo.write("AGENTS.md", GUIDE.format(PNPM))
    repo.commit(ago=5 * DAY)
    repo.write("AGENTS.md", GUIDE.format("Write tests."))
    repo.commit(ago=2 * DAY)
    repo.say(PNPM, TABS, ago=6 * DAY)
    assert list(propose(ctx)) == [TABS]


def test_a_fact_about_a_file_that_is_gone_is_not_ticked(repo, ctx):
    script = repo.write("tools/seed.py", "")
    repo.commit(ago=5 * DAY)
    script.unlink()
    repo.commit(ago=DAY)
    repo.say("Remember this: the seed script is `tools/seed.py`.", ago=3 * DAY)
    (item,) = propose(ctx).values()
    assert item.answer is None and "is gone" in item.why


def test_every_proposal_is_listed_and_counted(repo, ctx):
    repo.say(*(f"Always spell {letter * 5} in lower case." for letter in "abcdefghijklmn"))
    items = propose(ctx)
    assert len(ticked(items)) == len(repo.json("review")) == repo.json("status")["to_review"] == 14
    shown = checklist.preview(list(items.values()))
    assert [len(rules) for rules in shown.news.values()] == [12, 2] and not repo.agents_md.exists()
    assert checklist.accept(list(items.values())).diff == shown.diff


def test_a_rule_that_changed_while_the_list_was_open_is_left_alone(repo, ctx):
    repo.say(PNPM, TABS)
    items = propose(ctx)
    repo.run("cards", "reject", "pnpm")
    outcome = checklist.accept(list(items.values()))
    assert repo.bullets() == [TABS] and PNPM in outcome.notes[-1]


def test_a_rewording_about_oneself_turns_private_in_the_list(repo, ctx):
    repo.say(TABS)
    item = propose(ctx)[TABS]
    item.reword("I have dyslexia, so indent with tabs.", [])
    checklist.accept([item])
    assert item.private and not repo.bullets() and repo.cards("live")[item.text]["private"]
