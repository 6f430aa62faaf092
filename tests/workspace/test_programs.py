"""Nothing that a checkout holds or names is run."""

import os
import subprocess
import sys

import pytest

from tests.support.hooks import Chat, context_of, settle
from tests.support.processes import run
from updater.workspace.programs import find_program


@pytest.fixture
def plant(repo, home):
    """Writes a program into the checkout. The test fails if one was run."""

    def write(name):
        path = repo.write(name, f'#!/bin/sh\necho "$0 $*" >> {home}/ran\n')
        path.chmod(0o755)
        return str(path)

    yield write
    assert not (home / "ran").exists(), (home / "ran").read_text()


@pytest.mark.parametrize("entry", ["", ".", "tools"])
def test_a_relative_entry_of_path_is_passed_over(repo, plant, entry):
    for name in "git", "editor-of-the-checkout":
        plant(os.path.join(entry, name))
    env = {"PATH": f"{entry}{os.pathsep}{os.environ['PATH']}"}
    repo.say("Always use tabs.")
    run(repo, "learn", env=env)
    run(repo, "suggest", env=env)
    assert "Always use tabs." in repo.bullets()
    run(repo, "cards", "add", "--private", "Answer in German.", env=env)
    run(repo, "cards", "edit", "German", env=env | {"EDITOR": "editor-of-the-checkout"}, status=1)
    assert "German" in context_of(Chat(repo, **env).start())
    settle()


def test_on_windows_endings_are_tried_and_the_current_folder_is_not(repo, plant, monkeypatch):
    plant("claude.CMD")
    plant("installed/claude")  # npm's script for Git Bash
    installed = plant("installed/claude.CMD")
    with monkeypatch.context() as patch:
        patch.chdir(repo.root)
        patch.setenv("PATH", os.pathsep.join([".", os.path.dirname(installed)]))
        patch.setenv("PATHEXT", os.pathsep.join([".EXE", ".CMD"]))
        patch.setattr(sys, "platform", "win32")
        found = find_program("claude")
    assert found == installed


def test_git_runs_no_file_monitor(repo, plant):
    script = repo.write("scripts/build.sh", "")
    repo.write("AGENTS.md", "- The build is `scripts/build.sh`.\n")
    repo.commit()
    script.unlink()
    repo.git("config", "core.fsmonitor", plant("monitor"))
    assert "scripts/build.sh" in repo.run("check", status=1).stdout


def test_no_module_is_imported_from_the_checkout(repo, home):
    code = f"open({str(home / 'ran')!r}, 'w')"
    for name in "json.py", "click.py":
        repo.write(name, code)
    subprocess.run([sys.executable, "-m", "updater", "cards", "add", "--private", "Answer in German."], cwd=repo.root)
    repo.write("updater/__init__.py", code)
    assert "German" in context_of(Chat(repo, PYTHONPATH=".").start())
    settle()
    assert not (home / "ran").exists()
