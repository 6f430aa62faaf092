"""A turn goes only through the login that recorded it."""

import os
import shutil
import time

import pytest

from tests.support.mock_model import answer, lesson
from tests.support.queued import backlog, enqueue, run_mining
from tests.support.transcripts import queued
from updater import agents
from updater.app.learn import profiles
from updater.app.learn.scan import scan

RULE = "Always ask Zebra before you deploy."
VARIABLE = "CLAUDE_CONFIG_DIR"


@pytest.fixture
def work(repo, ctx, home, monkeypatch):
    """A work profile with one queued turn, and the default profile, which is the current one, with another."""
    repo.say(RULE)
    (home / "clients").mkdir()
    folder = (home / ".claude").rename(home / "clients/claude")
    with monkeypatch.context() as patch:
        patch.setenv(VARIABLE, str(folder))
        scan(ctx)
    repo.say("Always use tabs.")
    return folder


@pytest.mark.parametrize("backend", ["auto", "claude-cli"])
@pytest.mark.parametrize("is_older_store", [False, True])
def test_each_profile_sends_its_own_turns(repo, ctx, calls, work, monkeypatch, backend, is_older_store):
    if is_older_store:
        ctx.store.run("UPDATE excerpts SET profile = ''")
    assert f"learn with {VARIABLE}={work}." in repo.run("learn", "--backend", backend).stderr
    repo.say("Never push to main.")
    scan(ctx)
    monkeypatch.setenv(VARIABLE, f"{work}/")
    assert f"learn with {VARIABLE} unset." in repo.run("learn", "--backend", backend).stderr
    sent = [(call["env"].get(VARIABLE), [turn["human"] for turn in call["turns"]]) for call in calls()]
    assert sent == [(None, ["Always use tabs."]), (f"{work}/", [RULE])]


def test_the_running_agent_is_shown_only_its_profiles_turns(repo, work):
    shown = repo.run("prompt")
    assert "use tabs" in shown.stdout and "Zebra" not in shown.stdout and str(work) in shown.stderr


@pytest.mark.parametrize("backend", ["auto", "claude-cli"])
def test_cards_and_quotes_stay_with_their_profile(ctx, model, calls, home, monkeypatch, backend):
    monkeypatch.setenv("LEARNMD_BACKEND", "anthropic")
    for profile, name in (str(home), "Zebra"), (profiles.current("claude"), "Otter"):
        hunches = [f"{step} for {name}" for step in ("lint", "deploy", "translate", "benchmark", "archive")]
        enqueue(ctx, *hunches, profile=profile)
        found = (lesson(said, f"{said}.", f"t{n}", stated=False, confidence=0.3) for n, said in enumerate(hunches, 1))
        model.script = [answer(*found)]
        run_mining(ctx)
    ctx.clear_state("candidates were judged at")
    enqueue(ctx, "hello")
    run_mining(ctx, backend)
    mining, judging = (str(call["cards"]) for call in calls())
    assert "Otter" in mining and "quotes" in judging and "Zebra" not in mining + judging


def test_turns_of_a_profile_that_is_gone_are_mined_locally(repo, ctx, calls, work):
    shutil.rmtree(work)
    assert f"their profile is gone: {work}" in repo.run("learn").stderr
    assert RULE in repo.cards() and "Zebra" not in str(calls()) and backlog(ctx) == (0, 0)


def test_a_profile_that_is_moved_and_linked_back_is_the_same(repo, ctx, home, calls):
    repo.say(RULE)
    scan(ctx)
    (home / ".claude").symlink_to((home / ".claude").rename(home / "dotfiles"))
    repo.run("learn")
    assert "Zebra" in str(calls()) and not profiles.foreign(ctx)


def test_a_link_to_another_login_does_not_get_the_turns_of_the_folder_that_it_replaced(repo, ctx, home, calls):
    repo.say(RULE)
    scan(ctx)
    (home / ".claude").rename(home / "personal")
    (home / "work/projects").mkdir(parents=True)
    (home / ".claude").symlink_to(home / "work")
    repo.run("learn")
    assert not calls() and backlog(ctx) == (0, 0)


def test_a_named_server_gets_every_profiles_turns(repo, work, model):
    repo.run("learn")
    assert "Zebra" in model.requests[0].text


def test_sessions_that_two_profiles_share_go_through_neither(repo, home, calls):
    repo.say(RULE)
    (home / ".claude-work").mkdir()
    (home / ".claude-work/projects").symlink_to(home / ".claude/projects")
    assert "without a model" in repo.run("learn").stderr and not calls()


@pytest.mark.parametrize("others", [False, True])
def test_a_named_copy_is_sent_only_if_there_is_one_profile(repo, home, calls, others):
    copy = repo.say(RULE).rename(home / "copy.jsonl")
    if others:
        (home / ".claude-work/projects").mkdir(parents=True)
    repo.run("learn", copy)
    assert bool(calls()) != others


