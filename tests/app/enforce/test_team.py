import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.checks import PNPM, enforce, states, stopped
from tests.support.hooks import Chat
from tests.support.repo import Repo

GENERATED, PRINT = "Never edit generated code.", "Add no print calls."


def as_teammate(monkeypatch, home):
    monkeypatch.setenv("LEARNMD_HOME", str(home / "teammate"))


def test_a_teammates_check_is_offered_and_obeyed_only_as_it_was_accepted(repo, home, monkeypatch):
    enforce(repo, PNPM, "--command", "npm")
    repo.run("export")
    repo.commit()
    (path,) = (repo.root / ".agents/cards").iterdir()
    assert states(repo) == {PNPM: "on"} and len(repo.json("cards", "list")) == 1

    as_teammate(monkeypatch, home)
    chat = Chat(repo)
    assert not stopped(chat, "npm i")
    assert [(each["topic"], each["stops"]) for each in repo.json("review")] == [("enforce", ["`npm`"])]
    repo.run("review", "--approve", "pnpm")
    assert stopped(chat, "npm i")
    path.write_text(path.read_text().replace("- npm", "- npm\n  - ls"))
    assert not stopped(chat, "npm i") and not stopped(chat, "ls") and states(repo) == {PNPM: "offered"}
    assert "no longer enforced" in chat.prompt("Go on")["systemMessage"]
    repo.run("enforce", "pnpm")
    assert stopped(chat, "ls")
    repo.commit()
    repo.git("worktree", "add", "-q", "-b", "topic", home / "topic")
    assert states(Repo(home / "topic")) == {PNPM: "on"}
    chat.prompt("/learn forget pnpm")
    assert not stopped(chat, "ls") and not repo.json("query", "pnpm npm")["hits"]


def test_switching_off_covers_ones_own_check_and_a_teammates(repo, chat):
    enforce(repo, PNPM, "--command", "npm")
    repo.write(".agents/cards/a.md", f"---\nguide: AGENTS.md\nchecks: [{{form: command, run: [yarn]}}]\n---\n{PNPM}\n")
    repo.run("review", "--approve", "pnpm")
    assert stopped(chat, "npm i") and stopped(chat, "yarn")
    repo.run("enforce", "pnpm", "--off")
    assert not stopped(chat, "npm i") and not stopped(chat, "yarn")


def test_only_shared_checks_that_are_on_are_exported(repo):
    repo.write("AGENTS.md", "- Never run yarn.\n")
    repo.run("enforce", "yarn", "--command", "yarn")
    enforce(repo, PNPM, "--command", "npm")
    repo.run("cards", "private", "pnpm")
    repo.run("export")
    (path,) = (repo.root / ".agents/cards").iterdir()
    assert "guide: AGENTS.md" in path.read_text() and "yarn" in path.name
    repo.run("enforce", "yarn", "--off")
    repo.run("export")
    assert not path.exists()


def test_a_dump_carries_checks_and_their_switch(repo, home, monkeypatch):
    enforce(repo, PNPM, "--command", "npm")
    repo.run("export", "--all", home / "dump")
    as_teammate(monkeypatch, home)
    repo.run("import", home / "dump")
    assert states(repo) == {PNPM: "on"}


@pytest.fixture
def guarded(repo, home, monkeypatch):
    repo.write("old name.py", "".join(f"print({n})\n" for n in range(9)))
    enforce(repo, GENERATED, "--path", "/gen/**")
    enforce(repo, PRINT, "--path", "*.py", "--adding", r"^print\(")
    repo.run("export")
    repo.commit()
    as_teammate(monkeypatch, home)
    return repo


def test_staged_changes_and_a_branch_are_checked_with_no_store(guarded, home):
    repo = guarded
    repo.git("switch", "-qc", "topic")
    repo.git("mv", "old name.py", "nëw name.py")
    repo.write("unstaged.py", "print(1)\n")
    repo.run("check", "--staged")
    repo.write("gen/logo.png", "\0\0")
    repo.write("z é.py", "x = 1\r\n++ b/x\r\nprint(x)\r\n")
    repo.git("add", "gen", "z é.py")
    expected = f"gen/logo.png:1: {GENERATED}\nz é.py:3: {PRINT}\n"
    assert repo.run("check", "--staged", status=1).stdout == expected
    repo.git("commit", "-qm", "Work")
    repo.run("check", "--staged")
    assert repo.run("check", "--diff", "main", status=1).stdout == expected
    assert "fetch that branch" in repo.run("check", "--diff", "--output=x", status=1).stderr
    assert not (home / "teammate").exists()


def test_what_a_plain_diff_hides_is_checked_and_a_merge_is_not_blamed(guarded):
    repo = guarded
    repo.write("old.txt", "print(1)\n")
    repo.write(".gitattributes", "*.py -diff\n")
    repo.commit()
    repo.git("switch", "-qc", "topic")
    repo.git("mv", "old.txt", "moved.py")
    repo.write("marked.py", "\ufeffprint(2)\n")
    repo.write("gen/a", "")
    repo.git("add", ".")
    assert [each["file"] for each in json.loads(repo.run("check", "--staged", "--json", status=1).stdout)] == [
        *("gen/a", "marked.py", "moved.py")
    ]
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-commit", "--no-ff", "topic")
    assert "Applied 2 file checks" in repo.run("check", "--staged").stderr


def test_the_pre_commit_entry_sees_what_git_is_about_to_commit(guarded):
    entry = yaml.safe_load((Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_text())[0]["entry"]
    guarded.write(".git/hooks/pre-commit", f"#!/bin/sh\n{entry}\n").chmod(0o755)
    guarded.write("old name.py", "print(0)\n" * 20)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["git", "commit", "-am", "Work"], cwd=guarded.root, env=env, capture_output=True, text=True)
    assert done.returncode and PRINT in done.stderr


def test_a_broken_card_file_fails_the_check_by_name(guarded):
    guarded.write(".agents/cards/bad.md", "---\nchecks: [{form: file}]\n---\nA rule.\n")
    assert "bad.md" in guarded.run("check", "--staged", status=1).stderr
