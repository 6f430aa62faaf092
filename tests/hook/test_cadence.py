"""When automatic learning runs."""

import json
import os
import subprocess
import time
from contextlib import ExitStack, closing

import pytest

from tests.support.hooks import Chat, fire, settle
from tests.support.repo import Repo
from updater.agents.launch import hook_argv
from updater.app.learn import worker
from updater.store import locks, markers
from updater.workspace import cadence

RULE = "Always use pnpm, never npm."


@pytest.fixture
def clock(monkeypatch):
    """Moves this process's time on by some minutes."""

    def advance(minutes):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + 60 * minutes)

    return advance


def test_the_tenth_turn_starts_a_worker_and_the_user_hears_once(chat, repo, ctx):
    cadence.count_turns(ctx, 8)
    chat.turn(RULE)
    settle()
    assert repo.bullets() == []
    chat.turn()
    settle()
    assert (repo.bullets(), cadence.of(ctx).turns) == ([RULE], 0)
    assert "systemMessage" not in Chat(repo, CLAUDE_CODE_SESSION_ATTENDED="0").prompt("Next thing")
    assert chat.prompt("Next thing")["systemMessage"] == "learnmd: Added to AGENTS.md: “Always use pnpm, never npm.”"
    assert chat.prompt("Next thing") == {}


def test_which_turns_count(chat, ctx):
    chat.turn()
    chat.fire("Stop")
    chat.fire("Stop", stop_hook_active=True)
    chat.prompt("<task-notification>done</task-notification>")
    chat.fire("Stop")
    chat.fire("Stop")
    chat.prompt("This one is aborted.")
    assert cadence.of(ctx).total == 1
    chat.turn()
    assert cadence.of(ctx).total == 2


@pytest.mark.parametrize(
    ("entrypoint", "prompt", "setting", "counted"),
    [
        ("sdk-cli", RULE, "off", 0),
        ("sdk-cli", RULE, "on", 1),
        ("sdk-ts", f"<app_preamble>\nBe brief.\n</app_preamble>\n{RULE}", "off", 1),
        ("cli", f'<scheduled-task name="x">\n{RULE}\n</scheduled-task>', "off", 0),
        ("cli", f'<scheduled-task name="x">\n{RULE}\n</scheduled-task>', "on", 1),
        ("cli", f"<any-timer>\n{RULE}\n</any-timer>", "off", 0),
    ],
)
def test_unattended_turns_count_only_with_the_setting(repo, ctx, entrypoint, prompt, setting, counted):
    env = {"CLAUDE_CODE_ENTRYPOINT": entrypoint, "CLAUDE_CODE_SESSION_ATTENDED": "0", "LEARNMD_UNATTENDED": setting}
    Chat(repo, **env).turn(prompt)
    assert cadence.of(ctx).total == counted


def test_codex_exec_counts_once_a_person_has_resumed_it(repo, ctx, tmp_path):
    chat, rollout, totals = Chat(repo), tmp_path / "rollout.jsonl", []
    for source, trigger in ("startup", "exec"), ("resume", "exec"), ("resume", "user"):
        rollout.write_text(f'{{"payload":{{"source":"exec"}}}}\n{{"payload":{{"turn_trigger":"{trigger}"}}}}\n')
        for event in "SessionStart", "UserPromptSubmit", "Stop":
            fire("codex", chat.payload(event, source=source, prompt=RULE, transcript_path=str(rollout)))
        totals.append(cadence.of(ctx).total)
    assert totals == [0, 0, 1]


def test_32_hooks_at_once_lose_no_count_and_start_one_run(repo, home):
    repo.say(RULE)
    hooks = [subprocess.Popen(hook_argv("claude"), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) for _ in range(32)]
    for number, hook in enumerate(hooks):
        hook.stdin.write(json.dumps(Chat(repo).payload("Stop", prompt_id=str(number))).encode())
    for hook in hooks:
        hook.stdin.close()
    assert [hook.wait() for hook in hooks] == [0] * 32
    settle()
    ctx = repo.context()
    assert (cadence.of(ctx).total, ctx.store.column("SELECT trigger FROM runs")) == (32, ["auto"])


def test_a_second_run_waits_for_two_hours_and_a_newer_transcript(repo, ctx, clock):
    transcript = repo.say(RULE)
    cadence.count_turns(ctx, 10)
    assert worker.run_if_due(ctx)
    cadence.count_turns(ctx, 10)
    clock(119)
    assert not cadence.of(ctx).due
    clock(2)
    assert (worker.run_if_due(ctx), cadence.of(ctx).due) == ("", True)
    os.utime(transcript, (time.time(),) * 2)
    worker.run_if_due(ctx)
    assert cadence.of(ctx).turns == 0


def test_a_failure_keeps_the_count_and_backs_off(repo, ctx, clock, monkeypatch):
    monkeypatch.setenv("LEARNMD_BACKEND", "anthropic")  # and no key
    repo.say(RULE)
    cadence.count_turns(ctx, 10)
    assert "Automatic learning failed" in worker.run_if_due(ctx)
    assert (cadence.of(ctx).turns, cadence.of(ctx).due) == (10, False)
    clock(16)
    assert "failed" not in worker.run_if_due(ctx)
    clock(16)
    assert not cadence.of(ctx).due
    clock(15)
    monkeypatch.setenv("LEARNMD_BACKEND", "local")
    worker.run_if_due(ctx)
    assert (cadence.of(ctx).turns, cadence.of(ctx).attempts, repo.bullets()) == (0, 0, [RULE])


