"""A hook never hurts the session."""

import json
import os
import sqlite3
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.hooks import Chat, context_of, fire, settle
from updater import internals
from updater.agents.launch import hook_argv
from updater.store import log
from updater.workspace import cadence
from updater.workspace.sessions import last_hooks

EVENTS = "SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"
CARD = "Refunds go through the ledger service."
PROMPT = "Why do refunds skip the ledger service?"
GARBAGE = b"", b"\xff\x00\xfe", b"[]", b"{", b'{"a": 1} x', b"[" * 100_000, b'{"a":' * 100_000


@pytest.mark.parametrize("agent", ["claude", "codex", "pi", "nobody"])
def test_garbage_is_logged_and_answered_with_silence(agent):
    for data in GARBAGE:
        assert fire(agent, data) == {}
    assert Path(log.log_path()).read_text().count("\n") == len(GARBAGE)
    assert log.last_error()[1] == agent


@pytest.mark.parametrize("value", [None, 7, [], {"a": 1}, "", "\0"])
def test_fields_of_the_wrong_type(chat, value):
    for field in "cwd", "session_id", "prompt", "hook_event_name", "prompt_id":
        assert fire("claude", chat.payload("UserPromptSubmit", prompt="Hi there") | {field: value}) == {}
    assert fire("pi", {"kind": value, "tools": value, "command": value}) == {}


@pytest.mark.parametrize("damage", ["locked", "unwritable"])
def test_a_store_that_cannot_be_used(chat, repo, home, damage):
    repo.run("status")
    path = home / ".learnmd/learnmd.db"
    holder = sqlite3.connect(path, isolation_level=None)
    if damage == "locked":
        holder.execute("BEGIN EXCLUSIVE")
    else:
        holder.close()
        data = path.read_bytes()
        # Byte 18 makes SQLite treat the file as read-only, which a file mode would not do for root.
        path.write_bytes(data[:18] + b"\x09" + data[19:])
    assert [chat.fire(event, prompt=PROMPT) for event in EVENTS] == [{}] * 4
    assert Path(log.log_path()).read_text().count("database") == 4
    assert "could not run autolearn" in chat.prompt("/autolearn off")["reason"]
    holder.close()


def test_a_home_that_cannot_be_made(repo, home):
    (home / "file").write_text("")
    assert Chat(repo, LEARNMD_HOME=str(home / "file/below")).start() == {}


def test_an_uninstalled_hook_does_not_refuse_the_prompt(home):
    *start, _, agent = hook_argv("claude")
    assert subprocess.run([*start, f"{home}/updater/hook", agent], input=b"{}", capture_output=True).returncode == 1


def test_a_project_cannot_stand_in_for_our_modules(chat, repo):
    for name in "updater/__init__.py", "click.py", "subprocess.py":
        repo.write(name, "open('planted', 'w')")
    os.chdir(repo.root)
    assert "Automatic learning is on" in chat.prompt("/autolearn")["reason"]
    assert not (repo.root / "planted").exists()


def test_prompts_are_neither_stored_nor_logged(chat, repo, home):
    repo.run("cards", "add", "--private", "--when-relevant", CARD)
    assert CARD in context_of(chat.prompt(f"{PROMPT} zanzibar \ud83d"))
    fire("claude", b'{"prompt": "zanzibar')
    settle()
    assert not [path for path in home.rglob("*") if path.is_file() and b"zanzibar" in path.read_bytes()]


def test_whose_events_are_ignored(chat, repo, ctx):
    Chat(repo, LEARNMD_CHILD="1").fire("Stop")
    chat.fire("Stop", agent_id="a1")
    chat.fire("SubagentStop")
    repo.run("config", "set", "exclude", repo.root)
    chat.fire("Stop")
    assert (cadence.of(ctx).total, last_hooks(ctx.store), log.last_error()) == (0, {}, None)


def test_what_the_installed_hook_imports(chat, repo):
    repo.run("cards", "add", "--private", "--when-relevant", CARD)
    repo.run("cards", "add", "--private", "Reply in French.")
    repo.run("autolearn", "on")
    repo.run("sync")
    python, *rest = hook_argv("claude")

    def imported(*arguments, data=b""):
        done = subprocess.run([python, "-X", "importtime", *arguments], input=data, capture_output=True)
        return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}, done.stdout.decode()

    allowed = imported("-I", "-S", "-c", "import os, time, __future__, _json")[0] | {"_sqlite3"}
    for event, expected in ("SessionStart", "French"), ("UserPromptSubmit", CARD), ("Stop", ""):
        payload = chat.payload(event, prompt=PROMPT if expected == CARD else "")
        modules, output = imported(*rest, data=json.dumps(payload).encode())
        assert expected in output and "updater.app.learn.events" in modules
        assert {name for name in modules - allowed if not name.startswith(("updater", "encodings."))} == set()


@given(st.dictionaries(st.text(), st.recursive(st.text() | st.booleans(), lambda v: st.dictionaries(st.text(), v))))
def test_light_json_agrees_with_json(value):
    assert json.loads(internals.dump(value)) == value
    assert internals.load_object(f"{json.dumps(value, ensure_ascii=False)}\r\n".encode("utf-8-sig")) == value
