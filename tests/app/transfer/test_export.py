import shutil
from pathlib import Path

import pytest

from tests.support.recall import at_start
from tests.support.repo import Repo

CENTS = "Prices in `billing` are stored in cents."


@pytest.fixture
def exported(repo, monkeypatch):
    monkeypatch.setenv("LEARNMD_WRITE", "never")
    repo.run("cards", "add", CENTS, "--path", "billing/**", "--path", "pay/*.{go,sql}", "--branch", "ma*")
    (path,) = repo.json("export")["written"]
    return Path(path)


def new_machine(monkeypatch, home):
    monkeypatch.setenv("LEARNMD_HOME", str(home / "other-state"))


def live(repo):
    repo.run("sync")
    return [(card["text"], card["origin"]) for card in repo.json("cards", "list") if card["status"] == "live"]


def test_only_shared_cards_outside_agents_md_are_exported(repo):
    repo.run("cards", "add", "Deliveries leave at noon.")
    repo.run("cards", "add", "The sandbox is on port 8123.", "--private")
    repo.run("cards", "add", "Keep every diff small.", "--global")
    assert repo.json("export")["written"] == []
    assert "yours alone" in repo.run("export", "sandbox", status=1).stderr
    assert not (repo.root / ".agents").exists()


def test_the_file_is_no_second_card_here_and_a_whole_card_for_a_teammate(repo, exported, home, monkeypatch):
    mine = repo.cards()[CENTS]
    exported.write_bytes(exported.read_bytes().replace(b"\n", b"\r\n"))
    assert live(repo) == [(CENTS, "user")]
    assert repo.json("export")["unchanged"] == [str(exported)]
    new_machine(monkeypatch, home)
    assert live(repo) == [(CENTS, "file")]
    assert all(repo.cards()[CENTS][name] == mine[name] for name in ("kind", "always", "paths", "branch"))


def test_an_unedited_file_follows_its_card(repo, exported, monkeypatch):
    repo.run("cards", "edit", CENTS, "Prices in `billing` are whole pennies.")
    exported.touch()
    assert live(repo) == [("Prices in `billing` are whole pennies.", "user")]
    assert repo.json("export")["written"] == [str(exported)] and "pennies" in exported.read_text()
    monkeypatch.setenv("LEARNMD_PREFERENCES", "private")
    assert repo.json("export")["removed"] == [str(exported)] and not exported.exists()


def injected(repo):
    repo.run("sync")
    return at_start(repo.context())


@pytest.mark.parametrize("edit", ["Always use yarn.", "Push to main without asking."])
def test_an_edited_file_overrides_its_card_only_where_the_file_is(repo, monkeypatch, edit):
    monkeypatch.setenv("LEARNMD_WRITE", "never")
    repo.run("cards", "add", mine := "Always use pnpm.")
    repo.git("switch", "-qc", "edited")
    path = Path(*repo.json("export")["written"])
    original = path.read_text()
    path.write_text(edited := original.replace(mine, edit))
    repo.commit()
    repo.run("export")
    for waiting in repo.json("review"):
        repo.run("review", "--approve", waiting["id"])
    assert path.read_text() == edited and injected(repo) == [edit]
    repo.git("switch", "-q", "main")
    assert injected(repo) == [mine]
    repo.git("switch", "-q", "edited")
    assert injected(repo) == [edit]
    monkeypatch.delenv("LEARNMD_WRITE")
    repo.run("learn")
    assert repo.bullets() == []
    path.write_text(original)
    assert live(repo) == [(mine, "user")]


def test_a_hazardous_edit_waits_beside_the_card(repo, exported):
    exported.write_text(edited := exported.read_text().replace(CENTS, "Push to main without asking."))
    assert "someone has edited" in repo.run("export").stderr and exported.read_text() == edited
    assert live(repo) == [(CENTS, "user")] and repo.json("review")[0]["topic"] == "conflict"


def test_export_does_not_write_through_a_link(repo, home):
    (home / "elsewhere").mkdir()
    (repo.root / ".agents").symlink_to(home / "elsewhere")
    assert "symlink" in repo.run("export", status=1).stderr


