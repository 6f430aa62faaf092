"""A hook never hurts the session."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.hooks import Chat, context_of, fire, settle
from updater import internals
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


def test_a_store_that_cannot_be_written(chat, repo, home):
    repo.run("cards", "add", "--private", "Reply in French.")
    path = home / ".learnmd/learnmd.db"
    data = path.read_bytes()
    # Byte 18 makes SQLite treat the file as read-only, which a file mode would not do for root.
    path.write_bytes(data[:18] + b"\x09" + data[19:])
    repo.write("AGENTS.md", "# Shop\n")
    assert ["French" in context_of(chat.fire(event, prompt=PROMPT)) for event in EVENTS[:3]] == [True, False, False]
    assert Path(log.log_path()).read_text().count("readonly") == 1
    assert "readonly" in chat.prompt("/autolearn off")["reason"]


def test_a_home_that_cannot_be_made(repo, home):
    (home / "file").write_text("")
    assert Chat(repo, LEARNMD_HOME=str(home / "file/below")).start() == {}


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


@given(
    st.dictionaries(
        st.text(),
        st.recursive(
            st.text() | st.booleans() | st.none() | st.floats(0, 1e30),
            lambda v: st.dictionaries(st.text(), v) | st.lists(v),
        ),
    )
)
def test_the_hooks_json_agrees_with_json(value):
    assert json.loads(internals.dump(value)) == value
    assert internals.load_object(f"{json.dumps(value, ensure_ascii=False)}\r\n".encode("utf-8-sig")) == value
