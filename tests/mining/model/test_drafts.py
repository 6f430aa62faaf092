"""What patterns make of a turn is only a draft, until the model has seen that turn."""

import pytest

from tests.support.mock_model import answer, lesson
from tests.support.queued import backlog, cards, enqueue, run_mining
from updater.app.curate.publish import publish
from updater.app.learn.lessons import save_lesson
from updater.app.learn.mine import mine_quickly
from updater.app.learn.scan import scan
from updater.cards import runs
from updater.cards.model import Proposal
from updater.cards.operations import Actor

PNPM, NPM, EXPORTS = "Always use pnpm, not npm.", "Always use npm, not pnpm.", "Never use default exports."


def draft(ctx, *turns, **fields):
    enqueue(ctx, *turns, **fields)
    with runs.recorded(ctx, "quick") as actor:
        mine_quickly(ctx, actor)


def states(ctx):
    return {text: card.status for text, card in cards(ctx).items()}


def confirming(text, **fields):
    def reply(request):
        card = next(card for card in request.data["cards"] if card["text"] == text)
        return answer(lesson(text, "", card["draft_of"], action="reinforce", card=card["id"], **fields))

    return reply


def test_a_draft_enters_the_file_only_once_it_is_confirmed(model, ctx, repo):
    draft(ctx, PNPM, EXPORTS)
    publish(ctx, Actor("test"), fill=True)
    assert (states(ctx), repo.bullets()) == ({PNPM: "live", EXPORTS: "live"}, [])
    model.script = [confirming(PNPM)]
    assert "No longer used:\n- Never use default exports." in repo.run("learn").stderr
    assert (states(ctx), repo.bullets(), repo.json("review")) == ({PNPM: "live", EXPORTS: "retired"}, [PNPM], [])


def test_undo_takes_a_confirmed_draft_away_whole(model, ctx, repo):
    draft(ctx, PNPM)
    model.script = [confirming(PNPM)]
    repo.run("learn")
    repo.run("undo")
    assert (states(ctx), repo.bullets()) == ({PNPM: "retired"}, [])


@pytest.mark.parametrize("fields", [{"stated": False}, {"confidence": 0.6}])
def test_the_model_decides_a_draft_afresh(model, ctx, fields):
    draft(ctx, PNPM)
    model.script = [confirming(PNPM, **fields)]
    run_mining(ctx)
    assert states(ctx) == {PNPM: "candidate"}


def test_a_turn_that_the_model_passed_over_is_no_second_session(model, ctx):
    draft(ctx, PNPM, ago=60)
    draft(ctx, PNPM)
    model.script = [answer(lesson(PNPM, PNPM, "t2", stated=False))]
    run_mining(ctx)
    assert states(ctx) == {PNPM: "candidate"}


def test_a_draft_is_shown_with_each_of_its_turns_and_outlasts_all_but_the_last(model, ctx):
    draft(ctx, PNPM, agent="codex", ago=60)
    draft(ctx, PNPM)
    model.script = [answer(), confirming(PNPM)]
    run_mining(ctx)
    assert [[card["status"] for card in request.data["cards"]] for request in model.requests] == [["draft"]] * 2
    assert states(ctx) == {PNPM: "live"}


@pytest.mark.parametrize(("reply", "bullets"), [(answer(), [NPM]), (confirming(PNPM), [PNPM])])
def test_a_draft_replaces_nothing_by_itself(model, ctx, repo, reply, bullets):
    repo.run("cards", "add", NPM)
    draft(ctx, PNPM)
    assert states(ctx) == {NPM: "live", PNPM: "candidate"}
    model.script = [reply]
    repo.run("learn")
    assert repo.bullets() == bullets


def test_a_later_draft_does_not_overrule_what_the_model_finds(model, ctx):
    enqueue(ctx, "npm it is, not pnpm", agent="codex", ago=60)
    draft(ctx, PNPM)
    model.script = [answer(lesson("npm it is, not pnpm", NPM))]
    run_mining(ctx, automatic=True, agent="codex")
    run_mining(ctx)
    assert states(ctx) == {PNPM: "retired", NPM: "live"}


