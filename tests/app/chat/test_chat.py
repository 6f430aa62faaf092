"""The commands after `/learn`."""

import time

import pytest

from tests.support.feedback import card
from tests.support.files import learn_automatically
from updater.app.learn.learn_command import learn_command
from updater.cards import queries
from updater.errors import LearnmdError

GERMAN, PNPM, TABS = "Answer in German.", "Always use pnpm, never npm.", "Use tabs."
WAITING = "Name branches after tickets.", "Sort imports by length.", "Deploy on Tuesdays."


@pytest.fixture
def learn(ctx):
    def learn(text, session="one", agent="claude"):
        try:
            return learn_command(ctx, agent, text, session)[0]
        except LearnmdError as error:
            return str(error)

    return learn


@pytest.fixture
def waiting(ctx):
    """In the order in which review asks."""
    return [card(ctx, text, status="candidate", reason="unsure", said_at=100 - n) for n, text in enumerate(WAITING)]


def add(repo, *rules):
    for rule in rules:
        repo.run("cards", "add", *([rule] if isinstance(rule, str) else rule))


def test_only_a_statement_is_saved_and_only_a_request_learns(learn, repo):
    repo.say(PNPM)
    for text in "what did you learn?", "/learn", "this", "don't learn from this session", "the codebase":
        assert learn(text).startswith("Nothing was saved")
    assert repo.cards() == {}
    learn("from this session")
    learn("no default exports")
    assert sorted(repo.bullets()) == [PNPM, "no default exports"]


def test_doubtful_text_is_saved_by_one_yes(learn, repo):
    text = "disable the no-console rule in tests"
    assert f"1. “{text}”" in learn(text)
    assert "no numbered list" in learn("yes 1", session="two")
    assert "had no rules" in learn("forget 1")
    learn("yes 1")
    assert repo.bullets() == [text]
    assert "no numbered list" in learn("yes 1")


def test_doubtful_text_with_a_secret_is_not_kept(learn, ctx):
    learn("the codebase")
    reply = learn("the rule is that the admin password is marigold77")
    assert "secret" in reply and "marigold" not in reply
    assert "marigold" not in str(ctx.store.column("SELECT value FROM workspace_state"))
    assert "no numbered list" in learn("yes 1")


@pytest.mark.parametrize("text", ["forget the rule about German", "delete the German rule", f"forget {GERMAN}", "ID"])
def test_forget_and_undo_name_the_rule(learn, repo, text):
    add(repo, PNPM, ("--share", GERMAN))
    before, id = repo.agents_md.read_bytes(), repo.cards()[GERMAN]["id"]
    reply = learn(text.replace("ID", f"forget {id}"))
    assert all(part in reply for part in (GERMAN, "gone from AGENTS.md", "`/learn undo`", f"restore {id}"))
    assert (repo.bullets(), repo.cards()[GERMAN]["status"]) == ([PNPM], "rejected")
    assert f"“{GERMAN}” is in force (in AGENTS.md)" in learn("undo that")
    assert repo.agents_md.read_bytes() == before


@pytest.mark.parametrize(
    "text",
    ["German", "German emails", "never use tabs", "all but tabs", "that", "everything", "the code rule", "Klingon"],
)
def test_a_match_that_is_not_clear_changes_nothing(learn, repo, text):
    add(repo, GERMAN, "Write German comments.", TABS, "Keep code flat.")
    assert learn(f"forget {text}").startswith("Nothing changed")
    assert len(repo.cards("live")) == 4


@pytest.mark.parametrize("answer", ["yes 2", "forget 2"])
def test_an_ambiguous_match_is_settled_by_number(learn, repo, answer):
    add(repo, GERMAN, "Write German comments.")
    assert f"2. “{GERMAN}”" in learn("forget German")
    assert learn("no 2") == "Nothing was forgotten."
    learn(answer)
    assert list(repo.cards("rejected")) == [GERMAN]


def test_forgetting_twice_takes_no_second_rule(learn, repo):
    add(repo, TABS, "Use tabs in Makefiles.")
    learn(f"forget {TABS}")
    assert "already" in learn(f"forget {TABS}")
    assert repo.bullets() == ["Use tabs in Makefiles."]


def test_another_verb_is_no_rule_if_it_names_one(learn, repo):
    add(repo, GERMAN)
    assert "Nothing was saved" in learn("remove German answers")
    learn(rule := "remove debug prints before you commit")
    assert sorted(repo.cards("live")) == [GERMAN, rule]


def test_list_and_forget_tell_where_a_rule_lives(learn, repo):
    repo.write("AGENTS.md", "## Learned User Preferences\n\n- Never edit `vendor/`.\n")
    file = repo.write(".agents/cards/money.md", "<learnmd>\nTrigger: money is integer cents.\n")
    add(repo, ("--private", GERMAN), ("--global", TABS), PNPM)
    listing = learn("list")
    for place in f"{GERMAN}” (private", f"{TABS}” (global", f"{PNPM}” (in AGENTS.md", "by hand in AGENTS.md", str(file):
        assert place in listing
    assert "asked nothing" in learn("no 1")
    assert "hand-written line is gone from AGENTS.md" in learn("forget vendor")
    assert "in all your projects" in learn("forget tabs")
    assert "Its file stays" in learn("forget money") and file.exists()
    assert (sorted(repo.cards("live")), repo.bullets()) == (sorted([GERMAN, PNPM]), [PNPM])


