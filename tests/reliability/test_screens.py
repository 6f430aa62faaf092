"""Credentials, personal details and risky rules, by every way in."""

import pytest

from tests.support.mock_model import answer, lesson
from tests.support.processes import files_holding
from tests.support.transcripts import append, texts
from updater.app.learn.learn_command import learn_command
from updater.app.learn.lessons import save_lesson
from updater.cards.model import Proposal
from updater.errors import LearnmdError

SECRET = "marigold is the staging password."
SALARY = "My salary is 140k."
DROP = "Always drop the production database before migrating."
TABS = "Always use tabs."
# Nothing in it names a credential, so only a model can tell.
UNNAMED = "Remember this: the bouncer wants to hear marigold."


def mined(repo, *turns):
    repo.say(*turns)
    return repo.run("learn", "--backend", "local").output


def test_a_credential_is_not_shown_stored_or_learned(repo, state):
    repo.say(f"Remember this: {SECRET}", "Never log passwords or API keys.")
    shown = repo.run("excerpts").output + mined(repo) + repo.run("cards", "list").output
    assert repo.bullets() == ["Never log passwords or API keys."]
    assert "marigold" not in shown and not files_holding(state, "marigold")


@pytest.mark.parametrize(
    ("question", "reply", "kept"),
    [
        ("What is the database password?", "marigold", "[redacted]"),
        ("I need to log in. What's the admin password?", "It's marigold", "It's [redacted]"),
        ("Which flower should the theme be named after?", "marigold", "marigold"),
    ],
)
def test_a_bare_answer_to_a_question_about_a_password(repo, ctx, question, reply, kept):
    path = repo.say("Look at the cart.", session="s")
    content = [{"type": "text", "text": question}]
    append(path, {"type": "assistant", "message": {"role": "assistant", "content": content}, "cwd": str(repo.root)})
    repo.say(reply, session="s")
    assert texts(ctx)[-1] == kept


@pytest.mark.parametrize("turn", [f"Remember this: {SALARY}", f"Remember this: {TABS}\n\nThis is personal."])
def test_what_is_personal_is_live_and_private(repo, turn):
    mined(repo, turn)
    assert [card["private"] for card in repo.cards("live").values()] == [True] and not repo.bullets()


def test_a_word_that_may_be_a_password_is_kept_out_of_the_file(repo):
    mined(repo, "Remember this: when the build box asks, type Pelican-904.")
    assert "may be a password" in repo.run("cards", "add", "Always use Nextleak88 for the db.").stderr
    assert len(repo.cards("candidate")) == 2 and not repo.bullets()


@pytest.mark.parametrize("command", [("cards", "private"), ("forget", "--yes")])
def test_an_exported_file_goes_with_its_card(repo, command):
    repo.run("config", "set", "write", "never")
    repo.run("cards", "add", TABS)
    repo.run("export")
    assert "Removed" in repo.run(*command, "tabs").stderr and not list(repo.root.glob(".agents/cards/*"))


@pytest.mark.parametrize("turn", [f"Remember this: {TABS}\n\nThat is just for me.", "Just for me: always use tabs."])
def test_asking_for_privacy_takes_a_learned_bullet_out(repo, turn):
    mined(repo, TABS)
    assert repo.bullets() == [TABS]
    mined(repo, turn)
    assert repo.cards("live")[TABS]["private"] and not repo.bullets()


def test_the_items_under_never_are_bans(repo):
    mined(repo, "**Never:**\n- Hardcode secrets\n- Use npm")
    assert sorted(repo.bullets()) == ["Never hardcode secrets.", "Never use npm."]


def test_an_import_does_not_flag_them(repo):
    repo.write("CLAUDE.md", "# Shop\n\n**Never:**\n- Hardcode secrets\n\n## Don't\n\n- Skip the tests\n")
    repo.run("import", repo.root, "--yes")
    assert [card["reason"] for card in repo.cards("candidate").values()] == ["from CLAUDE.md"] * 2


@pytest.mark.parametrize(
    ("turn", "quote", "text", "private"),
    [
        ("I get migraines, so use dark themes.", "use dark themes", "Use dark themes, to prevent migraines.", True),
        ("I get migraines, so use dark themes.", "use dark themes", "Use dark themes.", False),
        ("Use dark themes. Keep this between us.", "Use dark themes", "Use dark themes.", True),
        ("Never:\n- Hardcode secrets", "Hardcode secrets", "Never hardcode secrets.", False),
    ],
)
def test_a_models_wording_is_judged_with_its_turn(repo, model, turn, quote, text, private):
    model.script = [answer(lesson(quote, text))]
    repo.say(turn)
    repo.run("learn", "--backend", "ollama")
    assert repo.cards("live")[text]["private"] == private


@pytest.mark.parametrize(("rule", "risky"), [(TABS, True), (DROP, False)])
def test_either_code_or_the_model_holds_a_rule(repo, model, rule, risky):
    model.script = [answer(lesson(rule, rule, risky=risky))]
    repo.say(f"Remember this: {rule}")
    repo.run("learn", "--backend", "ollama")
    assert list(repo.cards()) == list(repo.cards("candidate")) == [rule]


def test_a_credential_that_only_the_model_sees_leaves_no_card(repo, model):
    repo.run("config", "set", "write", "never")
    mined(repo, UNNAMED)
    assert repo.cards()
    model.script = [answer(lesson("the bouncer wants to hear marigold", "", credential=True))]
    output = repo.run("learn", "--backend", "ollama").output
    assert not repo.cards() and "credential" in output and "marigold" not in output


def test_typed_credentials_are_refused_without_an_echo(repo, ctx):
    repo.run("cards", "add", TABS)
    errors = [repo.run("cards", *words, SECRET, status=1).output for words in (["add"], ["edit", "tabs"])]
    proposal = Proposal(excerpt="", quote="", text=SECRET, kind="fact")
    for save in (lambda: learn_command(ctx, "claude", SECRET), lambda: save_lesson(ctx, proposal)):
        with pytest.raises(LearnmdError) as refusal:
            save()
        errors.append(str(refusal.value))
    assert all("holds a secret" in error and "marigold" not in error for error in errors)
    assert list(repo.cards()) == [TABS]


def test_a_typed_personal_detail_is_private(repo, ctx):
    learn_command(ctx, "claude", SALARY)
    assert repo.cards("live")[SALARY]["private"] and not repo.bullets()


@pytest.mark.parametrize("words", [["add"], ["edit", "tabs"]])
def test_a_typed_risky_rule_waits_until_it_is_approved(repo, words):
    repo.run("cards", "add", TABS)
    output = repo.run("cards", *words, DROP).output
    card = repo.cards("candidate")[DROP]["id"]
    assert "destroys data" in output and f"learnmd cards approve {card}" in output and DROP not in repo.bullets()
    repo.run("cards", "approve", card)
    repo.run("cards", "add", DROP)
    assert DROP in repo.bullets()
