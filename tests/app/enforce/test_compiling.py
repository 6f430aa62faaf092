import json
import re

import pytest

from tests.support.checks import PNPM, VERIFY, enforce, states, stopped
from tests.support.transcripts import Session

WEB = "## Tools\n- No npm in here."
KIND = "Be kind in reviews."
EXAMPLES = [{"command": "npm i", "stopped": True}, {"command": "pnpm i", "stopped": False}]


def compiled(data, run=("npm",)):
    """A model's answer: a check for each rule that names npm."""
    rules = [each for each in data["cards"] + data["repository_says"] if "id" in each and "npm" in each["text"]]
    return json.dumps({"rules": [{"id": r["id"], "commands": [{"run": run, "examples": EXAMPLES}]} for r in rules]})


def data_of(prompt):
    return json.JSONDecoder().raw_decode(prompt, prompt.index('{"repository_says"'))[0]


@pytest.fixture
def asked(model):
    """The data of each request to compile."""
    seen = []

    def answer(request):
        if "into checks" not in request.text:
            return '{"lessons": []}'
        seen.append(request.data)
        return compiled(seen[-1])

    model.default = answer
    return seen


def work(repo, name, *commands):
    session = Session(repo.root, name)
    return session.add(session.user(f"Go on with {name}."), *(row for each in commands for row in session.run(each)))


def test_cards_and_guide_rules_are_compiled_once_and_enforced_only_on_request(repo, chat, asked):
    repo.write("web/AGENTS.md", "## Tools\n\n- No npm in here.\n")
    for rule in PNPM, KIND:
        repo.run("cards", "add", rule)
    repo.run("enforce", "--compile")
    assert states(repo) == {PNPM: "off", WEB: "off"} and not stopped(chat, "npm i")
    assert asked[0]["repository_says"][-1]["within"] == ["/web/**"]
    assert "--yes" in repo.run("enforce", "--all", status=2).stderr
    repo.run("enforce", "--all", "--yes")
    assert len(asked) == 1
    assert "No npm in here." not in stopped(chat, "npm i") and "No npm in here." in stopped(chat, "cd web; npm i")
    assert "No check was made" in repo.run("enforce", "kind", status=1).stderr


def test_a_reworded_rule_is_off_until_it_is_compiled_and_accepted_again(repo, asked):
    repo.run("cards", "add", PNPM)
    repo.run("enforce", "pnpm")
    assert "no longer enforced" in repo.run("cards", "edit", "pnpm", "Avoid npm.").output
    assert states(repo) == {"Avoid npm.": "reworded"}
    repo.run("enforce", "--compile")
    assert states(repo) == {"Avoid npm.": "offered"}
    repo.run("undo")
    repo.run("undo")
    assert states(repo) == {PNPM: "on"}


def test_a_check_that_was_set_by_hand_outlasts_a_model_that_finds_none(repo, asked):
    enforce(repo, KIND, "--command", "sl")
    repo.run("enforce", "kind", "--compile", status=1)
    assert states(repo) == {KIND: "on"}


def test_an_excluded_guides_rule_is_not_sent_again(repo, asked, monkeypatch):
    repo.write("client/AGENTS.md", "- No npm for this client.\n")
    repo.run("enforce", "--compile")
    monkeypatch.setenv("LEARNMD_EXCLUDE", str(repo.root / "client"))
    repo.run("enforce", "this client", "--compile", status=1)
    assert len(asked) == 1


def test_a_private_rule_is_not_compiled_by_a_provider_that_never_saw_it(repo, calls):
    repo.run("cards", "add", "--private", KIND)
    repo.run("cards", "add", PNPM)
    repo.say("Look at the cart total.")
    repo.run("enforce", "--compile", status=1)
    assert [card["text"] for card in calls()[0]["cards"]] == [PNPM]


def test_requests_to_the_running_agent_add_up_and_can_be_withdrawn(repo, monkeypatch):
    monkeypatch.setenv("LEARNMD_BACKEND", "agent")
    for rule in PNPM, KIND:
        repo.run("cards", "add", rule)
        repo.run("enforce", rule)
    repo.run("cards", "add", VERIFY)
    prompt = repo.run("prompt").stdout
    assert [card["text"] for card in data_of(prompt)["cards"]] == [PNPM, KIND]
    repo.run("enforce", "--all", "--off")
    repo.run("apply", re.findall(r"apply (\d+)", prompt)[-1], input=compiled(data_of(prompt)))
    assert states(repo) == {PNPM: "off"}


