"""A damaged store is set aside and restored, and nothing that the user took back returns with the backup."""

import asyncio
import os
import sqlite3
import time
from contextlib import closing

import pytest
from mcp.server.mcpserver.exceptions import ToolError

from tests.support import processes
from tests.support.console import Client, serving
from tests.support.files import PUSH, TABS, VERIFY, delete, teach, topics
from tests.support.hooks import Chat, context_of, settle
from tests.support.repo import Repo
from updater.agents.launch import ask_worker
from updater.mcp.server import build
from updater.store.database import DamageError, Store

FRENCH = "Reply in French."


def damage(state, how="header", table="cards"):
    path = state / "learnmd.db"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        page = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table]).fetchone()[0]
    with path.open("r+b") as file:
        if how in ("truncated", "empty"):
            file.truncate(10_000 if how == "truncated" else 0)
        else:
            file.seek({"header": 0, "format": 44, "page": (page - 1) * 4096}[how])
            file.write(b"\x7f" * (4 if how == "format" else 100))


def age(path, days):
    os.utime(path, (then := time.time() - days * 86400, then))


@pytest.mark.parametrize("how", ["header", "format", "truncated", "empty", "page"])
def test_a_command_restores_the_store_and_says_so_once(repo, state, how):
    teach(repo, TABS, PUSH)
    cards, written = repo.cards(), repo.agents_md.read_bytes()
    damage(state, how)
    damaged = (state / "learnmd.db").read_bytes()
    said = repo.run("cards", "list", status=how == "page").stderr
    assert "restored from the backup" in said and said.count("\n") == 1
    assert [path.read_bytes() for path in state.glob("damaged/*/learnmd.db")] == [damaged]
    assert "damaged" not in repo.run("learn").stderr
    assert (repo.cards(), repo.agents_md.read_bytes()) == (cards, written)
    assert Store.open().value("PRAGMA journal_mode") == "wal"


def test_a_first_store_is_not_taken_for_a_lost_one(repo, home):
    Repo(home).write(".claude/settings.json", "{}")
    repo.run("init", "--agent", "claude", "--yes")
    for path in (home / ".learnmd").glob("learnmd.db*"):
        path.unlink()
    assert (home / ".learnmd/backups").is_dir() and "damaged" not in repo.run("status").stderr


def test_backups_are_daily_and_two_are_kept(repo, state):
    def backed_up():
        counts = []
        for path in sorted((state / "store-backups").iterdir()):
            with closing(sqlite3.connect(path)) as db:
                counts.append(db.execute("SELECT count(*) FROM cards").fetchone()[0])
        return counts

    repo.run("learn", "--dry-run")
    Chat(repo).turn()
    assert not (state / "store-backups").exists()
    teach(repo, TABS)
    teach(repo, PUSH)
    assert backed_up() == [1]
    age(state / "store-backups/newest.db", 2)
    repo.run("learn")
    age(state / "store-backups/newest.db", -400)  # the clock was set back
    teach(repo, VERIFY)
    assert backed_up() == [3, 2]


def test_damage_that_no_query_meets_is_found_instead_of_being_backed_up(repo, state):
    teach(repo, TABS)
    age(state / "store-backups/newest.db", 2)
    good = (state / "store-backups/newest.db").read_bytes()
    damage(state, "page", "rating_requests")
    assert "restored from the backup" in repo.run("learn", status=1).stderr
    assert [path.read_bytes() for path in (state / "store-backups").iterdir()] == [good]


@pytest.mark.parametrize("junk", [b"", b"junk" * 5000], ids=["empty", "junk"])
def test_a_bad_backup_is_passed_over(repo, state, junk):
    repo.run("cards", "add", "--private", FRENCH)
    repo.run("learn")
    age(state / "store-backups/newest.db", 2)
    repo.run("learn")
    (state / "store-backups/newest.db").write_bytes(junk)
    damage(state)
    assert list(repo.cards("live")) == [FRENCH]


def test_without_a_backup_the_file_is_adopted_and_a_deleted_bullet_stays_out(repo, state):
    teach(repo, TABS, PUSH)
    delete(repo, PUSH)
    (state / "store-backups/newest.db").unlink()
    damage(state)
    assert "started afresh" in repo.run("learn").stderr
    assert repo.bullets() == list(repo.cards("live")) == [TABS]


def test_what_was_taken_back_since_the_backup_stays_out(repo, state):
    repo.run("cards", "add", "--private", FRENCH)
    teach(repo, TABS, PUSH)
    later = "Never commit generated files."
    teach(repo, VERIFY, later)
    delete(repo, PUSH)
    delete(repo, later)
    repo.run("cards", "reject", "French")
    written = repo.agents_md.read_bytes()
    damage(state)
    repo.run("learn")
    assert repo.agents_md.read_bytes() == written
    assert (set(repo.cards("live")), set(repo.cards("rejected"))) == ({TABS, VERIFY}, {PUSH, FRENCH})
    assert topics(repo) == {later: "candidate"}
    teach(repo, later, ago=0)
    assert later in repo.bullets()


