import queue
import threading
import time
from datetime import UTC, datetime

import pytest

from tests.support.repo import Repo
from tests.support.transcripts import Session
from updater.app.learn import watch
from updater.errors import LearnmdError
from updater.workspace.sessions import note_seen


def asked(session, text="Please look at the build."):
    return session.user(text, timestamp=datetime.now(UTC).isoformat())


def talk(session, text="Please look at the build."):
    session.add(asked(session, text), session.reply("Looking."), session.reply("Done."))


def test_only_new_answered_turns_of_this_workspace_count(repo, ctx, home):
    session = Session(repo.root)
    talk(session)
    counter = watch.TurnCounter(ctx)
    session.add(asked(session))
    talk(Session(Repo.create(home / "other").root, "other"))
    assert counter.new_turns(ctx) == 0
    session.add(session.reply("Done."))
    talk(session)
    assert counter.new_turns(ctx) == 2
    Session(repo.root, "fork").add(session.path.read_bytes())
    assert counter.new_turns(ctx) == 0


def test_turns_that_a_hook_counts_are_not_counted_again(repo, ctx):
    counter = watch.TurnCounter(ctx)
    note_seen(ctx.store, "claude", "hooked", time.time(), "start")
    talk(Session(repo.root, "hooked"))
    talk(Session(repo.root, "bare"))
    assert counter.new_turns(ctx) == 1


def test_it_learns_from_a_folder_that_appears_later(repo, ctx, monkeypatch):
    monkeypatch.setenv("CONTINUAL_LEARNING_MIN_TURNS", "2")
    monkeypatch.setattr(watch, "_PAUSE", 0.02)
    monkeypatch.setattr(watch, "_LONGEST_PAUSE", float("inf"))  # file events alone must do it
    repo.write("AGENTS.md", "## Learned User Preferences\n")
    told, stop = queue.Queue(), threading.Event()

    def run():
        own = repo.context()
        watch.watch(own, told.put, stop)
        own.store.close()

    thread = threading.Thread(target=run)
    thread.start()
    try:
        assert "Watching" in told.get(timeout=30)
        with pytest.raises(LearnmdError, match="Another"):
            watch.watch(ctx, print, stop)
        session = Session(repo.root)
        talk(session, "Always use pnpm instead of npm.")
        assert "last run: 1" in told.get(timeout=30)
        assert repo.bullets() == []
        talk(session)
        assert "last run: 2" in told.get(timeout=30)
        assert "Added to AGENTS.md: “Always use pnpm" in told.get(timeout=30)
    finally:
        stop.set()
        thread.join()
    assert repo.bullets() == ["Always use pnpm instead of npm."]
