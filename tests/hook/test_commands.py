"""`/learn`, `/autolearn`, and learning inside the session."""

import json
import subprocess
import sys

import pytest

from tests.support.hooks import Chat, fire, settle
from tests.support.mock_model import answer, lesson
from updater.agents.pi.hooks import starts_subagents
from updater.app.learn import worker
from updater.store.home import checksum
from updater.workspace import cadence, notices

RULE = "Always use pnpm, never npm."


@pytest.fixture
def config(ctx, home):
    return home / ".learnmd" / ctx.checkout.alias / "config.json"


def test_autolearn_switches_and_reports(chat, config):
    assert "on; the next run comes after 10 more turns" in chat.prompt("/autolearn")["reason"]
    reply = chat.prompt(" /autolearn  Disable\n")
    assert reply["decision"] == "block" and "is off" in reply["reason"]
    assert json.loads(config.read_text()) == {"version": 1, "autoLearningEnabled": False}
    assert "use status, on or off" in chat.prompt("/autolearn sideways")["reason"]
    assert "is on" in chat.prompt("/autolearn enable")["reason"]


@pytest.mark.parametrize("text", ["", "{", '{"version": 2, "autoLearningEnabled": true}', '{"version": 1}'])
@pytest.mark.parametrize("last", ["on", "off"])
def test_an_invalid_file_keeps_the_last_setting_with_one_warning(repo, ctx, config, text, last):
    repo.run("autolearn", last)
    config.write_text(text)
    assert repo.json("autolearn")["enabled"] == (last == "on")
    assert f"stays {last}" in notices.take(ctx.checkout.alias)[0]
    assert f"stays {last}" in repo.run("status").stdout
    assert notices.take(ctx.checkout.alias) == []
    config.unlink()
    assert repo.json("autolearn")["enabled"]


def test_the_setting_survives_a_new_origin_and_a_bom(repo, config):
    config.parent.mkdir()
    config.write_bytes(b'\xef\xbb\xbf{\r\n"version": 1,\r\n"autoLearningEnabled": false}\r\n')
    repo.git("remote", "add", "origin", "https://example.com/acme/shop.git")
    assert not repo.json("autolearn")["enabled"]


def test_learn_runs_while_off_and_shows_the_result(chat, repo):
    repo.run("autolearn", "off")
    assert chat.prompt("/learn")["reason"] == "No high-signal memory updates."
    repo.say(RULE)
    assert chat.prompt("/learn")["reason"] == f"Added to AGENTS.md:\n- {RULE}"


def test_learn_reports_a_failure_as_one(chat, repo, monkeypatch):
    monkeypatch.setenv("LEARNMD_BACKEND", "anthropic")
    repo.say(RULE)
    assert "key" in chat.prompt("/learn")["reason"]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Never run `rm $(ls)` in scripts.", "preference"),
        ("Use tabs.", "preference"),
        ("Commit-Nachrichten immer auf Englisch.", "preference"),
        ("The API lives in services/api.", "fact"),
        ("Staging runs on port 8443.", "fact"),
    ],
)
def test_learn_saves_the_text_as_typed(chat, repo, text, kind):
    assert text in chat.prompt(f"/learn {text}")["reason"]
    assert repo.cards("live")[text]["kind"] == kind


def test_a_result_that_comes_late_becomes_a_notice(repo, ctx):
    code = "from updater.agents import launch; launch.ask_worker('.', 'learn', 'claude', 0.02, 's\\nUse tabs.')"
    subprocess.run([sys.executable, "-c", code], cwd=repo.root, check=True)
    settle()
    assert notices.take(ctx.checkout.alias) == ["Added to AGENTS.md: “Use tabs.”"]


def test_other_commands_are_left_alone(chat, repo):
    assert chat.prompt("/learning Use tabs.") == chat.prompt("$learn Use tabs.") == {}
    repo.write(".claude/commands/learn.md", "Teach me about $ARGUMENTS.")
    assert chat.prompt("/learn monads") == {}
    assert repo.cards() == {}


def test_prompt_and_apply_keep_grounding(repo):
    repo.say("Deploys happen on Tuesdays around here.")
    batch = repo.json("prompt")
    assert "Tuesdays" in batch["data"] and repo.json("prompt") is None
    assert "Nothing was stored" in repo.run("apply", batch["batch"], input="Sure!", status=1).stderr
    lessons = lesson("Deploys happen on Tuesdays", "Deploy on Tuesdays."), lesson("never said", "Use Java.")
    assert "Refused" in repo.run("apply", batch["batch"], input=json.dumps(answer(*lessons))).stderr
    assert repo.bullets() == ["Deploy on Tuesdays."]
    repo.run("apply", batch["batch"], input=json.dumps(answer()), status=1)