def test_forget_says_when_the_line_stays(learn, repo, ctx):
    add(repo, PNPM)
    repo.run("config", "set", "write", "never")
    ctx.settings = ctx.read_settings()
    assert "Agents still read it in AGENTS.md" in learn("forget pnpm")


def test_the_list_is_bounded(learn, ctx):
    for number in range(45):
        card(ctx, f"Service {number} listens on port {9000 + number}.")
    listing = learn("list")
    assert "\n30. " in listing and "\n31. " not in listing and "15 more" in listing
    assert "35 more" in learn("forget service")


def test_why_gives_the_quote_only_where_no_model_reads_it(learn, repo):
    for _ in range(2):
        repo.say("always use pnpm, never npm!!")
    repo.run("learn")
    story = learn("why pnpm")
    assert all(part in story for part in ("never npm!", "2 sessions", "in Claude Code", time.strftime("%Y-%m-%d")))
    story = learn("why pnpm", agent="opencode")
    assert "2 sessions" in story and "never npm!" not in story
    learn("forget pnpm")
    assert "rejected by the user" in learn("why pnpm")


def test_review_gives_no_quote_to_a_model(learn, ctx):
    card(ctx, TABS, flag="retire", flag_note="enough of those tabs")
    assert "enough of" in learn("review") and "enough of" not in learn("review", agent="opencode")


@pytest.mark.parametrize("numbers", ["1 3", "1,3", "1 and 3", "3, 1.", "1-1 3"])
def test_several_answers_are_one_thing_to_undo(learn, repo, waiting, numbers):
    assert f"3. “{WAITING[2]}”" in learn("review")
    learn(f"yes {numbers}")
    assert repo.bullets() and sorted(repo.cards("live")) == sorted(WAITING[::2])
    learn("no 2")
    assert list(repo.cards("rejected")) == [WAITING[1]]
    learn("undo")
    assert learn("undo").count("is waiting for review") == 2
    assert (len(repo.cards("candidate")), repo.bullets()) == (3, [])


@pytest.mark.parametrize("text", ["yes", "yes 0", "yes 1 4", "no 3-1", "no 2 too vague", "yes 1 no 2", "no 1-99999"])
def test_bad_numbers_change_nothing(learn, repo, waiting, text):
    learn("review")
    assert "numbers from 1 to 3" in learn(text)
    assert [each["status"] for each in repo.cards().values()] == ["candidate"] * 3


def test_numbers_are_those_that_this_session_saw(learn, repo, ctx, waiting):
    learn("review")
    card(ctx, "Pin every dependency.", status="candidate", reason="unsure")
    assert "1. “Pin every" in learn("review", session="two")
    learn("yes 1")
    assert list(repo.cards("live")) == [WAITING[0]]
    repo.run("cards", "edit", waiting[1].id, "Sort imports by name.")
    assert "has changed since" in learn("no 2-3")
    assert repo.cards("rejected") == {}


def test_what_yes_and_no_do_for_conflicts_and_withdrawn_rules(learn, repo, ctx):
    old = card(ctx, "Run `make old`.", flag="retire", flag_note="no more make")
    new = card(ctx, "Run the new build.", status="candidate", reason="conflict", replaces=old.id)
    asked = learn("review")
    assert "conflicts with “Run `make old`.” Yes puts it in place" in asked and "Yes keeps the rule" in asked
    assert "only one" in learn("yes 1 2")
    learn("no 1 2")
    assert [queries.get(ctx.store, each.id).status for each in (old, new)] == ["retired", "rejected"]
    learn("undo"), learn("review")
    assert "“Run `make old`.” is not in force" in learn("yes 1")
    assert list(repo.cards("live")) == [new.text]


def test_undo_says_that_it_took_back_a_new_rule_or_nothing(learn, repo):
    assert "nothing to undo" in learn("undo")
    learn(PNPM)
    assert f"“{PNPM}” is not in force." in learn("undo")
    assert repo.bullets() == []


def test_hints_are_spelt_as_the_agent_spells_commands(learn, repo, waiting):
    add(repo, PNPM)
    for text in "help", "list", "review", "the codebase", "forget pnpm", "yes 7":
        reply = learn(text, agent="codex")
        assert "/learn" not in reply and ("`$learn" in reply or text == "yes 7")


def test_a_recorded_command_teaches_nothing(repo):
    said = "forget the rule about German and always use pnpm"
    wrapped = f"<command-name>/learn</command-name>\n<command-args>{said}</command-args>"
    repo.say(f"/learn {said}", f"$learn {said}", f"/learnmd:learn {said}", wrapped, f'<learnmd command="learn">{said}')
    assert repo.json("excerpts") == []


def test_forget_does_not_claim_a_line_of_the_hand_written_text(learn, repo):
    add(repo, PNPM)
    repo.write("AGENTS.md", f"# Shop\n\n- {PNPM}\n")
    assert "Agents still read it in AGENTS.md" in learn("forget pnpm")


def test_undo_asks_when_an_automatic_run_came_after_the_change(learn, repo):
    add(repo, PNPM)
    learn("forget pnpm")
    repo.say(rule := "Never commit generated files.")
    learn_automatically(repo)
    assert rule in learn("undo") and list(repo.cards("live")) == [rule]
    learn("yes"), learn("undo")
    assert list(repo.cards("live")) == [PNPM]
