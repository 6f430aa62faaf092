"""A Jujutsu checkout is one workspace."""

import shutil

import pytest

from tests.support import jujutsu
from tests.support.hooks import Chat, context_of, settle
from tests.support.repo import Repo
from updater.agents_md.versions import has_other_committers

ORIGIN, PNPM, GERMAN = "https://example.com/acme/shop", "Always use pnpm.", "Answer in German."


@pytest.mark.parametrize("colocated", [False, True])
@pytest.mark.parametrize("origin", [None, ORIGIN])
def test_its_folders_and_workspaces_share_cards_and_transcripts(home, colocated, origin):
    main = jujutsu.checkout(home / "shop", origin, colocated)
    second, inner = jujutsu.workspace(main, home / "two"), jujutsu.workspace(main, main.root / "ws/3", absolute=True)
    api = Repo(second.write("api/main.py", "").parent)
    api.run("cards", "add", "--private", GERMAN)
    api.say(PNPM)
    api.run("learn")
    assert list(home.rglob("AGENTS.md")) == [second.agents_md]
    for each in main, inner, api:
        assert sorted(each.cards("live")) == [PNPM, GERMAN]
        assert GERMAN in context_of(Chat(each).start())
    settle()
    api.say("Never push to main.")
    shutil.rmtree(second.root)
    assert [each["text"] for each in main.json("excerpts")] == ["Never push to main."]


def test_it_is_known_by_its_origin_and_not_by_the_repository_around_it(repo, home):
    inside = jujutsu.checkout(repo.root / "lib", ORIGIN)
    Repo.create(home / "clone", "git@example.com:acme/shop.git").run("cards", "add", "--private", GERMAN)
    repo.run("cards", "add", "--private", PNPM)
    assert list(inside.cards()) == [GERMAN]


def test_a_moved_one_keeps_its_cards_and_another_in_its_place_gets_none(home):
    repo = jujutsu.checkout(home / "shop")
    repo.run("cards", "add", "--private", GERMAN)
    assert repo.json("status")["workspace"].endswith("_shop")
    repo.root.rename(home / "store")
    assert jujutsu.checkout(home / "shop").cards() == {}
    assert list(Repo(home / "store").cards()) == [GERMAN]


def test_what_its_folders_learned_as_plain_ones_is_kept(home):
    top = Repo(home / "shop")
    api = Repo(top.write("api/main.py", "").parent)
    top.run("cards", "add", "--private", GERMAN)
    api.run("cards", "add", "--private", PNPM)
    (jujutsu.checkout(home / "new").root / ".jj").rename(top.root / ".jj")
    assert sorted(top.cards("live")) == sorted(api.cards("live")) == [PNPM, GERMAN]


@pytest.mark.parametrize("entry", ["example.com/acme", "~/shop"])
def test_exclude_covers_its_other_workspaces(home, entry):
    second = jujutsu.workspace(jujutsu.checkout(home / "shop", ORIGIN), home / "two")
    second.say(PNPM)
    second.run("config", "set", "exclude", entry)
    assert "excluded" in second.run("learn", status=None).output
    assert second.bullets() == []


def test_a_workspace_whose_repository_is_gone_says_so(home):
    second = jujutsu.workspace(Repo(home / "gone"), home / "two")
    assert "jj status" in second.run("status", status=1).stderr


@pytest.mark.parametrize("colocated", [False, True])
@pytest.mark.parametrize("committed", [False, True])
def test_a_commit_without_a_bullet_rejects_nothing(home, colocated, committed):
    repo = jujutsu.checkout(home / "shop", colocated=colocated)
    repo.say(PNPM, "Never push to main.")
    repo.run("learn")
    whole = repo.agents_md.read_text()
    if colocated and committed:
        repo.commit()
    repo.write("AGENTS.md", whole.replace(f"- {PNPM}\n", ""))  # as `jj edit` does
    repo.run("sync")
    assert repo.cards()[PNPM]["status"] == "candidate"
    repo.write("AGENTS.md", whole)
    repo.run("sync")
    assert repo.cards()[PNPM]["status"] == "live"


def test_other_peoples_commits_are_seen_without_a_git_folder(home):
    main = jujutsu.checkout(home / "shop", colocated=True)
    second = jujutsu.workspace(main, home / "two")
    assert not has_other_committers(second.context().checkout)
    main.commit(email="teammate@example.com")
    assert has_other_committers(second.context().checkout)
