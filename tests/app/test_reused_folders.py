"""A repository in a folder that another one had is not given that one's sessions. A fresh clone keeps its own."""

import shutil
import time

import pytest

from tests.app.test_lost_folders import ORIGIN, OTHER, OWN, fill, work
from tests.support.repo import Repo
from tests.support.transcripts import NOON, append

OLD, NEW = "The Zanzibar deal closes in March.", "Always use tabs."
CLIENT = "https://example.com/client/shop"


def read(repo):
    return [each["text"] for each in repo.json("excerpts")]


def codex(home, folder, text, **git):
    header = {"id": text, "cwd": str(folder), "source": "cli", "git": git}
    rows = ("session_meta", header), ("event_msg", {"type": "user_message", "message": text})
    lines = ({"timestamp": NOON.replace("2027", "2020"), "type": kind, "payload": payload} for kind, payload in rows)
    append(home / f".codex/sessions/{len(text)}.jsonl", *lines)


@pytest.mark.parametrize("command", ["status", "excerpts"])
@pytest.mark.parametrize("origin", [ORIGIN, None])
@pytest.mark.parametrize("is_moved_in", [False, True])
def test_the_sessions_of_the_repository_that_was_seen_there_are_left_out(home, command, origin, is_moved_in):
    if is_moved_in:
        Repo.create(home / "new", origin)
    repo = fill(Repo.create(home / "shop", CLIENT), OTHER)
    repo.say(OLD)
    repo.run(command)
    repo.root.rename(home / "old")
    (home / "new").rename(repo.root) if is_moved_in else Repo.create(repo.root, origin)
    repo.say(NEW, ago=7200)
    assert read(repo) == [NEW]


def test_they_are_named_and_can_be_linked(home):
    repo = Repo.create(home / "shop", CLIENT)
    repo.run("status")
    repo.say(OLD, session="resumed")
    shutil.rmtree(repo.root)
    Repo.create(repo.root, ORIGIN).say("Go on with the cart.", session="resumed")
    line = f"Left out 1 session from before this repository was in {repo.root}."
    assert line in repo.run("learn").stderr and line not in repo.run("learn").stderr
    assert line in repo.run("status").stdout and read(repo) == []
    repo.run("link", repo.root)
    assert OLD in read(repo) and repo.json("status")["earlier"] == []


@pytest.mark.parametrize("is_seen", [False, True])
@pytest.mark.parametrize("url", [ORIGIN, "ex:acme/shop"])
def test_a_fresh_clone_keeps_its_history(home, is_seen, url):
    repo = fill(Repo.create(home / "shop", ORIGIN), OWN)
    repo.git("config", "--global", "url.git@example.com:.insteadOf", "ex:")
    Repo.create(home / "second", ORIGIN).run("status")
    if is_seen:
        repo.run("status")
    repo.say(NEW)
    work(repo.root, "Use make.", OWN)
    repo.root.rename(home / "old")
    Repo(home).git("clone", "-q", "old", "shop")
    repo.git("remote", "set-url", "origin", url)
    assert sorted(read(repo)) == [NEW, "Use make."]


def test_a_new_origin_is_no_new_repository(home):
    repo = Repo.create(home / "shop", CLIENT)
    Repo.create(home / "second", CLIENT).run("status")
    repo.say(NEW)
    repo.run("excerpts")
    repo.git("remote", "set-url", "origin", ORIGIN)
    assert read(repo) == [NEW]


def test_a_repository_that_was_never_seen_is_told_by_its_files(home):
    work(home / "shop", OLD, OTHER)
    work(home / "shop", "The buyer is nervous.")
    work(home / "shop", NEW, OWN)
    work(home / "shop", "Use make.")
    assert read(fill(Repo.create(home / "shop", ORIGIN), OWN)) == [NEW, "Use make."]


def test_sessions_in_a_worktree_inside_the_checkout_are_no_strangers(home):
    work(home / "shop/.claude/worktrees/cart", NEW, OWN)
    assert read(fill(Repo.create(home / "shop", ORIGIN), OWN)) == [NEW]


def test_files_outweigh_an_address_that_git_once_printed(home):
    work(home / "shop", NEW, OWN, "git push", f"To {CLIENT}")
    assert read(fill(Repo.create(home / "shop", ORIGIN), OWN)) == [NEW]