def test_an_automatic_follow_up_is_only_for_that_agents_turns(repo, ctx, monkeypatch):
    monkeypatch.setenv("LEARNMD_BACKEND", "agent")
    repo.say("Deploys happen on Tuesdays around here.")
    assert repo.json("prompt", "--auto", "codex") is None
    cadence.count_turns(ctx, 10)
    assert "Trigger: auto (cadence)." in worker.offer_if_due(ctx, "claude")
    assert cadence.of(ctx).turns == 10
    cadence.release(ctx)
    assert worker.offer_if_due(ctx, "codex") == ""


def test_without_a_subagent_tool_only_learn_works(repo, ctx, monkeypatch):
    monkeypatch.setenv("LEARNMD_BACKEND", "agent")
    repo.say("Deploys happen on Tuesdays around here.")
    cadence.count_turns(ctx, 10)

    def send(kind, **fields):
        return fire("pi", {"kind": kind, "session": "s", "cwd": str(repo.root)} | fields)

    warnings = send("start", tools=[{"name": "bash"}]), send("start", tools=[])
    assert ["no subagent tool" in reply.get("notice", "") for reply in warnings] == [True, False]
    assert "follow_up" not in send("stop")
    reply = send("prompt", command="learn")
    assert "Trigger: /learn." in reply["follow_up"] and "no subagent tool" in reply["notice"]
    assert "follow_up" not in send("stop")
    assert cadence.of(ctx).total == 11


@pytest.mark.parametrize(
    ("name", "description", "opens"),
    [
        ("Task", "", True),
        ("agent-start", "", True),
        ("x", "Spawn a child agent.", True),
        ("x", "Reads files. Launches several sub-agents in parallel", True),
        ("x", "Delegate a well-defined task to a specialised subagent", True),
        ("subagent-list", "Lists each subagent.", False),
        ("x", "Spawn a child process for the agent.", False),
        ("x", "Start a server. A subagent may use it.", False),
        ("x", "This doesn't spawn subagents.", False),
    ],
)
def test_what_counts_as_a_subagent_tool(name, description, opens):
    assert starts_subagents({"name": name, "description": description}) == opens


def test_an_excluded_folder_says_so_and_learns_nothing(chat, repo):
    repo.say(RULE)
    repo.run("config", "set", "exclude", repo.root)
    assert all("is excluded" in chat.prompt(text)["reason"] for text in ("/learn", f"/learn {RULE}"))
    result = repo.run("learn", status=1)
    assert "is excluded" in result.stderr and not result.stdout
    assert repo.cards() == {} and not repo.agents_md.exists()


def test_learn_points_to_the_cards_that_wait(chat, repo):
    repo.say(RULE, ago=200 * 86400)
    assert chat.prompt("/learn")["reason"].count("`learnmd review`") == 1
    assert chat.prompt("/learn")["reason"].endswith(".\n`learnmd review` has 1 rule for you to decide on.")
    result = repo.run("learn")
    assert result.stdout == "No high-signal memory updates.\n" and "`learnmd review`" in result.stderr


def test_a_subcommand_or_an_option_is_no_rule(chat, repo):
    for text in "status", "Off", "--help", "-h", "--all --backend local":
        assert "`/learn RULE`" in chat.prompt(f"/learn {text}")["reason"]
    assert repo.cards() == {}
    rules = "--force is never used on main.", "总是使用制表符缩进"
    for text in rules:
        chat.prompt(f"/learn {text}")
    assert len(repo.cards("live")) == len(rules)


def test_numbers_belong_to_a_session_and_a_rule_is_no_follow_up(chat, repo):
    repo.write(".agents/cards/odd.md", "<learnmd>\nTrigger: /learn.\nOdd widgets.\n</learnmd>\n")
    assert "1. “<learnmd> Trigger" in chat.prompt("/learn list")["reason"]
    assert "no numbered list" in Chat(repo).prompt("/learn forget 1")["reason"]
    for text in "why 1", "forget 1", "undo":
        reply = chat.prompt(f"/learn {text}")
        assert reply["decision"] == "block" and "Odd widgets" in reply["reason"]


def test_a_list_that_came_too_late_cannot_be_answered(chat, repo):
    text = f"{checksum(chat.id)}\nthe codebase"
    code = f"from updater.agents import launch; launch.ask_worker('.', 'learn', 'claude', 0.02, {text!r})"
    subprocess.run([sys.executable, "-c", code], cwd=repo.root, check=True)
    settle()
    assert "no numbered list" in chat.prompt("/learn yes 1")["reason"]


def test_the_commands_in_cursor(repo):
    repo.run("cards", "add", RULE)
    event = {"hook_event_name": "beforeSubmitPrompt", "conversation_id": "c", "workspace_roots": [str(repo.root)]}
    reply = fire("cursor", event | {"prompt": "/learn forget pnpm"})
    assert reply["continue"] is False and RULE in reply["user_message"] and repo.bullets() == []
