"""What a newcomer is told, in a line."""

from tests.support.files import PUSH, TABS, learn_automatically
from updater.cli import COMMANDS
from updater.workspace import autolearn, notices

GERMAN, RISKY = "Always reply to me in German.", "Always commit with --no-verify."


def test_each_rule_is_named_under_where_it_went(repo):
    repo.run("learn")
    for rule in TABS, GERMAN, RISKY:
        repo.say(rule)
    assert learn_automatically(repo).outcome.summary() == (
        f"Added to AGENTS.md: “{TABS}” Remembered for you alone: “{GERMAN}” "
        f"Waiting for you in `learnmd review`: “{RISKY}”"
    )
    assert [each["text"] for each in repo.json("review")] == [RISKY]


def test_a_change_outside_the_guide_is_not_called_nothing(repo):
    repo.say(GERMAN)
    assert repo.run("learn").output == f"Remembered for you alone:\n- {GERMAN}\n"


def test_many_unreadable_transcripts_are_one_line_and_status_names_them(repo):
    paths = [repo.say(PUSH) for _ in range(3)]
    for path in paths:
        with path.open("a") as file:
            file.write('{"type":"user","message":{"content":"cut off\n' * 3)
    (note,) = learn_automatically(repo).outcome.notes
    status = repo.run("status").output
    assert "`learnmd status`" in note and all(path.name not in note and path.name in status for path in paths)


def test_the_subagent_gate_is_mentioned_only_where_it_matters(repo, ctx, monkeypatch):
    ctx.set_state(autolearn.SUBAGENT_GATE, "closed in pi")
    assert "subagent" not in repo.run("autolearn").output.lower()
    monkeypatch.setenv("LEARNMD_BACKEND", "agent")
    assert "pi had none" in repo.run("autolearn").output


def test_a_forgotten_rule_leaves_the_notices_that_wait(repo, ctx):
    repo.run("cards", "add", TABS)
    for rule in TABS, PUSH:
        notices.post(ctx.checkout, f"Added to AGENTS.md: “{rule}”")
    repo.run("forget", TABS, "--yes")
    assert notices.take(ctx.checkout.alias) == [f"Added to AGENTS.md: “{PUSH}”"]


def test_help_groups_the_commands_and_the_hidden_ones_still_run(repo):
    shown = repo.run("--help").stdout
    hidden = [name for name in COMMANDS if f"\n  {name} " not in shown]
    assert "Start here:\n  init " in shown and {"hook", "mcp", "prompt", "apply", "sync"} <= set(hidden)
    assert all(f" {name} " in repo.run(name, "--help").stdout for name in hidden)
