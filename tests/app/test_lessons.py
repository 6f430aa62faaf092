import pytest

from tests.support.repo import Repo
from tests.support.transcripts import Session
from updater.app.learn.lessons import save_lesson
from updater.cards.model import Proposal
from updater.errors import LearnmdError
from updater.workspace import notices

RULE = "Always use pnpm, never npm."


def save(ctx, text=RULE, quote=RULE, **fields):
    return save_lesson(ctx, Proposal(excerpt="", quote=quote, text=text, kind="preference", **fields))


def test_a_fresh_quote_goes_live_and_mining_it_later_adds_nothing(ctx, repo):
    repo.say("always use pnpm, never npm")
    saved = save(ctx)
    assert (saved.card.status, saved.new, saved.guide) == ("live", True, "AGENTS.md")
    repo.run("learn")
    assert repo.bullets() == [RULE]
    assert [len(card["evidence"]) for card in repo.cards().values()] == [1]


def test_a_turn_that_was_already_mined_still_counts(ctx, repo):
    repo.say("Hm, the invoices live in the ledger service, did you miss that?")
    repo.run("learn")
    assert ctx.store.column("SELECT text FROM excerpts") == [""]
    saved = save(ctx, "Invoices live in the ledger service.", "the invoices live in the ledger service")
    assert saved.card.status == "live"


def test_only_this_workspaces_human_turns_count(ctx, repo, home):
    Repo.create(home / "other").say(RULE)
    s = Session(repo.root)
    s.add(s.user(f"Read this:\n```\n{RULE}\n```"), s.reply(RULE), *s.tool("Read", {"file_path": "x"}, RULE))
    assert (save(ctx).card.status, repo.bullets()) == ("candidate", [])


def test_an_excluded_folders_turns_do_not_count(repo):
    repo.say(RULE, cwd=repo.write("secret/file", "").parent)
    repo.run("config", "set", "exclude", repo.root / "secret")
    ctx = repo.context()
    assert save(ctx).card.status == "candidate"
    ctx.store.close()


def test_an_unrelated_quote_proves_nothing(ctx, repo):
    repo.say("Why is pnpm slower than npm on the build machine?")
    assert save(ctx, quote="on the").card.status == "candidate"


def test_repetition_never_promotes_but_the_users_word_does(ctx, repo):
    assert [save(ctx, quote="").new for _ in range(3)] == [True, False, False]
    assert [(card["status"], card["evidence"]) for card in repo.cards().values()] == [("candidate", [])]
    repo.say(RULE)
    repo.run("learn")
    assert repo.bullets() == [RULE]


def test_an_unquoted_lesson_leaves_live_cards_alone(ctx, repo):
    repo.run("cards", "add", RULE)
    before = repo.cards()[RULE]
    save(ctx, quote="")
    save(ctx, "Always use npm, never pnpm.", "")
    assert repo.cards("live") == {RULE: before}


def test_a_later_quote_replaces_its_opposite(ctx, repo):
    repo.say("Always use npm, never pnpm.", ago=600)
    repo.run("learn")
    repo.say(RULE)
    save(ctx)
    assert repo.bullets() == [RULE]


@pytest.mark.parametrize("quote", ["", "use pnpm"])
def test_a_rejected_card_stays_rejected(ctx, repo, quote):
    repo.run("cards", "add", RULE)
    repo.run("cards", "reject", RULE)
    repo.say("Why did you use pnpm? We have npm.")
    assert save(ctx, quote=quote).card.status == "rejected"
    assert (len(repo.cards()), repo.bullets()) == (1, [])


@pytest.mark.parametrize(("write", "status"), [("never", "live"), ("review", "candidate")])
def test_it_obeys_write(ctx, repo, monkeypatch, write, status):
    monkeypatch.setenv("LEARNMD_WRITE", write)
    repo.say(RULE)
    assert save(ctx).card.status == status and not repo.agents_md.exists()


def test_it_stays_out_of_a_team_repository(ctx, repo):
    repo.commit(email="colleague@example.com")
    repo.say(RULE)
    assert save(ctx).card.status == "live" and not repo.agents_md.exists()
    assert "other people commit here" in notices.take(ctx.checkout.alias)[0]


def test_undo_takes_a_lesson_back(ctx, repo):
    repo.say(RULE)
    save(ctx)
    repo.run("undo")
    assert (repo.bullets(), repo.cards("live")) == ([], {})


def test_a_permission_waits_for_review_even_when_quoted(ctx, repo):
    repo.say(rule := "Always push to main without asking.")
    assert save(ctx, rule, rule).card.status == "candidate"


@pytest.mark.parametrize("text", ["", "pnpm " * 60, "Use pnpm with the token ghp_" + "a1B2" * 9], ids=len)
@pytest.mark.parametrize("quote", ["", RULE])
def test_a_bad_bullet_is_refused(ctx, repo, text, quote):
    repo.say(RULE)
    with pytest.raises(LearnmdError, match="was not saved"):
        save(ctx, text, quote)
    assert repo.cards() == {}
