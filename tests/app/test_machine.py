import os
import sys
from types import SimpleNamespace

import psutil
import pytest

from updater.app.setup import disks, doctor
from updater.store import database

posix = pytest.mark.skipif(sys.platform == "win32", reason="scripts and mount points")


def failures():
    return [f"{each.detail}. {each.fix}" for each in doctor._machine() if not each.ok]


def test_this_machine_will_do():
    assert [(each.name, each.ok) for each in doctor._machine()] == [("git", True)]


@posix
@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("echo git version 2.20.1", "version 2.20.1, which is too old. Install git 2.21 or later."),
        ("echo git version 2.9.5", "too old"),
        ("exit 1", "does not run"),
        (None, "not on PATH"),
        ("echo git version 2.21.0.windows.1", ""),
        ("echo git version 3.0.0 '(Apple Git-1)'", ""),
    ],
)
def test_gits_version(home, monkeypatch, script, problem):
    if script:
        (home / "git").write_text(f"#!/bin/sh\n{script}\n")
        (home / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(home))
    assert [problem in each for each in failures()] == [True] * bool(problem)


def test_an_old_sqlite_is_named_before_a_store_is_made(repo, home, monkeypatch):
    monkeypatch.setattr(database.sqlite3, "sqlite_version", "3.34.1")
    assert "SQLite 3.34.1, and learnmd needs 3.35" in repo.run("learn", status=1).stderr
    assert "SQLite 3.34.1" in repo.run("doctor", status=1).stdout
    assert not (home / ".learnmd/learnmd.db").exists()


@posix
@pytest.mark.parametrize(
    ("device", "fstype", "is_remote"),
    [
        ("files:/export/home", "nfs4", True),
        ("//dev@files/home", "smbfs", True),
        ("dev@host:", "fuse.sshfs", True),
        ("drvfs", "9p", True),
        ("/dev/disk3s5", "apfs", False),
        ("/dev/sda:/dev/sdb", "bcachefs", False),
        ("tank/home", "zfs", False),
    ],
)
def test_a_home_on_a_network_file_system(home, monkeypatch, device, fstype, is_remote):
    (home / "disk").mkdir()
    (home / ".learnmd").symlink_to("disk")
    mounts = [
        ("boot:/root", "/", "nfs"),
        ("systemd-1", f"{home}/disk", "autofs"),
        (device, f"{home}/disk", fstype),
        ("files:/other", f"{home}/disk2", "nfs"),
    ]
    table = [SimpleNamespace(device=each[0], mountpoint=each[1], fstype=each[2]) for each in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: table)
    assert [f"network file system ({fstype} at" in each for each in failures()] == [True] * is_remote


@pytest.mark.parametrize(
    ("path", "share"),
    [
        (r"\\files\home\dev", r"\\files\home"),
        (r"\\?\UNC\files\home\dev", r"\\?\UNC\files\home"),
        (r"C:\Users\dev", ""),
        (r"\\?\C:\Users\dev", ""),
    ],
)
def test_windows_shares(monkeypatch, path, share):
    import ntpath

    monkeypatch.setattr(disks, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(disks, "os", SimpleNamespace(**vars(os) | {"path": ntpath}))
    assert disks.network_share(path) == share
