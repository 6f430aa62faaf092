"""Everything at once, and a backend that never ends."""

import os
import select
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import processes
from tests.support.files import PUSH, RULES, TABS, VERIFY, teach
from tests.support.hooks import Chat, settle
from tests.support.repo import Repo
from updater.agents_md.history import Inquiry
from updater.app.setup import backups
from updater.workspace import cadence

HOOKS = 32


def test_32_hooks_two_learners_and_an_editor(repo, ctx, home):
    repo.write("AGENTS.md", "# Shop\n\n## Learned User Preferences\n\n## Notes\n\n")
    repo.commit(ago=86400)
    repo.git("worktree", "add", "-q", "-b", "side", home / "side")
    side = Repo(home / "side")
    repo.say(TABS, PUSH, ago=3600)
    side.say(VERIFY, ago=3600)
    notes, done = [], threading.Event()

    def edit():
        while not done.wait(0.25):
            notes.append(f"Note {len(notes)}.\n")
            with repo.agents_md.open("a") as file:
                file.write(notes[-1])

    with ThreadPoolExecutor(HOOKS + 1) as pool:
        editor = pool.submit(edit)
        try:
            learners = [processes.start(each, "learn") for each in (repo, side)]
            list(pool.map(lambda n: Chat((repo, side)[n % 2]).turn(), range(HOOKS)))
            for learner in learners:
                assert b"Traceback" not in learner.communicate(timeout=120)[1]
            settle()
        finally:
            done.set()
        editor.result()
    for each in repo, side:
        each.run("learn")
        assert sorted(each.bullets()) == sorted(RULES)
    assert repo.agents_md.read_text().endswith("".join(notes))
    assert [(card["status"], len(card["evidence"])) for card in repo.json("cards", "list")] == [("live", 1)] * 3
    assert cadence.of(ctx).total == HOOKS
    backups.check(ctx.store.db)


def test_a_file_read_in_the_middle_of_a_save_deletes_nothing(repo, monkeypatch):
    teach(repo, *RULES)
    repo.commit()
    whole, gather = repo.agents_md.read_bytes(), Inquiry.history

    def finish_saving(*arguments):
        monkeypatch.setattr(Inquiry, "history", gather)
        repo.agents_md.write_bytes(whole)
        return gather(*arguments)

    repo.agents_md.write_bytes(whole[: whole.rindex(b"- ")])
    monkeypatch.setattr(Inquiry, "history", finish_saving)
    repo.run("sync")
    assert sorted(repo.cards("live")) == sorted(RULES)


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a POSIX shell.")
@pytest.mark.parametrize("ended_by", ["the timeout", "SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_backend_that_forks_and_hangs_leaves_nothing_and_loses_no_turn(repo, home, ended_by):
    os.mkfifo(pipe := home / "pipe")
    script = f"#!/bin/sh\ntrap '' TERM\ncat > $TMPDIR/prompt\n(echo up; exec sleep 60) > {pipe} &\nwait\n"
    program = Repo(home).write("bin/claude", script)
    (temporary := home / "tmp").mkdir()
    program.chmod(0o755)
    timeout = "2" if ended_by == "the timeout" else "60"
    env = {"PATH": f"{program.parent}:{os.environ['PATH']}", "LEARNMD_MODEL_TIMEOUT": timeout, "TMPDIR": str(temporary)}
    repo.say(TABS)
    learner = processes.start(repo, "learn", "--backend", "claude-cli", env=env)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as children:
        assert select.select([children], [], [], 60)[0] and children.read(9) == b"up\n"
        if ended_by != "the timeout":
            time.sleep(0.5)  # until it has seen its child start
            learner.send_signal(getattr(signal, ended_by))
        assert b"Traceback" not in learner.communicate(timeout=120)[1] and learner.returncode
        # A pipe reads as ended only when nobody holds it open.
        assert select.select([children], [], [], 10)[0] and set(children.read().split()) <= {b"up"}
    processes.wait_until(lambda: not os.listdir(temporary))
    repo.run("learn")
    assert repo.bullets() == [TABS]
