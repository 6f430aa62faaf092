"""Text that was read before `exclude` covered it."""

import json

import pytest

from tests.support.mock_model import answer, lesson
from tests.support.queued import backlog, enqueue, run_mining
from tests.support.repo import Repo

RULE = "Always ask Zebra before you deploy."


def exclude_by_hand(home, *entries):
    (home / ".learnmd/config.toml").write_text(f"exclude = {json.dumps(entries)}")


@pytest.fixture
def queued(repo):
    repo.say(RULE, cwd=repo.root / "client")
    repo.say("Always use tabs.")
    assert len(repo.json("excerpts")) == 2


@pytest.mark.parametrize("backend", ["anthropic", "local"])
def test_queued_turns_teach_nothing_until_the_entry_goes(model, repo, home, queued, backend):
    exclude_by_hand(home, "~/shop/cl*")
    repo.run("learn", "--backend", backend)
    seen = str([request.text for request in model.requests]) + str(repo.cards())
    assert "use tabs" in seen and "Zebra" not in seen
    exclude_by_hand(home)
    assert RULE in [each["text"] for each in repo.json("excerpts")]


def test_setting_it_withdraws_turns_and_their_drafts_at_once(repo, ctx, queued):
    run_mining(ctx, "agent")
    assert RULE in repo.cards("live")
    assert "Took 1 excerpt off" in repo.run("config", "set", "exclude", "~/shop/client").stderr
    assert RULE not in repo.cards("live") and backlog(ctx) == (1, 0)


def test_an_excluded_clone_is_told_from_the_others(repo, home):
    repo.git("remote", "add", "origin", url := "https://example.com/acme/shop")
    Repo.create(home / "client", url).say(RULE)
    repo.say("Always use tabs.")
    assert len(repo.json("excerpts")) == 2
    repo.run("config", "set", "exclude", "~/client")
    assert [each["text"] for each in repo.json("excerpts")] == ["Always use tabs."]


def test_the_running_agent_is_not_shown_them_and_cannot_hand_them_back(repo, home, queued):
    batch = repo.json("prompt")["batch"]
    exclude_by_hand(home, "~/shop/client")
    repo.run("apply", batch, input=json.dumps(answer(lesson(RULE, RULE))))
    assert repo.cards() == {}
    repo.say("Never push to main.")
    exclude_by_hand(home, "~/shop")
    shown = repo.run("prompt")
    assert "excluded" in shown.stderr and "push" not in shown.stdout


def test_cards_from_excluded_turns_and_files_are_not_shown(model, repo, home, queued):
    repo.run("learn", "--backend", "local")
    repo.run("import", repo.write("client/CLAUDE.md", "The Zebra merger closes in May.\n"))
    assert sum("Zebra" in text for text in repo.cards()) == 2
    exclude_by_hand(home, "~/shop/client")
    repo.run("learn")
    assert "use tabs" in model.requests[0].text and "Zebra" not in model.requests[0].text


def test_what_the_assistant_said_of_an_excluded_file_is_left_out(model, ctx, monkeypatch):
    monkeypatch.setenv("LEARNMD_EXCLUDE", "~/shop/client")
    enqueue(ctx, "now fix the cart", before="Zebra pays late.", files=("client/Zebra.md", "cart.py"))
    run_mining(ctx)
    assert "cart.py" in model.requests[0].text and "Zebra" not in model.requests[0].text


def test_a_run_stops_when_the_setting_changes(model, ctx, home):
    enqueue(ctx, RULE, cwd="client")
    report = run_mining(ctx, announce=lambda _: exclude_by_hand(home, "~/shop/client"))
    assert "`exclude` has changed" in report.notes[0] and not model.requests
