"""Clones whose origins are spelled through ssh aliases and `insteadOf`."""

import json
import shutil

import pytest

from tests.store.test_released_stores import STORES
from tests.support.hooks import Chat
from tests.support.repo import Repo
from updater.app.curate.opening import open_context
from updater.store.database import Store
from updater.workspace import autolearn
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
    configure(home, "Host nas\nHostName 192.0.2.1\nUser git\nPort 22\n")
    assert len(set(ids(home, "git@nas:acme/app", "http://192.0.2.1:3000/acme/app"))) == 1


@pytest.mark.parametrize(
    "ssh",
    [
        "Host one\nPort 2201\nHost two\nPort 2202\nHost one two\nHostName localhost\n",
        "Host one\nProxyJump a\nHost two\nProxyCommand ssh -W %h:%p b\nHost one two\nHostName 10.0.0.5\n",
        "Host one\nHostName a.example.com\nHost two\nHostName b.example.com\n",
        'Match exec "false"\nHostName example.com\n',
        "Host one\nPort 2201\nHost two\nPort 2202\nHost one two\nHostName example.com\n",
        "Host one\nPort 443\nHost one two\nHostName example.com\n",
        'Match host one exec "true"\nPort 2201\nHost one two\nHostName example.com\n',
    ],
)
def test_aliases_that_may_be_two_servers_stay_apart(home, ssh):
    configure(home, ssh)
    assert len(set(ids(home, "git@one:acme/app", "git@two:acme/app"))) == 2


@pytest.mark.parametrize(
    ("ssh", "rewrites", "origin"),
    [
        ("Host one\nUser a\nHost two\nUser b\n", {}, "{0}:app"),
        ("Host one\nUser a\n", {}, "ssh://{0}/app"),
        ("", {}, "{0}@{0}:app"),
        ("", {}, "ssh://git@{0}:220{1}/app"),
        ("", {"a@example.com:": "one:", "b@example.com:": "two:"}, "{0}:app"),
        ("", {"https://example.com:8443/": "one:", "https://example.com:8444/": "two:"}, "{0}:app"),
    ],
)
def test_two_accounts_or_ports_of_one_host_stay_apart(home, ssh, rewrites, origin):
    configure(home, f"{ssh}Host one two\nHostName example.com\n", **rewrites)
    assert len(set(ids(home, origin.format("one", 1), origin.format("two", 2)))) == 2


@pytest.mark.parametrize("is_gone", [False, True])
def test_an_alias_that_is_pointed_elsewhere_joins_nothing_more(home, is_gone):
    configure(home, "Host work\nHostName git.example.com\n")
    (old := Repo.create(home / "old", WORK)).run("cards", "add", "--private", GERMAN)
    if is_gone:
        shutil.rmtree(old.root)
    configure(home, ALIAS)
    Repo.create(home / "again", WORK).run("status")
    assert Repo.create(home / "new", REAL).cards() == {}


def test_what_an_alias_meant_to_a_deleted_clone_is_not_guessed(home):
    (old := Repo.create(home / "old", WORK)).run("cards", "add", "--private", GERMAN)
    shutil.rmtree(old.root)
    configure(home, ALIAS)
    assert Repo.create(home / "new", REAL).cards() == {}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("were_known", [False, True])
def test_a_join_is_told_once_with_both_origins(home, order, were_known):
    first, second = (Repo.create(home / name, url) for name, url in [("real", REAL), ("aliased", WORK)][::order])
    if not were_known:
        configure(home, ALIAS)
    assert "one repository" not in first.run("status").stderr
    if were_known:
        second.run("status")
        configure(home, ALIAS)
    assert "github.com/acme/app and work/acme/app are one repository" in second.run("status").stderr
    assert "one repository" not in second.run("status").stderr + first.run("status").stderr
    assert "one repository" in str(Chat(first).start())


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("is_known", [False, True])
def test_an_excluded_clone_is_joined_only_once_it_is_allowed(home, order, is_known):
    secret, other = (Repo.create(home / name, url) for name, url in [("real", REAL), ("aliased", WORK)][::order])
    secret.run("cards", "add", "--private", GERMAN)
    (other if is_known else secret).run("config", "set", "exclude", secret.root)
    configure(home, ALIAS)
    assert other.cards() == {}
    other.run("config", "unset", "exclude")
    assert list(other.cards()) == [GERMAN]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("name", "one", "other", "joined"),
    [
        ("write", "never", None, "never"),
        ("write", "never", "review", "never"),
        ("preferences", "private", "shared", "private"),
        ("backend", "none", "local", "none"),
        ("backend", "local", "claude-cli", "local"),
        ("backend", "ollama", "openai", "local"),
        ("backend", "ollama", None, "ollama"),
    ],
)
def test_the_stricter_setting_holds_from_the_command_that_joins(home, monkeypatch, order, name, one, other, joined):
    monkeypatch.delenv("LEARNMD_BACKEND", raising=False)
    clones = [Repo.create(home / "real", REAL), Repo.create(home / "aliased", WORK)][::order]
    for clone, value in zip(clones, (one, other), strict=True):
        clone.run(*(("config", "set", name, value, "--workspace") if value else ("status",)))
    configure(home, ALIAS)
    assert getattr(open_context(Store.open(), str(clones[1].root)).settings, name) == joined


