"""A store written by each release, from the example transcripts, must open whole in every later one."""

import hashlib
import json
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

import updater
from tests.support.hooks import Chat
from tests.support.repo import Repo
from updater.agents.wiring.commands import hook_command
from updater.app.curate.revert import revert
from updater.cards import reasons
from updater.cards.reasons import Reason
from updater.store import schema_1
from updater.store.home import FILE_NAME

STORES = Path(__file__).parent.parent / "fixtures/stores"
VERSIONS = sorted(path.name for path in STORES.iterdir())


@pytest.mark.parametrize("version", VERSIONS)
def test_a_released_store_opens_whole(home, version):
    release = STORES / version
    (home / ".learnmd").mkdir()
    shutil.copy(release / FILE_NAME, home / ".learnmd")
    repo = Repo.create(home / "shop", origin="https://example.com/acme/shop.git")
    shutil.copy(release / "AGENTS.example.md", repo.agents_md)
    repo.run("sync")

    now = {card["id"]: card for card in repo.json("cards", "list")}
    then = json.loads((release / "cards.json").read_text())
    assert [{name: now[card["id"]][name] for name in card} for card in then] == then
    assert "was “Money is stored as integer cents.”" in repo.run("why", "never floats").stdout
    assert "ledger service" in repo.run("query", "refunds and the ledger").stdout
    assert [excerpt["text"] for excerpt in repo.json("excerpts")] == ["Always use tabs."]
    repo.run("learn")
    assert "Always use tabs." in repo.bullets() and "Use named exports." not in repo.bullets()


def test_a_card_that_schema_1_kept_to_its_workspace_stays_so(home):
    (home / ".learnmd").mkdir()
    with closing(sqlite3.connect(shutil.copy(STORES / "1" / FILE_NAME, home / ".learnmd"))) as db, db:
        card, workspace = db.execute("SELECT id, workspace FROM cards").fetchone()
        db.execute("INSERT INTO marks VALUES (?, ?, 1)", (workspace, f"not global: {card}"))
    with closing(Repo.create(home / "shop").context().store) as store:
        assert store.column("SELECT id FROM cards WHERE kept_here") == [card]


def test_a_write_of_schema_1_is_undone_byte_for_byte(home):
    (home / ".learnmd").mkdir()
    repo = Repo.create(home / "shop", origin="https://example.com/acme/shop.git")
    written = Path(shutil.copy(STORES / "1/AGENTS.example.md", repo.agents_md)).read_bytes()
    with closing(sqlite3.connect(shutil.copy(STORES / "1" / FILE_NAME, home / ".learnmd"))) as db, db:
        db.execute("UPDATE runs SET checkout = ?, undone = id > 1", (str(repo.root),))
        # As if nobody had edited the file since that run.
        digest = hashlib.sha256(written).hexdigest()
        db.execute("UPDATE runs SET patch = json_set(patch, '$.written', ?) WHERE id = 1", (digest,))
    repo.run("undo")
    assert repo.agents_md.read_bytes().splitlines() == [*written.splitlines()[:8], b"- Always squash commits."]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_released_dump_is_restored_whole(home, version):
    repo = Repo.create(home / "shop", origin="https://example.com/acme/shop.git")
    repo.run("import", STORES / version / "learnmd-store.json", "--restore")
    now = {card["id"]: card for card in repo.json("cards", "list")}
    then = json.loads((STORES / version / "cards.json").read_text())
    kept = ("text", "status", "reason", "evidence")
    assert [[now[card["id"]][name] for name in kept] for card in then] == [
        [card[name] for name in kept] for card in then
    ]


def test_a_bullet_that_schema_1_held_for_review_is_withheld(home):
    repo = Repo.create(home / "shop", origin="https://example.com/acme/shop.git")
    (home / ".learnmd").mkdir()
    with closing(sqlite3.connect(shutil.copy(STORES / "1" / FILE_NAME, home / ".learnmd"))) as old, old:
        held = "SELECT card, p.text FROM placements p JOIN cards ON id = card WHERE origin = 'learned'"
        card, text = old.execute(f"{held} AND place = 'preference'").fetchone()
        old.execute("UPDATE placements SET place = 'absent', text = '', held = 1 WHERE card = ?", [card])
        for table in "baselines", "placements":
            old.execute(f"UPDATE {table} SET checkout = ?", [str(repo.root)])
    repo.write("AGENTS.md", (STORES / "1/AGENTS.example.md").read_text().replace(f"- {text}\n", ""))
    assert text in repo.run("sync").stderr and repo.cards()[text]["reason_code"] == "taken_out"


def test_sentences_of_schema_1_become_codes_in_cards_and_their_history(home):
    (home / ".learnmd").mkdir()
    with closing(sqlite3.connect(shutil.copy(STORES / "1" / FILE_NAME, home / ".learnmd"))) as old, old:
        card = old.execute("SELECT id FROM cards WHERE status = 'live'").fetchone()[0]
        old.execute("UPDATE cards SET status = 'retired', reason = 'replaced by abc123' WHERE id = ?", [card])
        before, after = (
            {"status": "candidate", "reason": "from A.md"},
            {"status": "retired", "reason": "replaced by abc123"},
        )
        insert = "INSERT INTO events (card, at, actor, action, before, after) VALUES (?, 1, 'user', 'retired', ?, ?)"
        event = old.execute(insert, [card, json.dumps(before), json.dumps(after)]).lastrowid
    repo = Repo.create(home / "shop", origin="https://example.com/acme/shop.git")

    def reason():
        return next((each["reason_code"], each["reason"]) for each in repo.json("cards", "list") if each["id"] == card)

    assert reason() == ("replaced", "replaced by abc123")
    revert(repo.context(), card, event)
    assert reason() == ("noted", "from A.md")


def test_every_reason_of_schema_1_is_still_one():
    assert set(schema_1._CODES.values()) <= set(get_args(Reason)) == set(reasons._SENTENCES)


def test_the_hook_command_of_the_first_release_works_until_init_replaces_it(repo, home):
    code = 'import sys; sys.path.append(sys.argv[1].removesuffix("/updater/hook")); '
    code += "from updater.hook import learnmd_hook; learnmd_hook(sys.argv[2])"
    old = [sys.executable, "-I", "-S", "-c", code, str(Path(updater.__file__).parent / "hook"), "claude"]
    group = {"hooks": [{"type": "command", "command": shlex.join(old), "timeout": 15}]}
    settings = repo.write(home / ".claude/settings.json", json.dumps({"hooks": {"SessionStart": [group]}}))
    repo.run("cards", "add", "--private", "Answer in German.")
    payload = json.dumps(Chat(repo).payload("SessionStart"))
    assert "German" in subprocess.run(old, input=payload, capture_output=True, text=True).stdout

    repo.run("init", "--agent", "claude", "--yes")
    (group,) = json.loads(settings.read_text())["hooks"]["SessionStart"]
    assert [hook["command"] for hook in group["hooks"]] == [hook_command("claude")]