def test_our_own_later_writes_are_not_taken_for_hand_edits(repo, state):
    teach(repo, TABS, PUSH)
    repo.run("cards", "edit", "tabs", "Indent Makefiles with one hard character.")
    written = repo.agents_md.read_bytes()
    damage(state)
    assert "nothing to undo" in repo.run("undo", status=1).stderr
    repo.run("learn")
    assert (repo.agents_md.read_bytes(), repo.cards("rejected")) == (written, {})
    assert topics(repo) == {TABS: "rolled back"}
    delete(repo, PUSH)
    repo.run("sync")
    assert list(repo.cards("rejected")) == [PUSH]


@pytest.mark.parametrize("backup", [True, False])
def test_the_daily_cap_outlives_the_store(repo, state, model, monkeypatch, backup):
    monkeypatch.setenv("LEARNMD_CALLS_PER_DAY", "2")
    teach(repo, TABS)
    teach(repo, PUSH)
    if not backup:
        (state / "store-backups/newest.db").unlink()
    damage(state)
    assert "calls_per_day" in teach(repo, VERIFY).stderr
    assert len(model.requests) == 2


@pytest.mark.parametrize("how", ["header", "page"])
def test_a_hook_has_the_worker_restore_it(repo, state, how):
    repo.run("cards", "add", "--private", FRENCH)
    repo.run("learn")
    damage(state, how)
    unattended = Chat(repo, CLAUDE_CODE_SESSION_ATTENDED="0")
    assert FRENCH in context_of(unattended.start())
    repo.write("AGENTS.md", "# Shop\n")
    unattended.prompt("Rename it.")
    settle()
    reply = Chat(repo).start()
    assert FRENCH in context_of(reply) and "restored from the backup" in reply["systemMessage"]


def test_a_worker_that_meets_the_damage_restores_it(repo, state):
    teach(repo, TABS)
    damage(state, "page", "baselines")
    repo.write(".agents/cards/new.md", "A reason to sync.")
    ask_worker(str(repo.root), "sync", "claude", 60)
    assert "restored from the backup" in Chat(repo).start()["systemMessage"]


def test_an_mcp_tool_restores_it(repo, state):
    teach(repo, TABS)
    damage(state)
    server = build(str(repo.root))
    with pytest.raises(ToolError, match="restored from the backup"):
        asyncio.run(server.call_tool("search_context", {}))
    assert TABS in str(asyncio.run(server.call_tool("search_context", {})))


def test_a_console_page_restores_it(repo, state):
    teach(repo, TABS)
    with serving(repo) as console, Client(console) as client:
        damage(state)
        assert "restored from the backup" in client.get("cards").text
        assert TABS in client.get("cards").text


def test_processes_that_meet_the_damage_together_restore_it_once(repo, state):
    teach(repo, TABS)
    damage(state)
    said = [processes.finish(each) for each in [processes.start(repo, "cards", "list") for _ in range(6)]]
    assert all(TABS in each for each in said) and sum("restored" in each for each in said) == 1
    assert len(list(state.glob("damaged/*"))) == 1


def test_a_process_that_holds_the_old_store_cannot_harm_the_new(repo, state):
    teach(repo, TABS)
    damage(state, "page")
    old = Store.open()
    old.run("INSERT INTO handled VALUES ('in the log', 0)")
    processes.run(repo, "cards", "list", status=1)
    assert b"in the log" in next(state.glob("damaged/*/learnmd.db-wal")).read_bytes()
    new = Store.open()
    new.run("INSERT INTO handled VALUES ('in the new log', 0)")
    with pytest.raises(DamageError), old.transaction():
        pass
    old.close()
    assert Store.open().column("SELECT event FROM handled") == ["in the new log"]


def test_a_restore_that_was_cut_short_is_done_again(repo, state):
    teach(repo, TABS)
    (state / "restoring").touch()
    (state / "draft.db").write_bytes(b"half")
    assert "restored" in repo.run("status").stderr
    assert list(repo.cards()) == [TABS] and not (state / "restoring").exists()


@pytest.mark.parametrize("what", [["quokka"], ["--workspace", "--yes"]])
def test_forget_reaches_backups_and_stores_set_aside(repo, state, what):
    teach(repo, "Always spell quokka in lower case.", TABS)
    age(state / "store-backups/newest.db", 2)
    repo.run("learn")
    damage(state)
    repo.run("status")
    assert len(processes.files_holding(state, "quokka")) >= 4
    repo.run("forget", *what)
    assert processes.files_holding(state, "quokka") == []
    damage(state)
    assert "restored from the backup" in repo.run("status").stderr