def test_so_do_autolearn_off_and_a_restriction_that_one_had_from_the_top(home):
    real, aliased = Repo.create(home / "real", REAL), Repo.create(home / "aliased", WORK)
    aliased.run("config", "set", "write", "never")
    aliased.run("autolearn", "off")
    real.run("config", "set", "write", "auto", "--workspace")
    real.run("autolearn", "on")
    configure(home, ALIAS)
    assert real.json("config", "get", "write") == "never" and not autolearn.read(real.context()).enabled


def test_they_stay_apart_if_the_stricter_setting_cannot_be_saved(home):
    real, aliased = Repo.create(home / "real", REAL), Repo.create(home / "aliased", WORK)
    aliased.run("config", "set", "write", "never", "--workspace")
    real.run("config", "set", "write", "auto", "--workspace")
    shutil.rmtree(home / ".learnmd/locks")
    (home / ".learnmd/locks/config").mkdir(parents=True)  # unlike permissions, this stops root too
    configure(home, ALIAS)
    assert [each.json("config", "get", "write") for each in (real, aliased)] == ["auto", "never"]


@pytest.mark.parametrize(
    ("name", "text"), [(".ssh/conf.d/work", ALIAS), ("my work", '[url "git@github.com:"]\ninsteadOf = git@work:\n')]
)
def test_a_name_that_is_added_to_an_included_file(home, name, text):
    configure(home, "Include other conf.d/*\n")
    Repo(home).git("config", "--global", "includeIf.gitdir:~/aliased/.path", "~/my work")
    real, aliased = Repo.create(home / "real", REAL), Repo.create(home / "aliased", WORK)
    real.run("cards", "add", "--private", GERMAN)
    assert aliased.cards() == {}
    Repo(home).write(name, text)
    assert list(aliased.cards()) == [GERMAN]


def test_neither_ssh_settings_for_https_nor_a_rewrite_for_pushing_counts(home):
    configure(home, "Host *\nHostName github.com\n")
    Repo(home).git("config", "--global", "url.https://github.com/.pushInsteadOf", "https://example.com/")
    assert len(set(ids(home, REAL, "https://example.com/acme/app"))) == 2


@pytest.mark.parametrize("start", ["real", "aliased"])
def test_workspaces_that_were_apart_join_with_their_cards_and_restrictions(home, start):
    real, aliased = Repo.create(home / "real", REAL), Repo.create(home / "aliased", WORK)
    real.run("cards", "add", "--private", GERMAN)
    aliased.run("cards", "add", "--private", TABS)
    aliased.run("config", "set", "write", "never", "--workspace")
    configure(home, ALIAS)
    here = aliased if start == "aliased" else real
    assert sorted(here.cards("live")) == [GERMAN, TABS]
    assert here.json("status")["workspace"] == alias_of("github.com/acme/app")
    assert here.json("config", "get", "write") == "never"


def test_a_released_store_that_knew_only_the_alias(home):
    (home / ".learnmd").mkdir()
    shutil.copy(STORES / "1/learnmd.db", home / ".learnmd")
    configure(home, "Host example.com\nHostName git.example.org\n")
    Repo.create(home / "aliased", "git@example.com:acme/shop").run("status")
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


def test_a_wrong_join_is_parted_as_the_docs_say(home):
    configure(home, ALIAS)
    real, aliased = Repo.create(home / "real", REAL), Repo.create(home / "aliased", WORK)
    real.run("cards", "add", "--private", GERMAN)
    assert list(aliased.cards()) == [GERMAN]
    aliased.git("remote", "rename", "origin", "upstream")
    aliased.run("cards", "add", "--private", TABS)
    assert (list(real.cards()), list(aliased.cards())) == ([GERMAN], [TABS])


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