def test_or_by_its_origin_unless_its_commit_is_ours(home):
    repo = fill(Repo.create(home / "shop", ORIGIN), OWN)
    codex(home, repo.root, OLD, repository_url=CLIENT, commit_hash="a" * 40)
    codex(home, repo.root, NEW, repository_url=f"{CLIENT}-renamed", commit_hash=repo.git("rev-parse", "HEAD").strip())
    assert read(repo) == [NEW]


@pytest.mark.parametrize("had_files", [False, True])
def test_or_by_being_older_than_the_first_commit_and_every_file(home, had_files):
    repo = Repo(home / "shop")
    if had_files:
        repo.write("plan.md", "")
        time.sleep(0.05)  # file times are coarse
    repo.say(OLD, ago=3600)
    repo.root.mkdir(exist_ok=True)
    repo.git("init", "-q")
    repo.commit()
    assert read(repo) == [OLD] * had_files


def stay(repo, text):
    """learnmd sees the repository, and leaves a session there unread."""
    repo.run("status")
    repo.say(text)
    time.sleep(0.05)  # file times are coarse
    return repo


def move(repo, to):
    moved = Repo(repo.root.rename(to))
    time.sleep(0.05)
    return moved


@pytest.mark.parametrize("order", [1, -1])
def test_each_of_three_in_turn_has_its_own_sessions(home, order):
    rules = [OLD, NEW, "Use make."]
    repos = [move(stay(Repo.create(home / "shop"), rule), home / f"{at}") for at, rule in enumerate(rules)]
    assert [read(repo) for repo in repos[::order]] == [[rule] for rule in rules[::order]]


@pytest.mark.parametrize("is_noticed", [False, True])
@pytest.mark.parametrize("successor", ["plain", "gone"])
def test_a_moved_repository_gets_no_later_session_of_its_old_path(home, is_noticed, successor):
    moved = move(stay(Repo.create(home / "shop"), NEW), home / "store")
    if is_noticed:
        moved.run("status")
    (home / "shop").mkdir()
    Repo(home / "shop").say(OLD)
    if successor == "gone":
        shutil.rmtree(home / "shop")
    assert read(moved) == [NEW]


def test_a_session_that_runs_on_through_a_move_stays_whole(repo, home):
    repo.run("status")
    repo.say(OLD, session="long", ago=60)
    time.sleep(0.05)
    moved = move(repo, home / "store")
    Repo(repo.root).say(NEW, session="long")
    assert read(moved) == [OLD, NEW]


def test_a_repository_that_returns_has_its_own_sessions(home):
    aside = move(stay(Repo.create(home / "shop"), NEW), home / "aside")
    shutil.rmtree(stay(Repo.create(home / "shop", CLIENT), OLD).root)
    assert read(move(aside, home / "shop")) == [NEW]


@pytest.mark.parametrize("was_named", [False, True])
def test_the_sessions_of_an_excluded_repository_cannot_be_linked(home, was_named):
    shutil.rmtree(stay(Repo.create(home / "shop", CLIENT), OLD).root)
    repo = stay(Repo.create(home / "shop", ORIGIN), NEW)
    if was_named:
        repo.run("excerpts")
    repo.run("config", "set", "exclude", "example.com/client")
    assert read(repo) == [NEW] and repo.json("status")["earlier"] == []
    repo.run("link", repo.root)
    assert read(repo) == [NEW]


def test_planning_in_the_empty_folder_is_kept(home):
    repo = Repo(home / "shop")
    repo.root.mkdir()
    time.sleep(0.05)
    repo.say(NEW, ago=3600)
    repo.git("init", "-q")
    assert read(fill(repo, OWN)) == [NEW]


def test_files_that_git_ignores_say_nothing_against_a_clone(home):
    work(home / "shop", NEW, [f"scratch/{name}.py" for name in "xyz"])
    repo = fill(Repo.create(home / "shop", ORIGIN), OWN)
    repo.write(".gitignore", "scratch/")
    repo.write("AGENTS.md", "")
    assert read(repo) == [NEW]


@pytest.mark.parametrize("is_gone", [False, True])
def test_forgetting_a_workspace_from_elsewhere_passes_over_its_unread_sessions(home, is_gone):
    repo = stay(Repo.create(home / "shop", ORIGIN), OLD)
    workspace = repo.json("status")["workspace"]
    if is_gone:
        shutil.rmtree(repo.root)
    Repo.create(home / "other").run("forget", "--workspace", workspace, "--yes")
    assert read(Repo.create(repo.root, ORIGIN) if is_gone else repo) == []
