"""A full disk, a read-only checkout, and a clock that was set back."""

import os
import shutil
import subprocess
import time

import pytest

from tests.support import processes
from tests.support.files import PUSH, RULES, TABS, teach
from updater.store.database import Store


def mounted(script, *paths):
    """A wrapper that runs a command from `script`, whose mounts nobody else sees."""
    for options in ["--mount"], ["--mount", "--map-root-user"]:
        probe = ["unshare", *options, "mount", "-t", "tmpfs", "none", os.environ["HOME"]]
        if shutil.which("unshare") and not subprocess.run(probe, capture_output=True).returncode:
            return "unshare", *options, "sh", "-ec", script, *paths
    pytest.skip("Private mounts are not allowed here.")


def with_room(folder, kilobytes):
    """The folder is on a disk with this much free space for the length of one command."""
    script = f"""
        cd /; kept=$(mktemp -d); cp -a "$0/." "$kept"
        mount -t tmpfs -o size=8m none "$0"; cp -a "$kept/." "$0"
        head -c {kilobytes}k /dev/zero > "$0/room"; cat /dev/zero > "$0/filler" 2>/dev/null || rm "$0/room"
        cd "$OLDPWD"; "$@" && status=0 || status=$?
        cd /; rm -r "$0/filler" "$kept"; cp -a "$0" "$kept"; umount "$0"; rm -r "$0"; mv "$kept" "$0"; exit $status"""
    return mounted(script, folder)


@pytest.mark.parametrize("room", [0, 40, 80, 120])
def test_a_full_disk_under_the_store(repo, state, room):
    teach(repo, TABS)
    repo.say(*RULES[1:])
    said = processes.run(repo, "learn", wrapper=with_room(state, room), status=1)
    assert "check the disk" in said and said.count("\n") == 1
    assert "damaged" not in repo.run("learn").stderr
    assert sorted(repo.bullets()) == sorted(repo.cards("live")) == sorted(RULES)


def test_no_room_for_a_backup_fails_no_run(repo, state):
    teach(repo, TABS)
    Store.open().run("INSERT INTO handled VALUES (hex(zeroblob(500000)), 0)")
    os.utime(backup := state / "store-backups/newest.db", (0, 0))
    kept = backup.read_bytes()
    assert "could not be backed up" in processes.run(repo, "learn", wrapper=with_room(state, 600))
    assert [path.read_bytes() for path in backup.parent.iterdir()] == [kept]


def test_no_room_to_restore_loses_nothing(repo, state):
    teach(repo, TABS)
    (state / "learnmd.db").write_bytes(b"junk" * 5000)
    assert "could not be replaced" in processes.run(repo, "status", wrapper=with_room(state, 20), status=1)
    assert list(repo.cards()) == [TABS]


@pytest.mark.parametrize("trouble", ["full", "read-only"])
def test_a_checkout_that_cannot_be_written(repo, trouble):
    repo.commit()  # `with_room` puts copies in its place, which one commit would not tell from a template's
    teach(repo, TABS)
    before = repo.agents_md.read_bytes()
    repo.say(PUSH)
    read_only = 'mount --bind -o ro "$0" "$0"; cd "$0"; exec "$@"'
    wrapper = with_room(repo.root, 0) if trouble == "full" else mounted(read_only, repo.root)
    assert "the cards are kept" in processes.run(repo, "learn", wrapper=wrapper, status=1)
    assert repo.agents_md.read_bytes() == before and repo.git("status", "--short") == "?? AGENTS.md\n"
    repo.run("learn")
    assert sorted(repo.bullets()) == [TABS, PUSH]


def test_a_read_only_home_is_not_taken_for_damage(repo, state):
    teach(repo, TABS)
    said = processes.run(repo, "learn", wrapper=mounted('mount --bind -o ro "$0" "$0"; exec "$@"', state), status=1)
    assert said.count("\n") == 1 and "damaged" not in said


def test_a_clock_that_was_a_year_ahead(repo, monkeypatch):
    real = time.time
    with monkeypatch.context() as ahead:
        ahead.setattr(time, "time", lambda: real() + 365 * 86400)
        teach(repo, "Always use pnpm, never npm.", PUSH)
    teach(repo, "Always use npm, never pnpm.", ago=0)
    assert sorted(repo.bullets()) == ["Always use npm, never pnpm.", PUSH]
    repo.run("undo")
    assert "Always use pnpm, never npm." in repo.bullets()


def test_calls_dated_in_the_future_count_for_one_day(repo, model, monkeypatch):
    def learn_on(day):
        monkeypatch.setattr(time, "time", lambda: today + day * 86400)
        teach(repo, TABS)
        return len(model.requests)

    today = time.time()
    monkeypatch.setenv("LEARNMD_CALLS_PER_DAY", "1")
    assert [learn_on(day) for day in (365, 0, 2)] == [1, 1, 2]


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="Only root can give a file away.")
def test_root_leaves_the_file_to_its_owner(repo):
    os.chown(repo.write("AGENTS.md", "# Shop\n"), 1234, 1234)
    teach(repo, TABS)
    assert (repo.bullets(), repo.agents_md.stat().st_uid, repo.agents_md.stat().st_gid) == ([TABS], 1234, 1234)
