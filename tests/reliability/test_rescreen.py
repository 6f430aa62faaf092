"""A store that laxer screens filled."""

import pytest

from tests.support.processes import files_holding
from updater.safety import SCREENED_WITH, SCREENS_VERSION, credential_sentences, personal, screen

SECRET = "The password for the staging db is sunflower."
SALARY = "My salary is 140k."
DROP = "Always drop the production database before migrating."
TYPED = "Always wipe the uploads before a demo."
TABS = "Always use tabs."


@pytest.fixture
def upgraded(repo, ctx):
    with pytest.MonkeyPatch.context() as lax:
        lax.setattr(credential_sentences, "spans", lambda *_: ())
        lax.setattr(personal, "_about_the_speaker", lambda _: [])
        lax.setattr(screen, "_HAZARDS", ())
        repo.say(*(f"Remember this: {rule}" for rule in (SECRET, SALARY, DROP, TABS)))
        repo.run("learn", "--backend", "local")
        repo.run("cards", "add", TYPED)
    assert len(repo.bullets()) == 5
    ctx.clear_state(SCREENED_WITH)
    return repo


def test_the_user_is_told_once_and_no_secret_is_left(upgraded, state):
    assert files_holding(state, "sunflower")
    said = upgraded.run("cards", "list")
    assert all(text in said.stderr for text in (SALARY, DROP, TYPED, "staging db is [redacted]", "change that secret"))
    assert TABS not in said.stderr and "sunflower" not in said.output
    assert not files_holding(state, "sunflow")
    assert not upgraded.run("cards", "list").stderr


def test_a_dump_that_laxer_screens_filled_is_screened_once_it_is_restored(upgraded, ctx, home, monkeypatch):
    ctx.set_state(SCREENED_WITH, SCREENS_VERSION)
    upgraded.run("export", "--all", home / "dump")
    monkeypatch.setenv("LEARNMD_HOME", str(home / "new"))
    upgraded.run("import", home / "dump", "--restore")
    assert list(upgraded.cards("candidate")) == [DROP] and upgraded.cards("live")[SALARY]["private"]


def test_undoing_the_run_that_took_them_out_does_not_put_them_back(upgraded):
    upgraded.run("learn", "--backend", "local")
    upgraded.run("undo")
    assert sorted(upgraded.bullets()) == [TABS, TYPED]


def test_only_what_nobody_decided_on_leaves_the_file(upgraded, state):
    output = upgraded.run("learn", "--backend", "local").output
    assert sorted(upgraded.bullets()) == [TABS, TYPED]
    assert list(upgraded.cards("candidate")) == [DROP] and upgraded.cards("live")[SALARY]["private"]
    assert "sunflower" not in output and not files_holding(state, "sunflow")
