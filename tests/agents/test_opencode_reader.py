import json
import sqlite3

import pytest

from tests.support.transcripts import CAPTURES, append, queued, texts
from updater.agents.opencode import database
from updater.app.learn.scan import scan

TYPED = [
    "Read the readme. Always use pnpm, never npm.",
    'No, use "tabs" in this repo.',
    "Explain this file",
    "Delegate a file listing.",
    "Forked: prefer pytest.",
]
LATER = 1798900000000


@pytest.fixture
def load(repo, home, monkeypatch):
    """Fills the database from a capture and leaves it open, as OpenCode does."""
    monkeypatch.setenv("LEARNMD_UNATTENDED", "on")  # `opencode run` made them
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    connection = sqlite3.connect(path, isolation_level=None)
    connection.execute("PRAGMA journal_mode = WAL")

    def load(line):
        connection.executescript(
            (CAPTURES / f"opencode/{line}.sql").read_text().replace("/home/dev/shop", str(repo.root))
        )
        return connection

    yield load
    connection.close()


def add(connection, seq, kind, **data):
    connection.execute(
        "INSERT OR REPLACE INTO session_message SELECT ?, min(id), ?, ?, ?, ?, ? FROM session_v2",
        (f"m{seq}", kind, seq, LATER + seq, LATER + len(str(data)), json.dumps(data)),
    )


def test_1x_is_read_without_its_commands(ctx, repo, load):
    load("v1")
    repo.write(".opencode/commands/pass.md", "---\r\ndescription: x\r\n---\r\nRun the learning pass. Args: $ARGUMENTS")
    found = queued(ctx)
    assert [excerpt.text for excerpt in found] == [*TYPED, "Tests live in tests/unit."]
    assert {excerpt.provider for excerpt in found} == {"mock/m"}
    assert found[3].session == found[4].session != found[0].session  # the fork


def test_2x_is_read_without_its_commands(ctx, repo, load):
    connection = load("v2")
    repo.write("opencode.jsonc", '{"command": {"x": {"template": "Always review twice, then $1\\nBye"}}}')
    add(connection, 100, "user", text="Always review twice, then ship\nBye")
    add(connection, 101, "user", text="Create or update `AGENTS.md` for this repository.\n\nNever guess.")
    assert [(excerpt.text, excerpt.provider) for excerpt in queued(ctx)] == [(text, "mock/m") for text in TYPED]


@pytest.mark.parametrize("line", ["v1", "v2"])
def test_what_opencode_run_was_given_does_not_teach(ctx, load, monkeypatch, line):
    load(line)
    monkeypatch.delenv("LEARNMD_UNATTENDED")
    assert TYPED[1] not in texts(ctx)
    assert line == "v2" or TYPED[0] not in texts(ctx)  # 2.x keeps no trace of a prompt that was piped in


def test_a_person_teaches_in_a_session_that_a_script_began(ctx, load, monkeypatch):
    connection = load("v2")
    monkeypatch.delenv("LEARNMD_UNATTENDED")
    add(connection, 100, "user", text='"Never ask questions."')
    add(connection, 101, "assistant", time={"completed": 1})
    before = texts(ctx)
    add(connection, 102, "user", text="Use uv here.")
    assert texts(ctx) == [*before, "Use uv here."] and "Never ask questions." not in before


def test_the_arguments_of_a_command_are_read(ctx, repo, load):
    connection = load("v2")
    repo.write(".opencode/commands/fix.md", "Fix what the user describes: $ARGUMENTS\nNever skip the tests.\n")
    repo.write(".opencode/commands/ship.md", "Open a pull request for this branch.\n")
    add(connection, 100, "user", text="Fix what the user describes: money is in cents\nNever skip the tests.")
    add(connection, 101, "user", text="Open a pull request for this branch.\n\nAlways as a draft.")
    assert texts(ctx) == [*TYPED, "money is in cents", "Always as a draft."]


def test_a_reply_is_read_once_it_is_complete_and_names_the_provider(ctx, load):
    connection = load("v2")
    scan(ctx)
    assert scan(ctx).transcripts == 0
    local = {"providerID": "laptop", "id": "small"}
    add(connection, 100, "user", text="Use uv.")
    add(connection, 101, "assistant", model=local, time={}, content=[{"type": "text", "text": "Sh"}])
    assert scan(ctx).queued == 1
    add(
        connection, 101, "assistant", model=local, time={"completed": 1}, content=[{"type": "text", "text": "Shall I?"}]
    )
    add(connection, 102, "user", text="Never ask that.")

    *_, first, second = queued(ctx)
    assert (first.provider, second.text, second.before) == ("laptop/small", "Never ask that.", "Shall I?")


def test_only_session_tables_can_be_read_and_nothing_written(load):
    load("v2").execute("CREATE TABLE credential (secret)")
    for statement in "SELECT secret FROM credential", "DELETE FROM session_message":
        with pytest.raises(OSError, match=r"prohibited|readonly"), database.opened(*database.paths()) as connection:
            connection.execute(statement)


def test_a_broken_message_and_a_broken_database_are_reported(ctx, home, load):
    load("v2").execute("UPDATE session_message SET data = '{' WHERE data LIKE '%Explain this%'")
    append(home / ".local/share/opencode/opencode-beta.db", b"not a database" * 20)
    warnings = " ".join(scan(ctx).warnings)
    assert "broken message (1)" in warnings and "opencode-beta.db (file is not a database)" in warnings
    assert texts(ctx) == [text for text in TYPED if text != "Explain this file"]
