"""What an entry of `exclude` covers, and which entries are refused."""

import shutil

import pytest

from tests.support.repo import Repo
from updater.recall.snapshot import Snapshot
from updater.workspace.exclusion import Exclusion
from updater.workspace.ssh_config import real_hosts

SSH = """Include conf.d/*
Host other
  HostName example.org
Host w-* !w-home  # clients
  hostname = "Example.com"
Match host probe exec "touch ~/ran"
  HostName example.com
Host probe
  HostName example.net
Host *.short
  HostName %h.example.com
"""


@pytest.fixture(autouse=True)
def aliases(home):
    (home / ".ssh/conf.d").mkdir(parents=True)
    (home / ".ssh/config").write_text(SSH)
    (home / ".ssh/conf.d/work").write_text("Include config\nHost work\r\n\tHostName example.com\r\n")
    with (home / ".gitconfig").open("a") as file:
        file.write('[url "git@work:"]\ninsteadOf = ex:\n[url "https://example.com/acme/"]\ninsteadOf = acme:\n')


def covers(entry, folder):
    return Exclusion([str(entry)]).covers(str(folder))


def test_ssh_aliases_are_followed_without_running_anything(home):
    found = [real_hosts(name) for name in ("work", "W-a", "w-home", "probe", "git.short", "plain")]
    assert found == [
        *(["example.com"], ["example.com"], []),
        *(["example.com", "example.net"], ["git.short.example.com"], []),
    ]
    assert not (home / "ran").exists()


def test_every_spelling_of_an_entry_covers_every_spelling_of_its_remote(home):
    remotes = "git@work:Acme/app.git ex:acme/app acme:app ssh://git@ssh.example.com:443/acme/app undefined:acme/app"
    others = "git@other:acme/app.git https://example.com/acme-labs/app ex:me/acme"
    entries = """example.com/acme EXAMPLE.com/acme/App.git/ git@example.com:acme work:acme/app work/acme ex:acme acme:
        https://example.com/acme/app/tree/main example.com:8443/acme example.com/acme/* */acme/a?p
        https://example.com/acme/app/any/page/ https://example.com/orgs/acme/repositories example.com/acme/app.git/x"""
    repos = {url: Repo.create(home / str(n), url) for n, url in enumerate([*remotes.split(), *others.split()])}
    for entry in entries.split():
        repos["acme:app"].run("config", "set", "exclude", entry)
        covered = [url for url, repo in repos.items() if covers(entry, repo.root)]
        assert covered == remotes.split() + others.split()[: entry.startswith("*")], entry


@pytest.mark.parametrize(
    "entry",
    [
        "~/clients",
        "~/CLIENTS/",
        "~/cl*",
        "~/clients/*",
        "$HOME/clients/a [1]/.git",
        "**/clients",
        "~/**/a*",
        "~/link/*",
    ],
)
def test_a_folder_with_its_worktrees_and_clones(home, repo, entry):
    client = Repo.create(home / "clients/a [1]")
    (home / "link").symlink_to(home / "clients")
    client.git("worktree", "add", "-q", home / "tree")
    client.git("clone", "-q", ".", home / "copy")
    repo.run("config", "set", "exclude", entry)
    assert all(covers(entry, home / name) for name in ("clients/a [1]/src", "link/a [1]", "tree", "copy"))
    assert not covers(entry, repo.root)


def test_a_project_that_is_linked_into_an_excluded_folder(home, repo):
    (home / "clients").mkdir()
    (home / "clients/a").symlink_to(repo.root)
    assert covers("~/clients", repo.root) and covers("~/clients/*", repo.root)


def test_an_entry_below_a_remote_covers_no_other(home):
    app = Repo.create(home / "app", "acme:app")
    assert not any(covers(f"example.com/acme/{rest}", app.root) for rest in ("lib/app", "*/secret", "app-x/issues"))


@pytest.mark.parametrize("entry", ["~/Desktop", "~/Desktop/*"])
def test_a_shortcut_to_a_folder_above_covers_nothing(home, repo, entry):
    (home / "Desktop").mkdir()
    (home / "Desktop/Home").symlink_to(home)
    assert not covers(entry, repo.root)


def test_learn_names_the_entry_and_tells_hooks_of_a_new_link(home, repo):
    (home / "clients").mkdir()
    repo.run("sync")
    repo.run("config", "set", "exclude", "/other", "~/clients")
    (home / "clients/a").symlink_to(repo.root)
    assert "take ~/clients out" in repo.run("learn", status=1).stderr
    assert Snapshot.read(str(repo.root)).excludes(str(repo.root))


@pytest.mark.parametrize("is_git", [True, False])
@pytest.mark.parametrize("part", ["", "vendor"])
def test_a_checkout_stays_covered_when_it_is_renamed(home, is_git, part):
    old = Repo.create(home / "old") if is_git else Repo(home / "old")
    (old.root / "vendor").mkdir(parents=True)
    old.run("config", "set", "exclude", old.root / part)
    new = Repo(old.root.rename(home / "new"))
    exclusion = Exclusion([str(old.root / part)], new.context().store)
    assert [exclusion.covers(str(new.root / each)) for each in ("vendor/a", "src")] == [True, not part]


