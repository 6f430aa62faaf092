"""Hooks read a snapshot and write a journal, through the command that `init` installs."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import updater
from tests.support.hooks import Chat, context_of, settle
from tests.support.recall import ASKING, MIGRATIONS
from tests.support.repo import Repo
from updater.app.learn import hook_journal
from updater.recall.snapshot import Snapshot
from updater.store import log
from updater.workspace import cadence, journal

GERMAN, TABS = "Answer in German.", "Use tabs."


@pytest.fixture
def state(repo, home):
    repo.run("cards", "add", "--private", GERMAN)
    return home / ".learnmd"


def installed_command(repo, home):
    repo.run("init", "--agent", "claude", "--yes")
    return json.loads((home / ".claude/settings.json").read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]


def in_shell(command, payload, path="/usr/bin:/bin"):
    """By default learnmd is not on PATH, so only the launcher can answer."""
    data = json.dumps(payload).encode()
    done = subprocess.run(["sh", "-c", command], input=data, env=os.environ | {"PATH": path}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or "{}")


def test_usual_events_import_nothing_slow_and_open_no_sqlite(chat, repo, state, home):
    installed_command(repo, home)
    repo.run("cards", "add", "--private", "--path", "web/**", "In web, indent by two.")
    (repo.root / "web").mkdir()
    repo.run("config", "set", "exclude", "git@example.com:acme")

    def imported(*arguments, data=b""):
        done = subprocess.run([sys.executable, "-X", "importtime", "-IS", *arguments], input=data, capture_output=True)
        return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}, done.stdout.decode()

    def fire(event, expected="", **fields):
        payload = chat.payload(event, cwd=str(repo.root / "web"), **fields)
        modules, output = imported(state / "hooks/learnmd-claude", data=json.dumps(payload).encode())
        assert expected in output and log.last_error() is None
        return modules - cheap

    cheap = imported("-c", "import os, time, gc, _json, _sre")[0]
    assert fire("SessionStart", "indent by two") == fire("UserPromptSubmit", prompt=ASKING) == set()
    repo.run("cards", "add", TABS)
    assert fire("UserPromptSubmit", TABS, prompt=ASKING) == fire("Stop") == set()
    repo.run("cards", "add", "--private", "--when-relevant", MIGRATIONS)
    searching = fire("UserPromptSubmit", MIGRATIONS, prompt=ASKING)
    assert "_sqlite3" in searching and searching <= imported("-c", "import _sqlite3")[0]
    assert fire("UserPromptSubmit", prompt=ASKING) == set()
    repo.run("cards", "reject", TABS)
    assert fire("UserPromptSubmit", TABS, prompt="ok") <= searching
    fire("UserPromptSubmit", prompt="ok")
    repo.run("cards", "add", "--private", "Be brief.")
    assert fire("UserPromptSubmit", "Be brief.", prompt="ok") == set()
    repo.run("enforce", "Be brief.", "--command", "npm", "--path", "*.md", "--adding", "TODO")
    edit = {"file_path": str(repo.root / "a.md"), "content": "Done."}
    assert fire("PreToolUse", tool_name="Bash", tool_input={"command": "pnpm i 2>&1"}) == set()
    assert fire("PreToolUse", tool_name="Write", tool_input=edit) == set()


def test_a_change_reaches_every_checkout_that_it_concerns(repo, state, home):
    repo.git("worktree", "add", "-q", home / "tree")
    tree, other = Repo(home / "tree"), Repo.create(home / "other")
    for each in tree, other:
        each.run("sync")
    repo.run("cards", "reject", GERMAN)
    repo.run("cards", "add", "--global", TABS)
    for each in repo, tree, other:
        snapshot = Snapshot.read(str(each.root))
        assert not (snapshot.changes() or snapshot.look.changes())
        assert [card["text"] for card in snapshot.standing()["cards"]] == [TABS]


def test_a_kill_after_a_change_leaves_no_old_snapshot_in_force(chat, repo, state):
    code = "import os; from updater.recall import snapshots; snapshots._rewrite = lambda *_: os._exit(9)\n"
    code += f"from updater.cli import main; main(['cards', 'reject', {GERMAN!r}])"
    assert subprocess.run([sys.executable, "-c", code], cwd=repo.root).returncode == 9
    assert Snapshot.read(str(repo.root)).changes()
    assert chat.start() == {}


@pytest.mark.parametrize("snapshot", ["kept", "lost"])
def test_a_locked_store_still_delivers_and_counts(chat, repo, ctx, state, snapshot):
    repo.run("cards", "add", "--private", "--when-relevant", MIGRATIONS)
    if snapshot == "lost":
        shutil.rmtree(state / "snapshots")
    with closing(sqlite3.connect(state / "learnmd.db")) as holder:
        holder.execute("BEGIN IMMEDIATE")
        assert GERMAN in context_of(chat.start())
        assert MIGRATIONS in context_of(chat.prompt(ASKING))
        chat.fire("Stop")
    settle()
    assert (repo.json("autolearn")["turns"], len(repo.json("stats")["sessions"])) == (1, 1)


@pytest.mark.parametrize("folder", ["snapshots", "journals", "sessions", "hooks"])
@pytest.mark.parametrize(
    "harm", [Path.unlink, lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 9])]
)
def test_what_hooks_keep_can_be_lost(chat, repo, state, home, folder, harm):
    command = installed_command(repo, home)
    chat.start()
    for file in (state / folder).iterdir():
        if not file.name.startswith("learnmd-"):
            harm(file)
    assert GERMAN in context_of(in_shell(command, chat.payload("SessionStart", source="compact")))
    assert list(repo.cards("live")) == [GERMAN]


def test_a_journal_counts_once_however_it_is_taken_in(chat, ctx, state):
    chat.turn()
    (path,) = map(Path, journal.files())
    lines = path.read_bytes()
    path.write_bytes(lines + lines[:30] + lines)
    hook_journal.take_in(ctx.store)
    path.with_name(f"{path.name}+left-by-a-kill").write_bytes(lines)
    hook_journal.take_in(ctx.store)
    assert (cadence.of(ctx).total, cadence.as_hooks_see(ctx.checkout).total, journal.files()) == (1, 1, [])
    assert ctx.store.column("SELECT deliveries FROM exposures") == [1]


def test_no_turn_is_lost_while_journals_are_being_taken_in(ctx):
    entry = {"agent": "claude", "session": "s", "event": "stop", "turn": True, "trial": False}
    code = f"from updater.workspace import journal\nfor _ in range(2000): journal.add({ctx.checkout.alias!r}, {entry})"
    writers = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(3)]
    while any(writer.poll() is None for writer in writers) or journal.files():
        hook_journal.take_in(ctx.store)
    assert cadence.of(ctx).total == 6000


def test_parallel_hooks_of_one_session_give_a_card_once(chat, repo):
    repo.run("cards", "add", "--private", "--when-relevant", MIGRATIONS)
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda _: chat.fire("UserPromptSubmit", prompt=ASKING), range(8))
    assert "".join(map(context_of, replies)).count(MIGRATIONS) == 1


@pytest.mark.parametrize(
    ("text", "cause"), [('bakend = "local"', "bakend"), ("write = ", "TOML"), ("write = 3", "'3'")]
)
def test_a_fault_in_the_settings_is_named_once_and_pauses_only_learning(chat, repo, ctx, state, text, cause):
    (state / "config.toml").write_text(text)
    cadence.count_turns(ctx, 10)
    reply = chat.start()
    assert GERMAN in context_of(reply) and cause in reply["systemMessage"]
    assert cause in context_of(Chat(repo, CLAUDE_CODE_SESSION_ATTENDED="0").start())
    assert chat.prompt("Rename it.") == chat.turn("Always use pnpm, never npm.") == chat.end() == {}
    assert cause in chat.prompt(f"/learn {TABS}")["reason"]
    settle()
    assert list(repo.cards()) == [GERMAN]

    (state / "config.toml").unlink()
    chat.turn()
    settle()
    assert repo.bullets() == ["Always use pnpm, never npm."]


@pytest.mark.parametrize("text", ["exlude = []", "exclude = ["])
def test_a_typo_lifts_no_exclusion(chat, repo, state, text):
    repo.run("config", "set", "exclude", repo.root)
    (state / "config.toml").write_text(text)
    assert list(chat.start()) == ["systemMessage"]


@pytest.mark.parametrize("gone", ["python", "learnmd", "home"])
def test_the_command_is_silent_and_succeeds_when_learnmd_is_gone(chat, repo, state, home, gone):
    command, launcher = installed_command(repo, home), state / "hooks/learnmd-claude"
    assert GERMAN in context_of(in_shell(command, chat.payload("SessionStart")))
    place = os.path.dirname(sys.executable) if gone == "python" else repr(str(Path(updater.__file__).parent.parent))
    launcher.write_text(launcher.read_text().replace(place, "/gone" if gone == "python" else "'/gone'"))
    if gone == "home":
        shutil.rmtree(state)
    assert in_shell(command, Chat(repo).payload("SessionStart")) == {}


def test_the_command_takes_any_path(chat, repo, home, monkeypatch):
    monkeypatch.setenv("LEARNMD_HOME", str(home / "it's {my} hôme"))
    repo.run("cards", "add", "--private", GERMAN)
    python = home / "Application Support/it's \\N/python"
    python.parent.mkdir(parents=True)
    python.symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(python))
    command = installed_command(repo, home)
    assert GERMAN in context_of(in_shell(command, chat.payload("SessionStart")))
    assert "already set up" in repo.run("init", "--agent", "claude", "--yes").stdout


def test_cached_code_gives_way_to_a_changed_source(chat, repo, state, home):
    command, launcher = installed_command(repo, home), state / "hooks/learnmd-claude"
    package = Path(updater.__file__).parent
    copy = shutil.copytree(package, home / "site/updater")
    launcher.write_text(launcher.read_text().replace(repr(str(package.parent)), repr(str(copy.parent))))
    packing = copy / "recall/packing.py"
    packing.write_text(packing.read_text().replace("Learned earlier", "Learned lately"))
    assert "Learned lately" in context_of(in_shell(command, chat.payload("SessionStart")))


def test_hooks_go_on_after_the_home_is_deleted(chat, repo, state, home):
    command = installed_command(repo, home)
    shutil.rmtree(state)
    repo.run("cards", "add", "--private", TABS)
    assert TABS in context_of(in_shell(command, chat.payload("SessionStart"), os.environ["PATH"]))


@pytest.mark.parametrize("change", ["repository", "exclusion", "bullet", "branch"])
def test_an_old_snapshot_gives_nothing_that_a_change_may_have_taken_away(chat, repo, state, change):
    repo.write("CLAUDE.md", "Be brief.\n")
    repo.write("AGENTS.md", "# Shop\n")
    repo.commit()
    repo.run("cards", "add", TABS)
    repo.run("cards", "add", "--branch", "main", MIGRATIONS)
    if change == "repository":
        shutil.rmtree(repo.root)
        Repo.create(repo.root, origin="https://example.com/other/shop.git")
    elif change == "exclusion":
        (state / "config.toml").write_text(f"exclude = ['{repo.root}']")
    elif change == "bullet":
        repo.write("AGENTS.md", repo.agents_md.read_text().replace(f"- {TABS}\n", ""))
    else:
        repo.git("switch", "-qc", "topic")
    with closing(sqlite3.connect(state / "learnmd.db")) as holder:
        holder.execute("BEGIN IMMEDIATE")
        given = context_of(chat.start()) + context_of(chat.prompt(f"Should I use tabs to {ASKING}?"))
    assert [text in given for text in (GERMAN, TABS, MIGRATIONS)] == [change in ("bullet", "branch"), False, False]
    settle()
    assert (TABS in context_of(chat.prompt("Rename it."))) == (change == "branch")


def test_a_session_asks_again_for_a_snapshot_that_goes_missing_twice(chat, repo, ctx, state):
    for _ in range(2):
        shutil.rmtree(state / "snapshots")
        chat.turn()
    assert cadence.of(ctx).total == 2


def test_an_exclusion_that_was_never_readable_covers_everything(chat, repo, state):
    (state / "config.toml").write_text(f"exclude = ['{repo.root}']\nbackend = local\n")
    reply = chat.start()
    assert context_of(reply) == "" and "TOML" in reply["systemMessage"]
