import hashlib
import shutil

import pytest

from tests.support.repo import Repo
from updater.store.database import Store
from updater.workspace.locating import locate, workspace_of
from updater.workspace.origin import canonical_origin


@pytest.mark.parametrize(
    "url",
    [
        "git@github.com:acme/shop.git",
        "github.com:/acme/shop",
        "https://github.com/acme/shop",
        "https://GitHub.com/acme/shop.git/",
        "https://dev:p@ss@github.com:8443/acme/shop.git",
        "ssh://git@github.com:22/acme/shop.git",
        "git://github.com/acme/shop.git",
    ],
)
def test_every_spelling_of_a_remote_is_one_origin(url):
    assert canonical_origin(url) == "github.com/acme/shop"


def test_the_id_is_a_hash_of_the_source_and_a_safe_name(home):
    repo = Repo.create(home / "x", origin="git@github.com:acme/my shop.git")
    digest = hashlib.sha256(b"github.com/acme/my shop").hexdigest()[:12]
    assert repo.json("status")["workspace"] == f"{digest}_my-shop"


def test_clones_worktrees_and_subfolders_pool_their_transcripts(home):
    repo = Repo.create(home / "a", origin="git@github.com:acme/shop.git")
    clone = Repo.create(home / "b", origin="https://github.com/acme/shop")
    stranger = Repo.create(home / "a-b", origin="https://github.com/acme/other")
    repo.git("worktree", "add", "-q", str(home / "tree"))
    (repo.root / "b").mkdir()
    repo.say("Always use tabs.", cwd=repo.root / "b")
    repo.say("Never push to main.", cwd=home / "tree")
    clone.say("Always use pnpm.")
    stranger.say("Always use yarn.")
    Repo(repo.root / "b").run("learn")
    assert sorted(repo.bullets()) == ["Always use pnpm.", "Always use tabs.", "Never push to main."]
    assert list(home.rglob("AGENTS.md")) == [repo.agents_md]


def test_a_deleted_worktree_still_counts(repo, home):
    repo.git("worktree", "add", "-q", str(home / "tree"))
    repo.run("learn")
    repo.say("Always use tabs.", cwd=home / "tree/src")
    repo.git("worktree", "remove", str(home / "tree"))
    repo.run("learn")
    assert repo.bullets() == ["Always use tabs."]


def test_a_deleted_nested_repository_does_not_join_its_parent(repo, ctx):
    nested = Repo.create(repo.root / "vendor/lib")
    theirs = locate(ctx.store, str(nested.root)).workspace
    shutil.rmtree(nested.root)
    assert workspace_of(ctx.store, str(nested.root)) == theirs != ctx.workspace


@pytest.mark.parametrize("cloned_before", [False, True])
def test_adding_an_origin_keeps_cards_and_settings(repo, home, cloned_before):
    repo.run("cards", "add", "Use tabs.")
    repo.run("config", "set", "write", "never", "--workspace")
    if cloned_before:
        Repo.create(home / "clone", origin="https://example.com/acme/shop").run("cards", "add", "Use pnpm.")
    repo.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    assert "Use tabs." in repo.cards("live")
    assert ("Use pnpm." in repo.cards("live")) == cloned_before
    assert repo.json("config", "get", "write") == "never"


def test_a_renamed_remote_keeps_its_cards_but_another_repository_at_that_path_gets_none(home):
    repo = Repo.create(home / "shop", origin="https://example.com/acme/shop")
    repo.write("own", "history")
    repo.commit()
    repo.run("cards", "add", "Use tabs.")
    repo.git("remote", "set-url", "origin", "https://example.com/acme/store")
    assert list(repo.cards()) == ["Use tabs."]
    shutil.rmtree(repo.root)
    assert Repo.create(repo.root, origin="https://example.com/client/other").cards() == {}


def test_a_plain_folder_is_a_workspace_and_survives_git_init(home):
    folder = Repo(home / "notes é")
    folder.root.mkdir()
    folder.say("Always use tabs.")
    folder.run("learn")
    folder.git("init", "-q")
    assert folder.cards()["Always use tabs."]["evidence"]


def test_git_is_asked_only_on_a_cache_miss(repo, monkeypatch):
    first = locate(Store.open(), str(repo.root))
    monkeypatch.setenv("PATH", "")
    assert locate(Store.open(), str(repo.root)).alias == first.alias
