import hashlib
import json

import pytest

from tests.support.transcripts import CAPTURES, NOON, append, queued, texts
from updater.app.learn.scan import scan

TYPED = json.loads((CAPTURES / "expected.json").read_text())["gemini/interactive.jsonl"]
HEADER = {"sessionId": "s1", "projectHash": "0f", "kind": "main"}


@pytest.fixture
def chats(repo, home):
    append(home / ".gemini/tmp/shop/.project_root", str(repo.root).encode())
    return home / ".gemini/tmp/shop/chats"


def user(id, text, **fields):
    return {"id": id, "timestamp": NOON, "type": "user", "content": [{"text": text}], **fields}


def shell(command, output):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": command, "name": "run_shell_command", "args": {"command": command}, "status": "success"} | {
        "result": result
    }


def test_reading_line_by_line_survives_retries_and_compression(ctx, chats):
    for line in (CAPTURES / "gemini/interactive.jsonl").read_bytes().splitlines(keepends=True):
        append(chats / "session.jsonl", line)
        scan(ctx)
    assert [(e.text, e.provider) for e in queued(ctx)] == [(text, "gemini-2.5-flash") for text in TYPED]


def test_an_expansion_that_is_added_again_without_its_command_does_not_teach(ctx, chats):
    command = user("a", "Always review twice.", displayContent=[{"text": "/review"}])
    append(chats / "s.jsonl", HEADER, command, user("b", "Always review twice."), user("c", "Use tabs."))
    assert texts(ctx) == ["Use tabs."]


def test_a_legacy_file_and_its_twin_count_once(ctx, repo, home):
    chats = home / ".gemini/tmp" / hashlib.sha256(bytes(repo.root)).hexdigest() / "chats"
    turn = user("a", "", content="Use tabs.")
    legacy = append(chats / "s.json", json.dumps(HEADER | {"messages": [turn]}, indent=2).encode())
    assert texts(ctx) == texts(ctx, legacy) == ["Use tabs."]
    append(chats / "s.jsonl", HEADER, {"$set": {"messages": [turn, user("b", "Use pnpm.")]}})
    assert texts(ctx) == ["Use tabs.", "Use pnpm."]


def test_the_list_of_projects_places_a_session_under_a_moved_home(ctx, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path))
    append(tmp_path / ".gemini/projects.json", {"projects": {str(repo.root): "shop-1", "/elsewhere": "shop"}})
    append(tmp_path / ".gemini/tmp/shop-1/chats/s.jsonl", HEADER, user("a", "Use tabs."))
    append(tmp_path / ".gemini/tmp/shop/chats/s.jsonl", HEADER, user("b", "Use spaces."))
    assert texts(ctx) == ["Use tabs."]


def test_a_message_that_is_logged_again_does_not_repeat_its_commands(ctx, chats):
    failed, worked = shell("npm test", "Output: npm: not found\nExit Code: 127"), shell("pnpm test", "Output: ok")
    reply = {"id": "m", "timestamp": NOON, "type": "gemini", "content": ""}
    append(chats / "s.jsonl", HEADER, reply | {"toolCalls": [failed]}, reply | {"toolCalls": [failed, worked]})
    assert [(e.text, e.before) for e in queued(ctx)] == [("Failed: npm test\nWorked: pnpm test", "npm: not found")]


def test_a_broken_legacy_file_is_reported(ctx, chats):
    append(chats / "s.json", b'{"sessionId": ')
    assert "s.json: broken file" in scan(ctx).warnings[0]
