"""Every profile that `init` set up is read, checked and uninstalled."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.transcripts import CAPTURES, append, queued
from updater import agents
from updater.agents import known_profiles

RULE = "Always use pnpm, never npm."
VARIABLE = "CLAUDE_CONFIG_DIR"
VARIABLES = {
    "claude": VARIABLE,
    "codex": "CODEX_HOME",
    "pi": "PI_CODING_AGENT_DIR",
    "gemini": "GEMINI_CLI_HOME",
    "opencode": "XDG_CONFIG_HOME",
}


@pytest.fixture
def under(repo, monkeypatch):
    def run(folder, *arguments, variable=VARIABLE):
        with monkeypatch.context() as patch:
            patch.setenv(variable, str(folder))
            return repo.run(*arguments)

    return run


@pytest.fixture
def set_up(repo, home, under):
    def set_up(name, said=RULE):
        repo.say(said)
        (folder := home / name).parent.mkdir(exist_ok=True)
        (home / ".claude").rename(folder)
        under(folder, "init", "--agent", "claude", "--yes")
        return folder

    return set_up


def holds_ours(folder):
    return any("learnmd" in path.read_text() for path in folder.rglob("*") if path.is_file())


def about(repo, folder):
    checks = json.loads(repo.run("doctor", "--json", status=None).stdout)
    return [check for check in checks if f"={folder})" in check["name"]]


def as_released(home):
    for name in "profiles", "markers", "hooks":
        shutil.rmtree(home / ".learnmd" / name, ignore_errors=True)


@pytest.mark.parametrize("agent", VARIABLES)
def test_doctor_and_uninstall_cover_it(repo, home, under, agent):
    under(work := home / "work", "init", "--agent", agent, "--yes", variable=VARIABLES[agent])
    assert about(repo, work)[0]["detail"] == "complete"
    next(path for path in work.rglob("*") if path.name in ("SKILL.md", "learn.toml", "learnmd.js")).unlink()
    check = about(repo, work)[0]
    assert not check["ok"] and f"with {VARIABLES[agent]}={work}" in check["fix"]
    assert check["fix"].removeprefix("Run ") in repo.run("init", "--agent", agent, "--yes").stdout

    repo.run("uninstall", "--agent", "cursor", "--yes")
    repo.run("uninstall", "--dry-run")
    assert holds_ours(work) and about(repo, work)
    repo.run("uninstall", "--agent", agent, "--yes")
    assert not holds_ours(work) and not about(repo, work)


def test_each_turn_keeps_its_profile_and_the_local_miner_reads_all(repo, ctx, home, set_up):
    work = set_up("clients/a")
    repo.say("Always use tabs.")
    assert {each.text: each.profile for each in queued(ctx)} == {
        RULE: str(work),
        "Always use tabs.": str(home / ".claude"),
    }
    repo.run("learn")
    assert RULE in repo.bullets()


@pytest.mark.parametrize(
    ("agent", "capture", "place"),
    [
        ("codex", "interactive.jsonl", "archived_sessions/rollout.jsonl"),
        ("pi", "interactive.jsonl", "sessions/shop/a.jsonl"),
        ("pi", "interactive.jsonl", "../chosen/a.jsonl"),
        ("gemini", "interactive.jsonl", ".gemini/tmp/shop/chats/a.jsonl"),
        ("opencode", "v1.sql", "opencode/opencode.db"),
    ],
)
def test_the_other_agents_profiles_are_read(repo, ctx, home, under, monkeypatch, agent, capture, place):
    monkeypatch.setenv("LEARNMD_UNATTENDED", "on")
    work, text = home / "work", (CAPTURES / agent / capture).read_text().replace("/home/dev/shop", str(repo.root))
    append(work / "settings.json", {"sessionDir": str(home / "chosen")})
    append(work / ".gemini/projects.json", {"projects": {str(repo.root): "shop"}})
    path = append(work / place, b"" if agent == "opencode" else text.encode())
    if agent == "opencode":
        with closing(sqlite3.connect(path)) as database:
            database.executescript(text)
    assert not queued(ctx)
    under(work, "init", "--agent", agent, "--yes", variable=agents.profiles()[agent].variable)
    assert {(each.agent, each.profile) for each in queued(ctx)} == {(agent, str(work))}


def test_the_default_profile_is_followed_when_it_is_renamed(repo, home):
    repo.run("init", "--agent", "claude", "--yes")
    moved = (home / ".claude").rename(home / "personal")
    (home / ".claude").mkdir()
    repo.run("uninstall", "--yes")
    assert not holds_ours(moved)


def test_the_default_profile_is_read_from_another(repo, home, under):
    repo.run("init", "--agent", "claude", "--yes")
    repo.say(RULE)
    under(home / "work", "learn")
    assert RULE in repo.bullets()


def test_one_profile_can_be_uninstalled_and_is_then_not_read(repo, set_up, under):
    first, second = set_up("first"), set_up("second", "Always use tabs.")
    under(first, "uninstall", "--this-profile", "--yes")
    repo.run("learn")
    assert holds_ours(second) and not holds_ours(first) and repo.bullets() == ["Always use tabs."]


def test_hooks_that_are_off_in_another_profile(repo, set_up):
    settings = set_up("work") / "settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"disableAllHooks": True}))
    assert [check["ok"] for check in about(repo, settings.parent)] == [True, False]


@pytest.mark.parametrize("command", ["init", "uninstall"])
def test_a_deleted_profile_is_named_then_forgotten_and_never_made_again(repo, set_up, command):
    shutil.rmtree(work := set_up("work"))
    repo.run("learn")
    assert [(check["ok"], check["detail"]) for check in about(repo, work)] == [(True, "its folder is gone")]
    repo.run(command, "--agent", "claude", "--yes")
    assert not about(repo, work) and not work.exists()


@pytest.mark.parametrize("place", ["renamed", "far/away"])
def test_a_moved_profile_is_followed(repo, home, set_up, under, place):
    (home / "far").mkdir()
    moved = set_up("work").rename(home / place)
    if place == "far/away":
        under(moved, "excerpts")  # as its next hook would
    repo.run("learn")
    repo.run("uninstall", "--yes")
    assert RULE in repo.bullets() and not holds_ours(moved)


@pytest.mark.parametrize("name", [".claude-work", "clients/a"])
@pytest.mark.parametrize("learns", [False, True])
def test_profiles_that_the_first_release_set_up_are_found_but_no_backup(repo, home, set_up, under, name, learns):
    work = set_up(name)
    if name == "clients/a":
        under(work, "excerpts")
    as_released(home)
    backup = shutil.copytree(work, home / ".claude-backup")
    if learns:
        repo.run("learn")
        assert [each.folder for each in known_profiles.remembered("claude")] == [str(work)] and RULE in repo.bullets()
    repo.run("uninstall", "--yes")
    assert not holds_ours(work) and holds_ours(backup)


def test_a_variable_that_names_the_default_folder_makes_no_second_profile(repo, home, monkeypatch):
    monkeypatch.setenv(VARIABLE, str(home / ".claude"))
    repo.run("init", "--agent", "claude", "--yes")
    assert "unset" not in repo.run("doctor").stdout


def test_uninstall_needs_no_store_and_passes_over_a_damaged_record(repo, home, set_up):
    work = set_up("work")
    (home / ".learnmd/learnmd.db").write_bytes(b"not a database" * 99)
    (home / ".learnmd/profiles/claude-0.json").write_text('{"variables": [')
    repo.run("uninstall", "--yes")
    assert not holds_ours(work)


@pytest.mark.parametrize("command", ["learn", "uninstall"])
def test_a_printed_profile_is_remembered_only_once_its_entries_are_pasted(repo, home, under, command):
    repo.say(RULE)
    work = (home / ".claude").rename(home / "client")
    said = under(work, "init", "--print", "--agent", "claude").stdout
    repo.run("learn")
    assert not repo.cards() and not about(repo, work)
    (work / "settings.json").write_text(json.dumps(json.JSONDecoder().raw_decode(said, said.index("{"))[0]))
    if command == "learn":
        repo.run("learn")
        assert RULE in repo.bullets()
    else:
        repo.run("uninstall", "--yes")
        assert not holds_ours(work)


def test_uninstalling_one_profile_names_another_that_shares_its_settings(repo, home, set_up, under):
    work, apart = set_up("work"), set_up("apart")
    (home / ".claude").mkdir()
    (shared := home / ".claude/settings.json").symlink_to(work / "settings.json")
    repo.run("init", "--agent", "claude", "--yes")
    said = under(work, "uninstall", "--this-profile", "--dry-run").stdout
    assert f"shares {shared}," in said and f"with {VARIABLE} unset puts it back" in said and str(apart) not in said


@pytest.mark.parametrize("is_copied", [False, True])
def test_a_session_in_a_database_is_unknown_only_if_two_profiles_hold_it(repo, ctx, home, monkeypatch, is_copied):
    monkeypatch.setenv("LEARNMD_UNATTENDED", "on")
    monkeypatch.setenv("XDG_DATA_HOME", str(work := home / "work"))
    script = (CAPTURES / "opencode/v1.sql").read_text().replace("/home/dev/shop", str(repo.root))
    for folder, more in (work, ""), (home / ".local/share", "" if is_copied else "DELETE FROM session;"):
        with closing(sqlite3.connect(append(folder / "opencode/opencode.db", b""))) as database:
            database.executescript(script + more)
    assert {each.profile for each in queued(ctx)} == {"?" if is_copied else str(work)}