def test_an_excluded_worktree_is_no_earlier_name_of_its_checkout(home, repo, ctx):
    repo.git("worktree", "add", "-q", home / "tree")
    repo.run("config", "set", "exclude", "/other")
    assert not Exclusion([str(home / "tree")], ctx.store).covers(str(repo.root))


def test_an_entry_in_one_workspaces_table_holds_in_the_others(home, repo):
    client = Repo.create(home / "client")
    repo.run("config", "set", "exclude", "~/client", "--workspace")
    assert "is excluded" in client.run("learn", status=1).stderr


def test_a_fork_and_what_is_nested_in_it(home, repo):
    fork = Repo.create(repo.root / "vendor/fork", "https://example.com/me/app")
    fork.git("remote", "add", "upstream", "acme:app")
    nested = Repo.create(fork.root / "lib")
    assert [covers("example.com/acme", each.root) for each in (repo, fork, nested)] == [False, True, True]


def test_dotfiles_do_not_cover_the_projects_below_them(home, repo):
    Repo(home).git("init", "-q")
    Repo(home).git("remote", "add", "origin", "acme:dotfiles")
    assert covers("acme:", home / "notes") and not covers("acme:", repo.root)


def test_what_is_gone_is_known_by_the_store_or_by_its_recorded_origin(home, repo, ctx):
    repo.git("worktree", "add", "-q", home / "tree")
    repo.run("config", "set", "exclude", repo.root / "client")
    shutil.rmtree(home / "tree")
    exclusion = Exclusion([str(repo.root / "client"), "example.com/acme"], ctx.store)
    assert exclusion.covers(str(home / "tree/client/a")) and not exclusion.covers(str(home / "tree/src"))
    origins = "ssh://work/acme/app", "ssh://acme/app", "ssh://other/acme/app"
    assert [exclusion.covers("/gone", origin) for origin in origins] == [True, True, False]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        *((entry, "neither") for entry in ("acme/secret", "clients", "~nobody-here/a", "!example.com/a", r"C:\a")),
        *((entry, "several") for entry in ("~/a,~/b", "~/a ~/b", "~/{a,b}", "example.com/a example.com/b")),
        ("$UNSET/a", "variable"),
    ],
)
def test_an_entry_that_cannot_work_is_refused_or_pauses_learning(home, repo, entry, cause):
    assert cause in repo.run("config", "set", "exclude", entry, status=1).stderr
    (home / ".learnmd/config.toml").write_text(f"exclude = ['{entry}']")
    for command in ["learn"], ["prompt"], ["import", "."], ["suggest"]:
        assert cause in repo.run(*command, status=1).stderr


def test_a_faulty_entry_lifts_no_other(home, repo):
    repo.run("config", "set", "exclude", "/a")
    (home / ".learnmd/config.toml").write_text("exclude = ['a', '/b']")
    assert {"/a", "/b"} <= set(repo.json("config", "get", "exclude"))


def test_a_url_that_the_variable_cuts_in_two_is_named(repo, monkeypatch):
    monkeypatch.setenv("LEARNMD_EXCLUDE", "git@example.com:acme")
    assert "'acme' of LEARNMD_EXCLUDE" in repo.run("learn", status=1).stderr


def test_no_narrower_setting_lifts_an_entry(repo, monkeypatch):
    repo.run("config", "set", "exclude", "/a")
    repo.run("config", "set", "exclude", "/b", "--workspace")
    monkeypatch.setenv("LEARNMD_EXCLUDE", "/c")
    assert repo.json("config", "get", "exclude") == ["/a", "/b", "/c"]


def test_setting_it_says_what_each_entry_covers(home, repo):
    client = Repo.create(home / "client", "acme:app")
    ours, theirs = (each.json("status")["workspace"] for each in (repo, client))
    repo.write("private/notes", "")
    repo.run("config", "set", "exclude", "/old")
    said = repo.run("config", "set", "exclude", "example.com/acme", "private", "~/typo", "example.org").stderr
    assert said.splitlines()[1:] == [
        f"example.com/acme covers {client.root} ({theirs}).",
        f"{repo.root}/private covers part of {repo.root} ({ours}).",
        "~/typo covers no known workspace, and no such folder exists.",
        "example.org covers no known workspace.",
        "/old is no longer on the list.",
    ]


def test_hooks_get_the_same_verdicts(home, repo, monkeypatch):
    repo.git("worktree", "add", "-q", tree := home / "tree")
    Repo(tree).run("sync")
    repo.run("config", "set", "exclude", "~/shop/*/Client-*-x", "example.com/acme")
    snapshot = Snapshot.read(str(tree))
    assert [snapshot.excludes(str(tree / each)) for each in ("", "a", "a/client-b-x/src")] == [False, False, True]
    repo.git("remote", "add", "upstream", "new.alias:acme/app")
    Repo(tree).run("sync")
    assert not Snapshot.read(str(tree)).setup_changes()
    (home / ".ssh/config").write_text("Host new.alias\nHostName example.com\n")
    assert Snapshot.read(str(tree)).setup_changes()
    Repo(tree).run("sync")
    assert Snapshot.read(str(tree)).excludes(str(tree))
    monkeypatch.setenv("LEARNMD_EXCLUDE", "/elsewhere")
    assert Snapshot.read(str(tree)).setup_changes()