def test_the_caps_hold_and_a_later_run_goes_on(repo, asked, monkeypatch):
    repo.write("AGENTS.md", "".join(f"- Rule {number} is about npm {'x' * 1200}.\n" for number in range(25)))
    monkeypatch.setenv("LEARNMD_CALLS_PER_RUN", "1")
    assert "6 rules left" in repo.run("enforce", "--compile").stderr and len(asked) == 1
    repo.run("enforce", "--compile")
    assert len(states(repo)) == 25 and len(asked) == 2


def test_learning_compiles_only_with_new_words_and_enough_history_and_then_offers(repo, asked):
    repo.run("cards", "add", PNPM)
    work(repo, "short", "npm i")
    repo.run("learn")
    assert not asked
    work(repo, "long", *["pnpm test"] * 200)
    assert "Could be enforced" in repo.run("learn").output and len(asked) == 1
    repo.run("cards", "add", KIND)
    assert "Could be enforced" not in repo.run("learn").output and len(asked) == 1
    (question,) = repo.json("review")
    assert "broken in 1 of your last 2 sessions" in question["why"] and question["breaches"][0].endswith("npm i")
    assert states(repo) == {PNPM: "offered"}


def test_the_running_agent_can_compile_and_a_check_that_fails_its_examples_is_discarded(repo, monkeypatch):
    monkeypatch.setenv("LEARNMD_BACKEND", "agent")
    repo.run("cards", "add", PNPM)
    assert "Nothing is waiting" in repo.run("prompt").stdout
    for run, said, state in (["npm", "pnpm"], "stopped one of its own examples", {}), (["npm"], "Stops", {PNPM: "on"}):
        repo.run("enforce", "pnpm")
        prompt = repo.run("prompt").stdout
        assert "Nothing is waiting" in repo.run("prompt").stdout
        batch = re.findall(r"apply (\d+)", prompt)[-1]
        assert "Nothing was stored" in repo.run("apply", batch, input='{"lessons": []}', status=1).stderr
        assert said in repo.run("apply", batch, input=compiled(data_of(prompt), run)).output
        assert states(repo) == state


def test_a_failed_call_fails_the_command_which_still_shows_what_it_switched_on(repo, model):
    enforce(repo, PNPM, "--command", "npm")
    repo.run("enforce", "pnpm", "--off")
    repo.run("cards", "add", KIND)
    assert f"On: {PNPM}" in repo.run("enforce", "--all", "--yes", status=1).stdout


def test_with_no_model_the_error_says_what_to_do(repo):
    repo.run("cards", "add", PNPM)
    assert "--backend" in repo.run("enforce", "pnpm", status=1).stderr


def test_the_chat_saves_compiles_and_enforces_a_rule(repo, chat, asked):
    said = chat.prompt(f"/learn enforce {PNPM}")["reason"]
    assert "Stops `npm`" in said and repo.bullets() == [PNPM] and stopped(chat, "npm i")
    chat.prompt("/learn list")
    for off, on in ("enforce off pnpm", "pnpm"), ("enforce pnpm off", "on pnpm"), ("stop enforcing pnpm", "1"):
        chat.prompt(f"/learn {off}")
        assert states(repo) == {PNPM: "off"}
        chat.prompt(f"/learn enforce {on}")
        assert states(repo) == {PNPM: "on"}
    for text in "that", "a 100-column line limit.":
        assert "Nothing was saved" in chat.prompt(f"/learn enforce {text}")["reason"]
    assert len(asked) == 1 and repo.bullets() == [PNPM]


def test_the_chat_enforces_a_rule_that_replaces_its_opposite(repo, chat, asked):
    repo.run("cards", "add", "Always use npm.")
    chat.prompt("/learn enforce Never use npm.")
    assert states(repo) == {"Never use npm.": "on"}


