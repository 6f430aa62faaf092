"""A session that steps into a submodule keeps its own checkout's cards. What is said there is the submodule's."""

import shutil

import pytest

from tests.support.hooks import Chat, context_of, fire
from tests.support.repo import Repo
from tests.support.submodules import add_submodule
from updater.workspace import cadence

FRENCH, TABS, PNPM = "Reply in French.", "Use tabs.", "Always use pnpm."
CARD, ASKING = "Refunds go through the ledger service.", "Why do refunds skip the ledger service?"


@pytest.fixture
def library(repo, home):
    original = Repo.create(home / "lib")
    add_submodule(original, Repo.create(home / "core"), "core")
    library = add_submodule(repo, original, "vendor/my lib #2")
    repo.run("cards", "add", "--private", FRENCH)
    library.run("cards", "add", "--private", TABS)
    return library


def given(reply):
    return [text for text in (FRENCH, TABS, CARD) for _ in range(str(reply).count(text))]


def step(repo, session, cwd, text):
    """Go on with a Claude Code transcript in another folder."""
    rows = repo.say(text, session=session.stem, cwd=cwd)
    with session.open("a") as file:
        file.write(rows.read_text())
    rows.unlink()


def said(repo):
    return [each["text"] for each in repo.json("excerpts")]


def test_it_keeps_its_cards_and_gains_the_submodules(chat, repo, library, ctx):
    repo.run("cards", "add", "--private", "--when-relevant", CARD)
    assert given(chat.start()) == [FRENCH]
    chat.repo = library
    assert given(chat.prompt(ASKING)) == [TABS, CARD]
    assert given(chat.prompt(ASKING)) == []
    assert given(chat.start("compact")) == [FRENCH, TABS]
    assert given(chat.fire("SubagentStart", agent_id="a1")) == [FRENCH, TABS, CARD]
    chat.fire("Stop")
    repo.run("sync")
    assert (cadence.of(ctx).total, cadence.of(library.context()).total) == (0, 1)


def test_a_nested_submodule_and_an_agent_that_names_no_project(repo, library):
    event = {"kind": "start", "session": "s", "cwd": str(repo.root)}
    fire("pi", event)
    assert given(fire("pi", event | {"cwd": str(library.root / "core"), "compacted": True})) == [FRENCH]


def test_the_project_folder_stands_in_for_a_start_that_was_not_seen(repo, library):
    project = repo.write("web/index.html", "").parent
    assert given(Chat(library, CLAUDE_PROJECT_DIR=str(project)).start("compact")) == [FRENCH, TABS]


def test_a_session_that_starts_in_the_submodule_is_the_submodules(repo, library):
    chat = Chat(library, CLAUDE_PROJECT_DIR=str(library.root))
    assert given(chat.start()) == given(chat.start("compact")) == [TABS]


def test_a_repository_that_merely_lies_inside_neither_gets_nor_gives(repo, library):
    stranger, chat = Repo.create(repo.root / "vendor/other"), Chat(repo, CLAUDE_PROJECT_DIR=str(repo.root))
    repo.commit()  # git now has a link to it, but no submodule
    chat.start()
    chat.repo = stranger
    assert given(chat.start("compact")) == []
    chat.repo = library
    assert given(chat.start("compact")) == [FRENCH, TABS]
    step(repo, repo.say("Look at the cart."), stranger.root, PNPM)
    assert (said(repo), said(stranger)) == (["Look at the cart."], [PNPM])


@pytest.mark.parametrize("is_emptied", [False, True])
def test_what_is_said_there_stays_under_the_submodules_settings(repo, library, is_emptied):
    library.git("remote", "set-url", "origin", "https://example.com/client/lib")
    library.run("config", "set", "backend", "none", "--workspace")
    step(repo, repo.say("Look at the cart."), library.root, PNPM)
    if is_emptied:
        repo.git("submodule", "deinit", "-q", "-f", "--all")
    assert said(repo) == ["Look at the cart."]


def test_the_learn_command_saves_for_the_submodule(chat, repo, library):
    chat.start()
    chat.repo = library
    chat.prompt(f"/learn {PNPM}")
    assert (repo.bullets(), library.bullets()) == ([], [PNPM])


@pytest.mark.parametrize("known_by", ["store", "git folder", ".gitmodules"])
def test_an_excluded_submodule_stays_excluded_after_deinit(repo, home, known_by):
    library, url = add_submodule(repo, Repo.create(home / "lib"), "vendor/lib"), "https://example.com/client/lib"
    if known_by == ".gitmodules":
        repo.git("config", "--file", ".gitmodules", "submodule.vendor/lib.url", url)
    else:
        library.git("remote", "set-url", "origin", url)
    if known_by == "store":
        library.run("status")
    step(repo, repo.say("Look at the cart."), library.root, PNPM)
    repo.git("add", ".gitmodules")
    repo.git("submodule", "deinit", "-q", "-f", "--all")
    if known_by != "git folder":
        shutil.rmtree(repo.root / ".git/modules")
    repo.run("config", "set", "exclude", "example.com/client")
    assert said(repo) == ["Look at the cart."]


@pytest.mark.parametrize("by", ["folder", "remote"])
def test_an_excluded_submodule_stays_excluded(chat, repo, library, by):
    library.git("remote", "set-url", "origin", "https://example.com/client/lib")
    repo.run("config", "set", "exclude", library.root if by == "folder" else "example.com/client")
    assert FRENCH in context_of(chat.start())
    chat.repo = library
    assert given(chat.start("compact")) == given(chat.fire("SubagentStart", agent_id="a1")) == []
    assert "exclude" in chat.prompt(f"/learn {PNPM}")["reason"]
    step(repo, repo.say("Look at the cart."), library.root, PNPM)
    assert said(repo) == ["Look at the cart."]
    chat.repo = repo
    assert given(chat.prompt("Go on with the cart.")) == [FRENCH]