@pytest.mark.parametrize("agent", list(agents.profiles()))
def test_a_profile_is_told_by_where_its_transcript_lies(ctx, home, monkeypatch, agent):
    own, folder = agents.profiles()[agent], home / "work"
    enqueue(ctx, "hello", agent=agent, profile="", transcript=str(folder / own.sessions[0] / "a/session"))
    assert [excerpt.profile for excerpt in queued(ctx)] == [str(folder)]
    assert len(profiles.foreign(ctx)) == 1
    monkeypatch.setenv(own.variable, str(folder))
    assert not profiles.foreign(ctx)


def test_a_remembered_profile_is_read_but_sends_its_turns_itself(repo, home, calls, monkeypatch):
    repo.say(RULE)
    work = (home / ".claude").rename(home / "client")
    with monkeypatch.context() as patch:
        patch.setenv(VARIABLE, str(work))
        repo.run("init", "--agent", "claude", "--yes")
    repo.say("Always use tabs.")
    assert f"learn with {VARIABLE}={work}." in repo.run("learn").stderr
    assert "use tabs" in str(calls()) and "Zebra" not in str(calls())
    monkeypatch.setenv(VARIABLE, str(work))
    repo.run("learn")
    assert "Zebra" in str(calls()[-1]["turns"]) and calls()[-1]["env"][VARIABLE] == str(work)


@pytest.fixture
def learn_under(repo, monkeypatch, calls):
    """Returns the profiles through which the rule has been sent; None is the default one."""

    def learn_under(*folders, command=("learn",)):
        for folder in folders:
            with monkeypatch.context() as patch:
                if folder:
                    patch.setenv(VARIABLE, str(folder))
                repo.run(*command)
        return [call["env"].get(VARIABLE) for call in calls() if "Zebra" in str(call["turns"])]

    return learn_under


INIT = ("init", "--agent", "claude", "--yes")


def copy_of(folder, to, keeps_times=True):
    time.sleep(0.02)  # a tick of the clock that stamps files
    return shutil.copytree(folder, to, copy_function=shutil.copy2 if keeps_times else shutil.copy)


@pytest.mark.parametrize("keeps_times", [False, True])
@pytest.mark.parametrize("names", [(".claude", ".claude-a"), (".claude-a", ".claude"), ("b", "a"), ("a", "b")])
def test_a_copied_session_goes_through_the_original(repo, home, learn_under, names, keeps_times):
    repo.say(RULE)
    original = (home / ".claude").rename(home / names[0])
    learn_under(original, command=INIT)
    assert learn_under(copy_of(original, home / names[1], keeps_times), original) == [str(original)]


def test_a_copied_session_with_no_sure_original_goes_through_neither(repo, ctx, home, learn_under):
    session = repo.say(RULE)
    copy = copy_of(home / ".claude", home / ".claude-a")
    session.chmod(0o600)
    assert learn_under(copy, None) == [] and RULE in repo.cards()


def test_a_session_that_goes_on_after_a_backup_keeps_its_profile(repo, home, learn_under):
    an_hour_ago = time.time() - 3600
    os.utime(repo.say("Always use tabs.", session="s", ago=3600), (an_hour_ago, an_hour_ago))
    learn_under(None)
    copy_of(home / ".claude", home / ".claude-backup")
    repo.say(RULE, session="s")
    assert learn_under(None) == [None]


@pytest.mark.parametrize("name", [".claude-work", "unheard-of"])
@pytest.mark.parametrize("has_sessions", [False, True])
def test_a_new_login_in_a_moved_profiles_place_does_not_get_its_turns(repo, ctx, home, learn_under, name, has_sessions):
    repo.say(RULE)
    scan(ctx)
    moved = (home / ".claude").rename(home / name)
    (home / ".claude").mkdir()
    if has_sessions:
        repo.say("Always use tabs.")
    assert learn_under(None, moved) == ([str(moved)] if name == ".claude-work" else []) and backlog(ctx) == (0, 0)


def test_turns_follow_profiles_that_swap_places(ctx, home, work, learn_under, calls):
    scan(ctx)
    aside = (home / ".claude").rename(home / "aside")
    work.rename(home / ".claude")
    aside.rename(work)
    assert learn_under(work, None) == [None] and "use tabs" in str(calls()[0]["turns"])


def test_turns_follow_a_profile_that_is_renamed_twice(home, work, learn_under):
    learn_under(work, command=INIT)
    learn_under(None)
    second = work.rename(work.with_name("second"))
    learn_under(None)
    third = second.rename(home / "third")
    assert learn_under(third) == [str(third)]


def test_a_profile_restored_in_its_place_keeps_its_turns(home, work, learn_under):
    copy_of(work.rename(home / "old"), work)
    assert learn_under(work) == [str(work)]


@pytest.mark.parametrize("days", [29, 31])
def test_a_remembered_profile_is_waited_for_while_it_is_unmounted(home, work, learn_under, days):
    learn_under(work, command=INIT)
    then = time.time() - days * 86400
    away = work.parent.rename(home / "away")
    learn_under(None)
    (marker,) = (home / ".learnmd/markers").glob("missing *")
    os.utime(marker, (then, then))
    learn_under(None)
    away.rename(work.parent)
    assert learn_under(work) == ([str(work)] if days < 30 else []) and not marker.exists()