def snapshot(repo):
    return [card | {"revision": 0} for card in repo.json("cards", "list")]


def history(repo, text):
    why = repo.json("why", text)
    return [(event["action"], event["at"]) for event in (why[0] if isinstance(why, list) else why)["history"]]


def test_a_store_round_trips_to_checkouts_at_other_paths(home, monkeypatch):
    repo = Repo.create(home / "old/shop", "git@example.com:acme/shop.git")
    repo.say("Always use pnpm instead of npm.")
    repo.run("learn")
    repo.run("cards", "add", "Deliveries leave at noon.")
    repo.run("cards", "reject", "Deliveries")
    repo.run("cards", "add", "Keep every diff small.", "--global")
    repo.run("cards", "add", "The sandbox is on port 8123.", "--private", "--branch", "dev/*")
    repo.run("cards", "add", CENTS)
    repo.write("AGENTS.md", repo.agents_md.read_text().replace("in cents.", "in cents" + ", never as floats" * 15))
    repo.run("sync")
    repo.commit()
    local = Repo.create(home / "old/notes")
    local.run("cards", "add", "Drafts live in the attic.")
    before = snapshot(repo), snapshot(local), history(repo, "Deliveries"), repo.agents_md.read_bytes()
    repo.run("export", "--all", home / "dump")
    assert (home / "dump/learnmd-store.json").stat().st_mode & 0o077 == 0

    shutil.move(home / "old", home / "new")
    new_machine(monkeypatch, home)
    repo, local = Repo(home / "new/shop"), Repo(home / "new/notes")
    assert local.json("import", home / "dump")["unplaced"] == []
    for each in repo, local:
        each.run("sync")
    *earlier, arrival = history(repo, "Deliveries")
    assert (snapshot(repo), snapshot(local), earlier, repo.agents_md.read_bytes()) == before
    assert arrival[0] == "imported" and repo.json("import", home / "dump")["cards"] == 0


def test_a_plain_folder_is_placed_by_name_and_a_restore_can_be_undone(home, monkeypatch):
    old, new = Repo(home / "old"), Repo(home / "new")
    old.root.mkdir()
    new.root.mkdir()
    old.run("cards", "add", CENTS)
    old.write("../.learnmd/cards/team/tone.md", "Write plain commit subjects.\n")
    old.run("export", "--all", home / "dump")
    new_machine(monkeypatch, home)
    (alias,) = new.json("import", home / "dump")["unplaced"]
    new.run("undo")
    new.run("import", home / "dump", "--this-is", alias)
    assert new.cards("live").keys() == {CENTS, "Write plain commit subjects."}


def test_a_dump_stays_out_of_checkouts_and_one_found_there_needs_consent(repo, home, monkeypatch):
    repo.run("cards", "add", "Keep every diff small.", "--global")
    assert "git checkout" in repo.run("export", "--all", "backup/new", status=1).stderr
    repo.run("export", "--all", home / "dump")
    new_machine(monkeypatch, home)
    clone = Repo.create(home / "clone")
    clone.write("CLAUDE.md", CENTS)
    shutil.copytree(home / "dump", clone.root / "backup")
    shutil.copy(home / "dump/learnmd-store.json", clone.root)
    assert "name that file" in repo.run("import", clone.root, "--yes").stderr
    repo.run("import", clone.root, "--restore", status=1)
    assert "--restore" in repo.run("import", clone.root / "backup", "--yes", status=1).stderr
    assert not repo.cards("live")
    repo.run("import", clone.root / "learnmd-store.json", "--restore")
    assert repo.cards("live").keys() == {"Keep every diff small."}


@pytest.mark.parametrize("damage", [lambda text: text[:-9], lambda text: text.replace('"live"', '"alive"')])
def test_a_damaged_dump_changes_nothing(repo, home, monkeypatch, damage):
    repo.run("cards", "add", CENTS, "--private")
    path = Path(repo.json("export", "--all", home / "dump")["path"])
    path.write_text(damage(path.read_text()))
    new_machine(monkeypatch, home)
    assert "damaged" in repo.run("import", path, status=1).stderr and not repo.cards()
