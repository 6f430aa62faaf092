"""Clones whose origins are spelled through ssh aliases and `insteadOf`."""

import json
import shutil

import pytest

from tests.store.test_released_stores import STORES
from tests.support.repo import Repo
from updater.workspace.locating import workspace_of
from updater.workspace.origin import alias_of

REAL, WORK = "https://github.com/acme/app.git", "git@work:acme/app.git"
ALIAS = "Host work\n  HostName github.com\n"
GERMAN, TABS = "Answer in German.", "Use tabs."


def configure(home, ssh="", **rewrites):
    """`rewrites` has each prefix, by the URL that takes its place."""
    Repo(home).write(".ssh/config", ssh)
    for base, start in rewrites.items():
        Repo(home).git("config", "--global", "--add", f"url.{base}.insteadOf", start)


def ids(home, *origins):
    return [Repo.create(home / f"clone{n}", origin).json("status")["workspace"] for n, origin in enumerate(origins)]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("origin", "ssh", "rewrites"),
    [
        (WORK, ALIAS, {}),
        ("ssh://git@Work/acme/app", "\ufeffhost a work\r\n\thostname=GitHub.com\r\n", {}),
        ("git@github.com-work:acme/app", "Host github.com-*\nHostName github.com\n", {}),
        (WORK, "Host work\nHostName ssh.github.com\nPort 443\n", {}),
        (WORK, f"{ALIAS}ProxyJump bastion\n", {}),
        ("gh:acme/app", "", {"https://github.com/": "gh:", "https://example.com/": "g"}),
        ("acme/app", ALIAS, {"git@work:acme/": "acme/"}),
        ("git@github.com:acme/app", "Host github.com\nHostName ssh.github.com\n", {}),
        ("git@github.com:acme/app", "Host github.com\nHostName 192.0.2.1\n", {}),
        ("git@github.com:acme/app", "", {"https://mirror.example.com/gh/": "https://github.com/"}),
        ("git@github.com:acme/app", "", {"/srv/mirror/": "https://github.com/"}),
    ],
)
def test_it_is_the_real_workspace_under_the_real_id(home, origin, ssh, rewrites, order):
    configure(home, ssh, **rewrites)
    assert ids(home, *[origin, REAL][::order]) == [alias_of("github.com/acme/app")] * 2


def test_an_alias_for_an_address(home):
    configure(home, "Host nas\nHostName 192.0.2.1\nPort 2222\n")
    assert len(set(ids(home, "git@nas:acme/app", "http://192.0.2.1:3000/acme/app"))) == 1


@pytest.mark.parametrize(
    "ssh",
    [
        "Host one\nPort 2201\nHost two\nPort 2202\nHost one two\nHostName localhost\n",
        "Host one\nProxyJump a\nHost two\nProxyCommand ssh -W %h:%p b\nHost one two\nHostName 10.0.0.5\n",
        "Host one\nHostName a.example.com\nHost two\nHostName b.example.com\n",
        'Match exec "false"\nHostName example.com\n',
    ],
)
def test_aliases_that_may_be_two_servers_stay_apart(home, ssh):
    configure(home, ssh)
    assert len(set(ids(home, "git@one:acme/app", "git@two:acme/app"))) == 2


def test_neither_ssh_settings_for_https_nor_a_rewrite_for_pushing_counts(home):
    configure(home, "Host *\nHostName github.com\n")
    Repo(home).git("config", "--global", "url.https://github.com/.pushInsteadOf", "https://example.com/")
    assert len(set(ids(home, REAL, "https://example.com/acme/app"))) == 2


@pytest.mark.parametrize("start", ["real", "aliased", "real, with the other gone"])
def test_workspaces_that_were_apart_join_with_their_cards_and_restrictions(home, start):
    real, aliased = Repo.create(home / "real", REAL), Repo.create(home / "aliased", WORK)
    real.run("cards", "add", "--private", GERMAN)
    aliased.run("cards", "add", "--private", TABS)
    aliased.run("config", "set", "write", "never", "--workspace")
    if "gone" in start:
        shutil.rmtree(aliased.root)
    configure(home, ALIAS)
    here = aliased if start == "aliased" else real
    assert sorted(here.cards("live")) == [GERMAN, TABS]
    assert here.json("status")["workspace"] == alias_of("github.com/acme/app")
    assert here.json("config", "get", "write") == "never"


def test_a_released_store_that_knew_only_the_alias(home):
    (home / ".learnmd").mkdir()
    shutil.copy(STORES / "1/learnmd.db", home / ".learnmd")
    configure(home, "Host example.com\nHostName git.example.org\n")
    now = Repo.create(home / "real", "https://git.example.org/acme/shop").json("cards", "list")
    then = json.loads((STORES / "1/cards.json").read_text())
    assert {card["id"] for card in then} == {card["id"] for card in now} != set()


def test_joining_doubles_no_bullet(home):
    real, aliased = Repo.create(home / "real", REAL), Repo.create(home / "aliased", WORK)
    real.run("cards", "add", TABS)
    shutil.copy(real.agents_md, aliased.agents_md)
    aliased.run("sync")
    configure(home, ALIAS)
    for each in aliased, real, aliased:
        each.run("learn")
        assert each.bullets() == [TABS]


@pytest.mark.parametrize("where", [0, 1])
@pytest.mark.parametrize("deleted", ["before", "after"])
@pytest.mark.parametrize("adopted", [False, True])
def test_a_rule_that_both_had_becomes_one_card(home, adopted, deleted, where):
    clones = Repo.create(home / "aliased", WORK), Repo.create(home / "real", REAL)
    for each in clones:
        if adopted and each is clones[1]:
            shutil.copy(clones[0].agents_md, each.agents_md)
        else:
            each.run("cards", "add", TABS)
            each.run("cards", "add", "Use zsh.")
        each.commit(ago=60)
        each.run("sync")

    def learn():
        for each in clones:
            each.run("learn")
        return sorted(
            (card["text"], card["status"]) for card in each.json("cards", "list") if card["reason_code"] != "duplicate"
        )

    if deleted == "after":
        configure(home, ALIAS)
        assert learn() == [(TABS, "live"), ("Use zsh.", "live")]
    clones[where].write("AGENTS.md", clones[where].agents_md.read_text().replace(f"- {TABS}\n", ""))
    clones[where].run("sync")
    configure(home, ALIAS)
    assert learn() == [(TABS, "rejected"), ("Use zsh.", "live")]
    assert clones[where].bullets() == ["Use zsh."]


def test_nothing_splits_when_the_alias_is_taken_away(home):
    configure(home, ALIAS)
    real, aliased = Repo.create(home / "real", REAL), Repo.create(home / "aliased", WORK)
    aliased.run("cards", "add", "--private", GERMAN)
    configure(home)
    aliased.git("config", "core.abbrev", "9")
    assert list(aliased.cards()) == list(real.cards()) == [GERMAN]


@pytest.mark.parametrize("origin", ["ssh://work/acme/app", "ssh://gh/acme/app"])
def test_an_origin_that_an_agent_recorded(home, origin):
    configure(home, ALIAS, **{"https://github.com/": "gh:"})
    ctx = Repo.create(home / "real", REAL).context()
    assert workspace_of(ctx.store, str(home / "gone"), origin) == ctx.workspace
    assert workspace_of(ctx.store, str(home / "gone"), f"{origin}-two") is None