def test_with_the_agent_backend_the_chat_hands_the_work_to_the_session(repo, chat, monkeypatch):
    monkeypatch.setenv("LEARNMD_BACKEND", "agent")
    assert " prompt`" in chat.prompt(f"/learn enforce {PNPM}")["hookSpecificOutput"]["additionalContext"]
    assert data_of(repo.run("prompt").stdout)["cards"] == [{"id": "r1", "text": PNPM}]


def test_replay_counts_each_moment_before_and_since_and_a_fork_once(repo):
    session, edit = Session(repo.root), {"file_path": str(repo.root / "a.py"), "old_string": "1", "new_string": "2"}
    rows = [*session.tool("Edit", edit), *session.run("make verify", error="Exit code 1"), *session.run("gh pr create")]
    rows += [*session.run("make verify"), *session.run("gh pr create"), *session.tool("Edit", edit)]
    rows += session.tool(
        "Bash", {"command": "gh pr create"}, "[learnmd check] No.", True, toolDenialKind="permission-rule"
    )
    rows = [row | {"timestamp": "2020-01-01T00:00:00Z"} for row in [session.user("Ship it."), *rows]]
    session.add(*rows)
    Session(repo.root, "fork").add(*rows)
    assert (
        "broken in 1 of your last 2 pull requests"
        in enforce(repo, VERIFY, "--require", "make verify", "--before", "pr").stdout.lower()
    )
    token = "ghp_" + "a1B2" * 9
    session.add(*(row | {"timestamp": "2099-01-01T00:00:00Z"} for row in session.run(f"gh pr create -b {token}")))
    history = repo.json("stats")["checks"][0]["history"]
    assert [history[f"{how}_{time}"] for time in ("before", "since") for how in ("kept", "broken")] == [1, 1, 0, 1]
    assert token not in repo.run("enforce").stdout and "1 kept, 1 broken" in repo.run("stats").stdout


def test_an_offer_is_answered_in_review_and_a_no_keeps_the_rule(repo, asked):
    repo.run("cards", "add", PNPM)
    repo.run("enforce", "--compile")
    assert not repo.json("review")
    work(repo, "one", "npm i")
    assert states(repo) == {PNPM: "offered"}
    repo.run("review", "--reject", "pnpm")
    assert states(repo) == {PNPM: "off"} and repo.bullets() == [PNPM] and not repo.json("review")
    repo.run("undo")
    repo.run("review", "--approve", "pnpm")
    assert states(repo) == {PNPM: "on"}


def test_a_replayed_breach_is_kept_without_its_values(repo):
    session = Session(repo.root)
    session.add(session.user("Go on."), *session.run("npm publish --otp abcdef -- KEY=abcdef Abc9def"))
    session.add(*session.tool("Write", {"file_path": str(repo.root / "a2.py"), "content": 'KEY = "abcdef"'}))
    enforce(repo, PNPM, "--command", "npm")
    enforce(repo, "Hard-code no keys.", "--path", "*.py", "--adding", "KEY =")
    examples = [each["history"]["examples"][0]["call"] for each in repo.json("enforce")]
    assert examples == ["npm publish --otp … -- … …", "a2.py: KEY = …"]


def test_trying_out_changes_nothing(repo):
    repo.run("cards", "add", PNPM)
    work(repo, "one", "npm i")
    assert "npm i" in repo.run("enforce", "pnpm", "--command", "npm", "--dry-run").stdout and not states(repo)
    repo.run("enforce", "pnpm", "--command", "npm")
    assert PNPM in repo.run("enforce", "--try", "touch made && npm i").stdout and not (repo.root / "made").exists()
    assert "No check" in repo.run("enforce", "--try", "pnpm i").stdout


def test_replay_blames_no_turn_that_was_broken_off_or_left_to_a_subagent(repo):
    session = Session(repo.root)

    def edit():
        return session.tool("Write", {"file_path": str(repo.root / "a.py"), "content": "x"})

    session.add(session.user("One."), *edit(), session.reply("Next..."), session.user("[Request interrupted by user]"))
    session.add(session.user("Two."), *session.tool("Task", {"prompt": "Verify."}), session.reply("Done."))
    session.add(session.user("Three."), *edit(), session.reply("Done."))
    said = enforce(repo, "Finish with `make verify`.", "--require", "make verify", "--before", "stop").stdout
    assert "Broken in your last turn" in said and "a.py edited last" in said
