import shutil

import pytest

from tests.support.repo import Repo
from tests.support.transcripts import Session, queued, texts

RULE = "Always use pnpm instead of npm."
FILES = ["web/a.ts", "web/b.ts", "web/c.ts"]


def claimed(repo):
    for name in FILES:
        repo.write(name, "")
    s = Session("/gone/any")
    s.add(*(row for name in FILES for row in s.tool("Read", {"file_path": f"/gone/any/{name}"})))
    s.add(s.user("Use tabs.", timestamp=None))
    return s


def test_a_linked_folder_is_learned_from(repo):
    repo.say(RULE, cwd="/workspaces/shop")
    assert "1 session" in repo.run("link", "/workspaces/shop/").stdout
    repo.run("learn")
    assert repo.bullets() == [RULE]


def test_paths_are_relative_to_the_top_whichever_folder_is_linked(ctx, repo):
    repo.write("web/a.ts", "")
    repo.say("Use tabs.", cwd="/trees/one/web")
    repo.say("Use make.", cwd="/trees/two")
    repo.run("link", "/trees")
    assert [e.cwd for e in queued(ctx)] == ["web", ""]


def test_the_longest_link_wins_and_a_repository_counts_as_one(ctx, repo, home):
    for name in "a", "a/b", "a/b/c":
        repo.say(f"Use {name} here.", cwd=home / "code" / name)
    Repo.create(home / "code/blog").say("Use rake.")
    repo.say("Use tabs.")
    for command, path in ("link", "code"), ("unlink", "code/a/b"), ("link", "code/a/b/c"), ("unlink", ""):
        repo.run(command, home / path)
    assert texts(ctx) == ["Use a here.", "Use a/b/c here.", "Use tabs."]


def test_a_repository_put_at_a_linked_path_is_its_own(ctx, repo, home):
    repo.run("link", home / "later")
    Repo.create(home / "later").say("Use rake.")
    assert texts(ctx) == []


def test_unlinking_overrides_a_claim_and_linking_brings_the_excerpts_back(ctx, repo):
    s = claimed(repo)
    s.add(s.user("Use make.", timestamp=None))
    assert texts(ctx) == ["Use tabs.", "Use make."]
    assert repo.json("link")["claimed"] == [{"path": "/gone/any", "sessions": 1}]
    assert "2 excerpts" in repo.run("unlink", "/gone/any").stdout
    assert texts(ctx) == []
    assert repo.json("link") == {
        "links": [{"path": "/gone/any", "belongs": False}],
        "claimed": [],
        "unproven": [],
        "earlier": [],
    }
    repo.run("link", "/gone/any")
    assert texts(ctx) == ["Use tabs.", "Use make."]


def test_unlinking_leaves_the_rest_of_a_session(ctx, repo):
    s = Session(repo.root)
    s.add(s.user("Use tabs."), s.user("Use make.", cwd=str(repo.root / "vendor")))
    assert len(texts(ctx)) == 2
    repo.run("unlink", "vendor")
    assert texts(ctx) == texts(ctx, reread=True) == ["Use tabs."]


def test_a_folder_is_linked_to_one_workspace(ctx, repo, home):
    claimed(repo)
    assert texts(ctx) == ["Use tabs."]
    other = Repo.create(home / "other")
    other.run("link", "/gone/any")
    assert texts(other.context()) == ["Use tabs."] and texts(ctx) == []
    assert "no longer linked" in repo.run("link", "/gone/any").stderr
    assert other.json("link")["links"] == []
    assert texts(ctx) == ["Use tabs."] and texts(other.context()) == []


@pytest.mark.parametrize(
    ("command", "path", "message"),
    [
        ("link", "/", "every project"),
        ("unlink", "/", "every project"),
        ("link", "~", "every project"),
        ("link", "", "not a folder"),
        ("link", ".git/HEAD", "not a folder"),
        ("link", "../other", "another workspace"),
        ("link", "/secret/shop", "excluded"),
        ("unlink", ".", "this checkout"),
    ],
)
def test_bad_paths_are_refused(repo, home, monkeypatch, command, path, message):
    monkeypatch.setenv("LEARNMD_EXCLUDE", "/secret")
    Repo.create(home / "other")
    assert message in repo.run(command, path, status=1).stderr
    assert "No folder is linked" in repo.run("link").stdout


def test_links_follow_a_merge(repo, home):
    clone = Repo.create(home / "clone", "git@example.com:acme/shop.git")
    clone.run("status")
    repo.run("link", "/gone/any")
    repo.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    repo.run("status")
    assert clone.json("link")["links"] == [{"path": "/gone/any", "belongs": True}]


def test_links_travel_in_a_dump(repo, home):
    repo.run("link", "/gone/any")
    repo.run("unlink", "/gone/any/vendor")
    links = repo.json("link")["links"]
    repo.run("export", "--all", home / "dump")
    shutil.rmtree(home / ".learnmd")
    repo.run("import", home / "dump")
    assert repo.json("link")["links"] == links


def test_forgetting_a_workspace_ends_its_links_but_lets_nothing_in(ctx, repo):
    claimed(repo)
    assert texts(ctx) == ["Use tabs."]
    repo.run("link", "/gone/one")
    repo.run("unlink", "/gone/any")
    repo.run("forget", "--workspace", "--yes")
    assert repo.json("link")["links"] == [{"path": "/gone/any", "belongs": False}]
    repo.run("link", "/gone/any")
    assert texts(ctx) == []