@pytest.mark.parametrize(("mistaken", "status"), [([], "live"), (["c1"], "candidate")])
def test_what_the_user_dictated_is_never_dropped(model, ctx, mistaken, status):
    draft(ctx, "Remember this: Invoices are numbered per country.")
    model.script = [answer(mistaken=mistaken)]
    run_mining(ctx)
    assert [(card.status, card.draft) for card in cards(ctx).values()] == [(status, False)]


def test_an_approved_draft_stays(model, ctx, repo):
    draft(ctx, PNPM)
    repo.run("cards", "approve", "pnpm")
    repo.run("learn")
    assert repo.bullets() == [PNPM]


def test_a_run_without_a_model_leaves_the_backlog_and_is_checked_later(model, ctx, repo):
    repo.run("cards", "add", NPM)
    draft(ctx, PNPM, EXPORTS, "the worker talks to the queue through a socket")
    repo.run("learn", "--backend", "local")
    assert (sorted(repo.bullets()), backlog(ctx), model.requests) == ([PNPM, EXPORTS], (3, 0), [])
    model.script = [confirming(EXPORTS)]
    repo.run("learn")
    assert (sorted(repo.bullets()), backlog(ctx)) == ([NPM, EXPORTS], (0, 0))


def test_with_no_model_to_come_a_quick_pass_is_final(ctx):
    draft(ctx, PNPM)
    assert not cards(ctx)[PNPM].draft


@pytest.mark.parametrize(
    ("reply", "reason"),
    [(answer(), ""), (answer(mistaken=["t1"]), "disputed"), (answer(lesson(EXPORTS, EXPORTS, confidence=0.3)), "")],
)
def test_a_dictation_needs_no_quick_pass(model, ctx, reply, reason):
    enqueue(ctx, f"Remember this: {EXPORTS}")
    model.script = [reply]
    run_mining(ctx)
    assert [(card.text, card.reason) for card in cards(ctx).values()] == [(EXPORTS, reason)]


def test_a_harmless_lesson_does_not_clear_a_risky_draft_of_the_same_words(model, ctx, repo):
    repo.say(said := "Always run the linter and push with --no-verify.")
    scan(ctx)
    draft(ctx)
    assert [card.reason for card in cards(ctx).values()] == ["weakens"]
    save_lesson(ctx, Proposal(excerpt="", quote=said, text="Always run the linter.", kind="preference"))
    assert repo.bullets() == ["Always run the linter."]


def test_a_turn_that_was_passed_over_lends_no_date(model, ctx, repo):
    enqueue(ctx, "pnpm it is, not npm", ago=86400)
    repo.run("cards", "add", NPM)
    draft(ctx, PNPM)
    model.script = [answer(lesson("pnpm it is, not npm", PNPM))]
    repo.run("learn")
    assert repo.bullets() == [NPM]


def test_a_chain_of_drafts_unwinds_to_the_users_rule(model, ctx, repo):
    repo.run("cards", "add", NPM)
    for said in PNPM, "Always use yarn, not pnpm.":
        enqueue(ctx, said)
        repo.run("learn", "--backend", "local")
        assert repo.bullets() == [said]
    repo.run("learn")
    assert repo.bullets() == [NPM]


def test_a_new_draft_takes_no_bullet_out(model, ctx, repo):
    enqueue(ctx, PNPM, ago=60)
    repo.run("learn", "--backend", "local")
    draft(ctx, NPM)
    repo.run("learn", "--backend", "agent")
    assert repo.bullets() == [PNPM]


def test_a_draft_does_not_outlive_its_turn(model, ctx, repo):
    draft(ctx, PNPM)
    repo.run("learn")
    repo.run("undo")
    repo.run("learn", "--backend", "local")
    assert (states(ctx), repo.bullets()) == ({PNPM: "retired"}, [])


def test_status_counts_a_hunch_as_review_does(model, ctx, repo):
    draft(ctx, PNPM, ago=60)
    draft(ctx, PNPM)
    model.script = [answer(lesson(PNPM, PNPM, "t2", stated=False, confidence=0.3))]
    run_mining(ctx)
    assert (repo.json("review"), repo.json("status")["to_review"]) == ([], 0)
