"""Long scans, which a second process shares."""

import os
import sys

import pytest

from tests.support.transcripts import Session, queued
from updater.app.learn import reading
from updater.app.learn.mine import MineOptions
from updater.app.learn.pipeline import LearnOptions, learn
from updater.app.learn.scan import scan


@pytest.fixture
def sessions(repo, monkeypatch):
    """Six sessions, of which the last is a fork of the first and has a broken line. Any two make a long scan."""
    made = [Session(repo.root, f"session-{number}") for number in range(6)]
    copied = made[0].user("Never use tabs.")
    for number, session in enumerate(made):
        session.add(*[copied] * (number in (0, 5)), session.reply("Done."), session.user(f"Rename column {number}."))
        session.add(*[b"{oops\n"] * (number == 5))
        os.utime(session.path, (number, number))
    monkeypatch.setattr(reading, "_START_BYTES", 1)
    monkeypatch.setattr(reading, "_cores", lambda: 2)
    return made


@pytest.fixture
def read_here(monkeypatch):
    """The transcripts that this process reads itself."""
    names, read = [], reading.Scanner.read
    monkeypatch.setattr(reading.Scanner, "read", lambda *given: names.append(given[1].transcript.name) or read(*given))
    return names


def test_a_shared_scan_gives_what_a_plain_one_does(ctx, sessions, read_here, monkeypatch):
    heard = []
    report, shared = scan(ctx, progress=lambda *step: heard.append(step)), queued(ctx)
    assert read_here == [str(session.path) for session in sessions[:3]]
    assert (report.transcripts, report.queued, report.broken_lines, len(report.warnings)) == (6, 7, 1, 1)
    assert heard == sorted(heard) and heard[-1][0] == heard[-1][1]
    assert [each.transcript for each in shared if "tabs" in each.text] == [str(sessions[0].path)]

    for table in "excerpts", "readings":
        ctx.store.run(f"DELETE FROM {table}")
    monkeypatch.setattr(reading, "_cores", lambda: 1)
    assert scan(ctx) == report
    assert queued(ctx) == shared


@pytest.mark.parametrize("command", [[sys.executable, "-c", "print('{'); exit(1)"], ["no-such-program"]])
def test_nothing_is_lost_if_the_second_process_fails(ctx, sessions, read_here, monkeypatch, command):
    monkeypatch.setattr(reading, "module_argv", lambda module: command)
    assert scan(ctx).queued == 7
    assert len(read_here) == 6


def test_a_dry_run_keeps_to_its_scratch_store(ctx, sessions, read_here):
    assert learn(ctx, LearnOptions(mining=MineOptions("none", dry_run=True)), print).scan.queued == 7
    assert len(read_here) == 6
