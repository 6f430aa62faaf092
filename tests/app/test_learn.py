import os
import signal
import subprocess
import sys

import pytest

from tests.support.files import PUSH, RULES, TABS, VERIFY, edit, learn_automatically, teach, topics
from tests.support.repo import Repo
from updater.agents_md import file
from updater.store import locks

NOTHING = "No high-signal memory updates.\n"
WORDS = "alder birch cedar dogwood elm fir ginkgo hazel ivy juniper kapok larch maple".split()  # noqa: SIM905


def test_nothing_to_learn_creates_nothing(repo):
    assert teach(repo, "Fix the failing test in cart.py").stdout == NOTHING
    assert not repo.agents_md.exists()


def test_the_diff_is_printed_and_a_second_run_writes_nothing(repo):
    assert f"+- {TABS}\n" in teach(repo, TABS).stdout
    before = repo.agents_md.stat()
    assert teach(repo, TABS).stdout == NOTHING
    assert (repo.agents_md.stat().st_ino, repo.agents_md.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert len(repo.cards()[TABS]["evidence"]) == 2
    assert repo.git("status", "--porcelain") == "?? AGENTS.md\n"


def test_a_dry_run_changes_nothing(repo):
    repo.say(TABS)
    assert f"+- {TABS}" in repo.run("learn", "--dry-run").stdout
    assert not repo.agents_md.exists() and repo.cards() == {}
    assert f"+- {TABS}" in repo.run("learn").stdout


def test_the_latest_statement_wins_whatever_the_order_of_mining(repo):
    teach(repo, "Never squash commits.", ago=100)
    teach(repo, "Always squash commits.", ago=5000)
    assert repo.bullets() == ["Never squash commits."]
    teach(repo, "Always squash commits.", ago=0)
    assert repo.bullets() == ["Always squash commits."] and len(repo.cards()) == 2


@pytest.mark.parametrize(("ago", "winner"), [(3600, "Never squash commits."), (5 * 86400, "Always squash commits.")])
def test_a_bullet_in_the_file_dates_from_its_commit(repo, ago, winner):
    repo.write("AGENTS.md", "## Learned User Preferences\n\n- Always squash commits.\n")
    repo.commit(ago=2 * 86400)
    teach(repo, "Never squash commits.", ago=ago)
    assert repo.bullets() == [winner]


def test_an_old_statement_waits_unless_its_transcript_is_named_or_it_is_repeated(repo):
    repo.run("learn", repo.say(PUSH, ago=100 * 86400))
    teach(repo, TABS, ago=100 * 86400)
    assert repo.bullets() == [PUSH] and topics(repo) == {TABS: "candidate"}
    teach(repo, TABS, ago=95 * 86400)
    assert TABS in repo.bullets()


def test_overflow_stays_live_and_enters_only_when_it_is_better(repo):
    rules = [f"Always use {word}." for word in WORDS]
    teach(repo, *rules[:12])
    overflow = teach(repo, rules[12])
    assert (overflow.stdout, overflow.stderr) == ("", f"Remembered, but not in the team's file:\n- {rules[12]}\n")
    teach(repo, rules[12])
    assert repo.bullets() == [rules[12], *rules[1:12]] and len(repo.cards("live")) == 13
    assert repo.run("learn").stdout == NOTHING


def test_peoples_bullets_are_never_evicted(repo):
    text = "## Learned User Preferences\n\n" + "".join(f"- Prune the {word}\n" for word in WORDS[:12])
    repo.write("AGENTS.md", text)
    teach(repo, TABS)
    teach(repo, TABS)
    assert repo.agents_md.read_text() == text and TABS in repo.cards("live")


def test_nothing_is_repeated_from_the_other_section_or_the_prose(repo):
    repo.write("AGENTS.md", f"# Shop\n\n1. {PUSH}\n\n## Learned Workspace Facts\n\n- {TABS}\n")
    assert teach(repo, TABS, PUSH).stdout == NOTHING


def test_mode_and_symlink_are_kept(repo):
    real = repo.write("docs/agents.md", "# Shop\n")
    real.chmod(0o640)
    repo.agents_md.symlink_to("docs/agents.md")
    teach(repo, TABS)
    assert repo.agents_md.is_symlink() and TABS in real.read_text() and real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("target", ["../outside.md", ".git/description"])
def test_a_link_that_leaves_the_checkout_is_refused_and_nothing_is_lost(repo, target):
    (repo.root / target).write_text("theirs\n")
    repo.agents_md.symlink_to(target)
    repo.say(TABS)
    result = repo.run("learn", status=1)
    assert "outside the checkout" in result.stderr and result.stdout == ""
    assert (repo.root / target).read_text() == "theirs\n"
    repo.agents_md.unlink()
    repo.run("learn")
    assert repo.bullets() == [TABS]


def test_an_edit_made_just_before_the_write_survives(repo, monkeypatch):
    teach(repo, TABS)
    journal = file._journal

    def save_in_the_editor(ctx, write):
        journal(ctx, write)
        monkeypatch.setattr(file, "_journal", journal)
        edit(repo, "## Learned", "Typed meanwhile.\n\n## Learned")

    monkeypatch.setattr(file, "_journal", save_in_the_editor)
    teach(repo, PUSH)
    assert "Typed meanwhile." in repo.agents_md.read_text() and sorted(repo.bullets()) == [TABS, PUSH]


@pytest.mark.parametrize("point", ["os.fsync", "os.replace", "updater.agents_md.baseline.save"])
@pytest.mark.parametrize("edited", [False, True])
def test_a_kill_around_the_write_loses_and_doubles_nothing(repo, point, edited):
    teach(repo, TABS)
    repo.run("sync")
    repo.say(PUSH, VERIFY)
    code = f"""
import os, updater.agents_md.baseline, updater.cli
{point} = lambda *_: os.kill(os.getpid(), 9)
updater.cli.main(["learn"])
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=repo.root).returncode == -signal.SIGKILL
    if edited:
        edit(repo, "## Learned", "# Shop\n\n## Learned")
    repo.run("learn")
    assert sorted(repo.bullets()) == sorted(RULES) and topics(repo) == {}
    assert [(card["origin"], len(card["evidence"])) for card in repo.json("cards", "list")] == [("learned", 1)] * 3
    assert sorted(os.listdir(repo.root)) == [".git", "AGENTS.md"]


def test_one_learner_per_workspace(repo, ctx):
    with locks.learner_lock(ctx.workspace, None), pytest.raises(locks.BusyError):
        learn_automatically(repo)


def test_personal_cards_never_reach_the_file(repo):
    teach(repo, "Always reply to me in Spanish.", TABS)
    assert repo.bullets() == [TABS]
    assert [card["private"] for card in repo.cards("live").values()] == [True, False]


def test_private_preferences_leave_only_facts(repo, monkeypatch):
    monkeypatch.setenv("LEARNMD_PREFERENCES", "private")
    teach(repo, TABS)
    repo.run("cards", "add", "--kind", "fact", "Money is in cents.")
    assert repo.bullets() == ["Money is in cents."] and TABS in repo.cards("live")


def test_write_never_and_write_review(repo):
    repo.run("config", "set", "write", "never", "--workspace")
    teach(repo, TABS)
    repo.run("config", "set", "write", "review", "--workspace")
    teach(repo, PUSH)
    assert not repo.agents_md.exists() and topics(repo) == {PUSH: "candidate", TABS: "unwritten"}
    repo.run("cards", "approve", "push")
    teach(repo, "Always push to main.", ago=0)
    assert repo.bullets() == [PUSH]


@pytest.mark.parametrize("consent", [("learn",), ("config", "set", "write", "auto", "--workspace")])
def test_automatic_runs_stay_out_of_a_team_repository_until_invited(repo, consent):
    repo.commit(email="teammate@example.com")
    repo.say(TABS)
    assert "other people commit here" in learn_automatically(repo).outcome.notes[0]
    assert learn_automatically(repo).outcome.notes == [] and not repo.agents_md.exists()
    repo.run(*consent)
    repo.say(PUSH)
    learn_automatically(repo)
    assert sorted(repo.bullets()) == [TABS, PUSH]


def test_automatic_runs_create_no_file_in_the_home_folder(home):
    folder = Repo(home)
    folder.say(TABS)
    learn_automatically(folder)
    assert TABS in folder.cards("live") and not folder.agents_md.exists()
