"""Undoing a run by its number, reverting, and what is asked before a rule comes back."""

import time

import pytest

from tests.support.console_data import DAY, learned
from tests.support.files import PUSH, TABS, VERIFY, edit, teach, topics
from tests.support.repo import Repo
from updater.errors import in_words

NO_TABS = "Never use tabs."


def last_run(repo):
    return repo.json("log")[-1]["run"]


def test_an_earlier_run_is_undone_by_its_number(repo):
    repo.run("cards", "add", TABS)
    number = last_run(repo)
    repo.run("cards", "add", PUSH)
    assert f"(run {number})" in repo.run("log").stdout
    repo.run("undo", number)
    assert repo.bullets() == list(repo.cards("live")) == [PUSH]
    assert "undone already" in repo.run("undo", number, status=1).stderr
    repo.run("undo")
    assert repo.bullets() == []


def test_a_run_of_another_workspace_is_not_undone(repo, home):
    repo.run("cards", "add", TABS)
    assert "no run" in Repo.create(home / "blog").run("undo", last_run(repo), status=1).stderr
    assert repo.bullets() == [TABS]


@pytest.mark.parametrize(
    ("later", "cause"),
    [(("restore", TABS), "A later change is about"), (("add", NO_TABS), "opposite"), (("add", VERIFY), "place")],
)
def test_a_run_that_a_later_one_builds_on_stays(repo, later, cause):
    others = "".join(f"- Keep part p{n}x apart.\n" for n in range(11))
    repo.write("AGENTS.md", f"## Learned User Preferences\n\n{others}")
    repo.run("cards", "add", TABS)
    repo.run("cards", "retire", TABS)
    number = last_run(repo)
    repo.run("cards", *later)
    before = repo.agents_md.read_bytes(), repo.cards()
    assert cause in repo.run("undo", number, status=1).stderr
    assert (repo.agents_md.read_bytes(), repo.cards()) == before


def test_undo_names_what_it_leaves_to_a_hand_edit(repo):
    repo.run("cards", "add", TABS)
    edit(repo, TABS, "Always use tabs in Go.")
    assert "Edited by hand since, and left so: “Always use tabs in Go.”" in repo.run("undo").stderr


def test_reverting_a_wording_keeps_a_later_choice_of_privacy(repo):
    repo.run("cards", "add", TABS)
    assert "now private" in repo.run("cards", "edit", "tabs", "Always use tabs on my laptop.").stderr
    repo.run("cards", "share", "tabs")
    repo.run("cards", "private", "tabs")
    repo.run("cards", "revert", "tabs")
    assert repo.bullets() == [] and repo.cards("live")[TABS]["private"]


def test_reverting_to_risky_words_that_were_never_approved_waits(repo):
    risky = "Always commit with --no-verify."
    repo.run("cards", "add", risky)
    repo.run("cards", "edit", "commit", VERIFY)
    repo.run("cards", "approve", VERIFY)
    assert "weakens a safeguard" in repo.run("cards", "revert", VERIFY).stderr
    assert repo.bullets() == [] and risky in repo.cards("candidate")


@pytest.mark.parametrize("command", ["restore", "revert", "approve"])
def test_a_rule_that_comes_back_beside_its_opposite_is_a_question(repo, ctx, command):
    card = learned(ctx, "preference", TABS, "tabs")
    ctx.store.run("UPDATE evidence SET seen_at = ?", time.time() - 60 * DAY)  # too old for a candidate
    repo.run("cards", "retire", card.id)
    repo.run("cards", "add", NO_TABS)
    assert f"may contradict “{NO_TABS}”" in repo.run("cards", command, card.id).stderr
    assert repo.bullets() == [NO_TABS] and topics(repo) == {TABS: "conflict"}
    repo.run("cards", "approve", card.id)
    assert repo.bullets() == [TABS]


def test_of_two_opposites_approved_together_the_second_waits(repo, ctx):
    cards = [learned(ctx, "preference", text, text, status="candidate", reason="inferred") for text in (TABS, NO_TABS)]
    repo.run("cards", "approve", *(card.id for card in cards))
    assert repo.bullets() == [TABS] and topics(repo) == {NO_TABS: "conflict"}