def test_turns_during_a_run_count_toward_the_next(ctx):
    cadence.count_turns(ctx, 10)
    began = cadence.of(ctx)
    cadence.count_turns(ctx, 2)
    cadence.succeeded(ctx, began)
    assert cadence.of(ctx).turns == 2


def test_a_clock_set_back_holds_nothing_up(ctx, clock):
    cadence.succeeded(ctx, cadence.of(ctx))
    cadence.count_turns(ctx, 10)
    clock(-100_000)
    assert cadence.of(ctx).due


@pytest.mark.parametrize(("arguments", "left"), [((), 0), (("--dry-run",), 3), (("--backend", "none"), 3)])
def test_learning_by_hand_resets_the_count(repo, ctx, arguments, left):
    cadence.count_turns(ctx, 3)
    repo.run("learn", *arguments)
    assert cadence.of(ctx).turns == left


@pytest.mark.parametrize(
    ("variables", "limits"),
    [
        ({"CONTINUAL_LEARNING_MIN_TURNS": " 4 ", "CONTINUOUS_LEARNING_MIN_TURNS": "5"}, (4, 120)),
        ({"CONTINUOUS_LEARNING_MIN_MINUTES": "30"}, (10, 30)),
        *(({"CONTINUAL_LEARNING_MIN_TURNS": bad}, (10, 120)) for bad in ("0", "-1", "2.5", "many", "²", "9" * 5000)),
        ({"CONTINUAL_LEARNING_TRIAL_MODE": "True"}, (3, 15)),
        ({"CONTINUAL_LEARNING_TRIAL_MODE": "maybe"}, (10, 120)),
        ({"CONTINUOUS_LEARNING_TRIAL_MODE": "1", "CONTINUAL_LEARNING_TRIAL_MIN_TURNS": "2"}, (2, 15)),
    ],
)
def test_variables(ctx, monkeypatch, variables, limits):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert (cadence.of(ctx).min_turns, cadence.of(ctx).min_minutes) == limits


def test_a_trial_ends_a_day_after_its_first_turn(ctx, clock, monkeypatch):
    cadence.count_turns(ctx)
    clock(5000)
    monkeypatch.setenv("CONTINUAL_LEARNING_TRIAL_MODE", "1")
    cadence.count_turns(ctx)
    clock(24 * 60 - 1)
    cadence.count_turns(ctx)
    assert cadence.of(ctx).due
    clock(2)
    assert not cadence.of(ctx).due


def test_off_counts_turns_and_learns_nothing(chat, repo, ctx):
    repo.run("autolearn", "off")
    cadence.count_turns(ctx, 10)
    chat.turn(RULE)
    chat.end()
    settle()
    assert (cadence.of(ctx).turns, repo.cards()) == (11, {})


def test_an_opt_out_in_another_tool_is_kept(chat, repo, ctx, home):
    theirs = home / ".pi/agent/continual-learning" / ctx.checkout.alias / "config.json"
    theirs.parent.mkdir(parents=True)
    theirs.write_text('{"version": 1, "autoLearningEnabled": false}')
    chat.turn(RULE)
    chat.end()
    settle()
    assert (repo.cards(), repo.json("autolearn")["enabled"]) == ({}, False)
    assert "Automatic learning is off here" in Chat(repo).start()["systemMessage"]


def test_a_rating_turn_is_asked_for_once_and_not_counted(chat, repo, ctx, monkeypatch):
    monkeypatch.setenv("LEARNMD_RATINGS", "on")
    repo.run("cards", "add", "--private", "Reply in French.")
    assert "rate_cards" in chat.turn()["reason"]
    assert chat.fire("Stop", stop_hook_active=True) == {}
    assert cadence.of(ctx).total == 1


@pytest.mark.parametrize("checkout", ["api", "github.com/acme/api", None])
def test_a_folder_that_holds_checkouts_gets_no_agents_md(home, checkout):
    parent = Repo(home / "code")
    parent.write("notes/plan.txt", "")
    if checkout:
        Repo.create(parent.root / checkout)
    parent.say(RULE)
    with closing((ctx := parent.context()).store):
        cadence.count_turns(ctx, 10)
        assert ("every project below" in worker.run_if_due(ctx)) == bool(checkout)
    assert parent.bullets() == ([] if checkout else [RULE])


@pytest.mark.parametrize("quick", [True, False])
def test_a_due_run_waits_for_a_quick_pass_and_for_no_other(repo, ctx, monkeypatch, quick):
    repo.say(RULE)
    cadence.count_turns(ctx, 10)
    if quick:
        markers.claim(cadence.reading_marker(ctx.checkout), 60)
    with ExitStack() as other:
        other.enter_context(locks.learner_lock(ctx.workspace, None))
        monkeypatch.setattr(time, "sleep", lambda _: other.close())  # it ends once it has been waited for
        worker.run_if_due(ctx)
    assert (repo.bullets(), cadence.of(ctx).due) == (([RULE], False) if quick else ([], True))
