"""Folders, branches and locales as people have them."""

import os
import shutil
import sys

import pytest

from tests.support import processes
from tests.support.files import PUSH, TABS, teach
from tests.support.hooks import Chat, context_of, settle
from tests.support.repo import Repo
from updater.store import log

LATIN_1 = os.fsdecode(b"caf\xe9")
any_bytes = pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such names.")


@pytest.mark.parametrize("env", [{"LC_ALL": "C"}, {"LC_ALL": "POSIX", "PYTHONIOENCODING": "cp1252"}])
def test_spaces_and_other_scripts_in_any_locale(home, monkeypatch, env):
    rule, private = "Always use the spelling Café 日本 in docs.", "Call me Zoë 李."
    repo = Repo.create(home / "Zoë's 日本 $shop (new)")
    monkeypatch.setenv("LEARNMD_HOME", str(home / "état ?#% 2"))
    repo.say(rule)
    assert rule in processes.run(repo, "learn", env=env)
    assert private in processes.run(repo, "cards", "add", "--private", private, env=env)
    assert repo.bullets() == [rule]
    assert private in context_of(Chat(repo, **env).start())
    assert "is on" in Chat(repo, **env).prompt("/autolearn")["reason"]


@any_bytes
@pytest.mark.parametrize("what", ["branch", "origin", "worktree", "card", "card folder", "file"])
def test_one_name_that_is_not_utf8_stops_nothing(repo, home, what):
    repo.run("cards", "add", "--private", "--when-relevant", "Refunds go through the ledger service.")
    {
        "branch": lambda: repo.git("checkout", "-q", "-b", LATIN_1),
        "origin": lambda: repo.git("remote", "add", "origin", f"https://example.com/{LATIN_1}"),
        "worktree": lambda: repo.git("worktree", "add", "-q", "-b", "side", home / LATIN_1),
        "card": lambda: repo.write(f".agents/cards/{LATIN_1}.md", PUSH),
        "card folder": lambda: repo.write(f".agents/cards/{LATIN_1}/push.md", PUSH),
        "file": lambda: (repo.write(f"{LATIN_1}/{LATIN_1}.py", ""), repo.commit()),
    }[what]()
    assert ("rename it" in teach(repo, TABS).stderr) == what.startswith("card")
    assert repo.bullets() == [TABS]
    assert "ledger" in context_of(Chat(repo).prompt("Why do refunds skip the ledger service?"))
    settle()
    assert log.last_error() is None


@any_bytes
def test_a_folder_or_an_argument_that_is_not_utf8_is_refused(repo, home):
    assert "rename the folder" in Repo.create(home / LATIN_1).run("learn", status=1).stderr
    for command in ("cards", "add"), ("config", "set", "model"):
        assert "not UTF-8" in repo.run(*command, f"Use {LATIN_1}.", status=1).stderr
    assert repo.cards() == {}


@pytest.mark.skipif(not shutil.which("sh"), reason="It needs a POSIX shell.")
@pytest.mark.parametrize("command", ["learn", "doctor"])
def test_a_deleted_working_directory(home, command):
    (home / "gone").mkdir()
    wrapper = "sh", "-c", 'rmdir "$(pwd)" && exec "$@"', "sh"
    assert "folder no longer exists" in processes.run(Repo(home / "gone"), command, wrapper=wrapper, status=1)
