"""`forget` leaves no copy of the words, or says why it cannot."""

import pytest

from tests.support.files import delete, teach
from tests.support.processes import files_holding
from tests.support.transcripts import Session

RULE = "Always spell quokka in lower case."


@pytest.mark.parametrize("what", [["quokka"], ["--workspace", "--yes"]])
def test_the_assistants_echo_goes_too(repo, state, what):
    session = Session(repo.root)
    session.add(session.user(RULE), session.reply("I will spell quokka so."), session.user("Now fix the cart page."))
    session.add(session.reply("Fixed, with quokka in lower case.", "second"))
    repo.run("learn", "--backend", "agent")  # it leaves the turns queued
    repo.run("forget", *what)
    assert files_holding(state, "quokka") == []
    session.add(session.user("Never push to main."))
    repo.run("learn")
    assert "Never push to main." in repo.bullets()


def test_a_bullet_that_must_stay_in_the_file_is_not_called_forgotten(repo, state):
    teach(repo, RULE)
    card = repo.cards()[RULE]["id"]
    repo.run("config", "set", "write", "never")
    assert "delete the bullet" in repo.run("forget", card, status=1).stderr
    delete(repo, RULE)
    repo.run("forget", card)
    repo.run("learn")
    assert files_holding(state, "quokka") == []
