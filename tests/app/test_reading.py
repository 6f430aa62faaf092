"""Long scans, which a second process shares."""

import multiprocessing
import os
import select
import subprocess
import sys

import pytest

from tests.support import processes
from tests.support.transcripts import Session, queued
from updater.app.curate.dry_run import dry_run
from updater.app.learn import reading
from updater.app.learn.pipeline import LearnOptions, learn
from updater.app.learn.scan import scan

# A command in which any scan is long. It prints how many helpers it has, at the end or before it hangs.
COMMAND = """
import multiprocessing, os, sys
from updater.app.learn import reading, scan
from updater.workspace.context import Context

def progress(done, total):
    if done == total or sys.argv[1] == "hang":
        print(len(multiprocessing.active_children()), flush=True)
        sys.stdin.read()

if __name__ == "__main__":
    reading._START_BYTES, reading._cores = 1, lambda: 2
    scan.scan(Context.here(), progress=progress)
"""


@pytest.fixture
def sessions(repo, monkeypatch):
    """Six sessions, of which the last is a fork of the first and has a broken line. Any two make a long scan."""
    made = [Session(repo.root, f"session-{number}") for number in range(6)]
    copied = made[0].user("Never use tabs.")
    for number, session in enumerate(made):
        session.add(*[copied] * (number in (0, 5)), session.reply("Done."), session.user(f"Rename column {number}."))
        session.add(*[b"{oops\n"] * (number == 5))
        session.add(b" " * (10_000 - session.path.stat().st_size) + b"\n")  # of one size, so that shares are even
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


@pytest.mark.parametrize(("share", "ours"), [(10**9, [0, 1, 2]), (1, [0, 2, 4])])
def test_a_shared_scan_gives_what_a_plain_one_does(ctx, sessions, read_here, monkeypatch, share, ours):
    monkeypatch.setattr(reading, "_SHARE_BYTES", share)
    heard = []
    report, shared = scan(ctx, progress=lambda *step: heard.append(step)), queued(ctx)
    assert read_here == [str(sessions[number].path) for number in ours]
    assert not multiprocessing.active_children()
    assert (report.transcripts, report.queued, report.broken_lines, len(report.warnings)) == (6, 7, 1, 1)
    assert heard == sorted(heard) and heard[-1][0] == heard[-1][1]
    assert [each.transcript for each in shared if "tabs" in each.text] == [str(sessions[0].path)]

    for table in "excerpts", "readings":
        ctx.store.run(f"DELETE FROM {table}")
    monkeypatch.setattr(reading, "_cores", lambda: 1)
    assert scan(ctx) == report
    assert queued(ctx) == shared


@pytest.mark.parametrize("share", [10**9, 1])
def test_nothing_is_lost_if_the_second_process_dies(ctx, sessions, read_here, monkeypatch, share):
    def kill(*_):
        for helper in multiprocessing.active_children():
            helper.kill()

    monkeypatch.setattr(reading, "_SHARE_BYTES", share)
    report = scan(ctx, progress=kill)
    assert (report.transcripts, report.queued) == (6, 7)


def test_nothing_is_lost_if_the_second_process_cannot_start(ctx, sessions, read_here, monkeypatch):
    def refuse(_):
        raise BlockingIOError

    monkeypatch.setattr(multiprocessing.get_context("spawn").Process, "start", refuse)
    assert scan(ctx).queued == 7
    assert len(read_here) == 6


def test_a_share_with_too_many_excerpts_to_hold_is_read_here(ctx, repo, sessions, read_here, monkeypatch):
    monkeypatch.setattr(reading, "_SHARE_BYTES", 1)
    dense = sessions[-1]
    dense.add(*(dense.user(f"Rename column {number}. " + "Keep its type. " * 260) for number in range(12_000)))
    assert scan(ctx).queued == 12_007
    assert read_here == [str(sessions[number].path) for number in (0, 2, 4, 5)]


def start_scan(repo, home, how, *flags):
    (home / "command.py").write_text(COMMAND)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, *flags, home / "command.py", how], cwd=repo.root, **pipes)


@pytest.mark.parametrize("flags", [(), ("-E",)])
def test_nothing_is_imported_from_the_current_folder(repo, home, sessions, flags):
    for name in "multiprocessing", "pickle", "msgspec", "updater":
        (repo.root / f"{name}.py").write_text(f"open({str(home / 'imported')!r}, 'w')")
    assert set(processes.finish(start_scan(repo, home, "finish", *flags)).split()) == {"1"}
    assert not (home / "imported").exists()


def test_no_process_outlives_a_killed_scan(repo, home, sessions):
    with start_scan(repo, home, "hang") as process:
        assert process.stdout.readline() == b"1\n"
        process.kill()
        assert select.select([process.stderr], [], [], 60)[0]  # each of its children holds the pipe open
        assert process.stderr.read() == b""


def test_a_dry_run_keeps_to_its_scratch_store(ctx, sessions, read_here):
    with dry_run(ctx) as trial:
        assert learn(trial, LearnOptions("none"), print).scan.queued == 7
    assert len(read_here) == 6