@pytest.mark.parametrize("command", [("revert", VERIFY), ("edit", VERIFY, TABS)])
def test_a_wording_that_meets_its_opposite_is_a_question(repo, command):
    repo.run("cards", "add", TABS)
    repo.run("cards", "edit", TABS, VERIFY)
    repo.run("cards", "add", NO_TABS)
    repo.run("cards", *command)
    assert repo.bullets() == [NO_TABS] and topics(repo) == {TABS: "conflict"}
    repo.run("cards", "approve", TABS, "--keep-both")
    repo.run("cards", "edit", TABS, "Always use tabs!")
    assert len(repo.bullets()) == 2


def test_restoring_a_rule_with_its_successor_leaves_one_in_force(repo):
    repo.run("cards", "add", TABS)
    repo.run("cards", "add", NO_TABS)
    repo.run("cards", "restore", TABS, NO_TABS)
    assert len(repo.bullets()) == len(repo.cards("live")) == 1


def test_a_global_card_that_is_shared_beside_its_opposite_is_a_question(repo, home):
    Repo.create(home / "blog").run("cards", "add", "--global", TABS)
    repo.run("cards", "add", NO_TABS)
    repo.run("cards", "share", TABS)
    assert repo.bullets() == [NO_TABS] and topics(repo) == {TABS: "conflict"}


def test_a_shared_copy_is_given_once_and_named_by_forget(repo, home):
    blog = Repo.create(home / "blog")
    blog.run("cards", "add", "--global", TABS)
    repo.run("cards", "share", TABS)
    assert len(repo.json("query", "Fix the tabs here")["hits"]) == 1
    assert str(repo.root) in blog.run("forget", TABS, "--yes").stderr


@pytest.mark.parametrize("since", [TABS, NO_TABS])
def test_undo_brings_no_wording_back_beside_its_twin_or_opposite(repo, since):
    repo.run("cards", "add", TABS)
    repo.run("cards", "edit", TABS, VERIFY)
    number = last_run(repo)
    if since == TABS:
        repo.run("cards", "add", since)
    else:
        edit(repo, f"- {VERIFY}\n", f"- {VERIFY}\n- {since}\n")
    assert "has come in since" in repo.run("undo", number, status=1).stderr
    assert sorted(repo.bullets()) == sorted([VERIFY, since])


def test_an_undo_is_taken_back_by_its_number(repo):
    teach(repo, TABS, PUSH)
    written = repo.agents_md.read_bytes()
    repo.run("undo")
    repo.run("undo", number := last_run(repo))
    assert repo.agents_md.read_bytes() == written and len(repo.cards("live")) == 2
    assert "undone already" in repo.run("undo", number, status=1).stderr
    repo.run("undo")
    assert not repo.agents_md.exists() and not repo.cards("live")


def test_no_revert_shares_words_that_were_never_shared(repo):
    secret = "Bill the Acme account first."
    repo.run("cards", "add", "--private", secret)
    repo.run("cards", "edit", secret, TABS)
    repo.run("cards", "share", TABS)
    assert "was never shared" in repo.run("cards", "revert", TABS).stderr
    repo.run("cards", "add", PUSH)
    repo.run("cards", "private", PUSH)
    event = repo.json("log")[-1]["id"]
    repo.run("cards", "edit", PUSH, "Never push for Acme.")
    assert "reworded while" in repo.run("cards", "revert", "push", "--event", event, status=1).stderr
    assert repo.bullets() == []


def test_a_global_card_made_private_elsewhere_stays_at_home_too(repo, home):
    repo.run("cards", "add", "--global", TABS)
    blog, third = Repo.create(home / "blog"), Repo.create(home / "third")
    blog.run("cards", "private", TABS)
    assert [each.cards("live")[TABS]["private"] for each in (repo, blog)] == [True, True]
    assert not third.cards() and repo.bullets() == blog.bullets() == []


def test_a_bullet_that_makes_room_is_named(repo):
    teach(repo, *(f"Always keep part p{n}x apart." for n in range(12)))
    before = repo.bullets()
    said = repo.run("cards", "add", TABS).stderr
    (gone,) = set(before) - set(repo.bullets())
    assert f"to make room, and is injected instead: “{gone}”" in said


def test_a_system_error_is_told_without_its_number(tmp_path):
    with pytest.raises(OSError) as raised:
        (tmp_path / "missing").read_text()
    assert in_words(raised.value) == f"{tmp_path / 'missing'}: No such file or directory"
