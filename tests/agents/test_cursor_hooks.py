"""Cursor cannot be run against a mock, so these use payloads in its documented shape."""

import json

import pytest

from tests.support.cursor import transcript, user
from tests.support.hooks import fire, settle
from tests.support.repo import Repo
from tests.support.transcripts import append, texts
from updater.store.log import last_error
from updater.workspace import cadence

RULE = "Always use pnpm, never npm."


@pytest.fixture(autouse=True)
def no_errors():
    yield
    settle()
    assert last_error() is None


def send(repo, event, agent="cursor", **fields):
    payload = {"hook_event_name": event, "cursor_version": "3.20.17", "workspace_roots": [str(repo.root)]}
    payload |= {"conversation_id": "chat", "session_id": "chat", "generation_id": "g1", "transcript_path": None}
    return fire(agent, b"\xef\xbb\xbf" + json.dumps(payload | fields).encode())


def test_what_one_chat_was_told_reaches_the_next_once_and_again_after_compaction(repo, home):
    send(repo, "beforeSubmitPrompt", prompt=RULE)
    append(transcript(home, repo.root), user(RULE, "no time"))
    send(repo, "stop", status="completed", loop_count=0)
    settle()

    assert RULE in send(repo, "sessionStart", conversation_id="next")["additional_context"]
    assert send(repo, "sessionStart", "claude", conversation_id="next") == {}
    assert send(repo, "preCompact", conversation_id="next") == {}
    reply = send(repo, "beforeSubmitPrompt", conversation_id="next", prompt="Rename the cart module.")
    assert reply["continue"] and RULE in reply["additional_context"]


def test_only_completed_turns_of_the_user_count_and_each_once(repo, ctx):
    for agent in "claude", "cursor":
        send(repo, "stop", agent, status="completed", loop_count=0)
    send(repo, "stop", generation_id="g2", status="aborted", loop_count=0)
    send(repo, "stop", generation_id="g3", status="completed", loop_count=1)
    send(repo, "stop", generation_id="g4", status="completed", workspace_roots=[])
    assert cadence.of(ctx).total == 1


def test_a_command_is_answered_without_a_model_turn(repo):
    reply = send(repo, "beforeSubmitPrompt", prompt="/autolearn off")
    assert reply["continue"] is False and "off" in reply["user_message"]
    assert repo.json("autolearn")["enabled"] is False


def test_the_hooks_root_places_a_chat_whose_project_name_says_too_little(home):
    repo, _ = Repo.create(home / "商店"), Repo.create(home / "客户")
    append(transcript(home, repo.root), user("Use tabs."))
    append(transcript(home, repo.root, "other"), user("Use spaces."))
    assert texts(repo.context()) == []
    send(repo, "stop", status="completed", loop_count=0)
    assert texts(repo.context()) == ["Use tabs."]


def test_init_keeps_the_users_hooks_and_uninstall_restores_them(repo, home):
    original = b'{"hooks": {"stop": [{"command": "./notify.sh"}]}}'
    path = append(home / ".cursor/hooks.json", original)

    repo.run("init", "--agent", "cursor", "--yes")

    settings = json.loads(path.read_text())
    theirs, ours = settings["hooks"]["stop"]
    assert (settings["version"], theirs, "learnmd-cursor" in ours["command"]) == (1, {"command": "./notify.sh"}, True)
    assert "learnmd" in json.loads((home / ".cursor/mcp.json").read_text())["mcpServers"]
    repo.run("uninstall", "--yes")
    assert [(file, file.read_bytes()) for file in path.parent.rglob("*") if file.is_file()] == [(path, original)]
