"""What Windows does differently, acted out wherever the tests run."""

import mimetypes
import os
from types import SimpleNamespace

import click.core
import pytest

from tests.support.console import Client, serving
from updater.cli import main
from updater.store import home as store_home
from updater.store import whole_file


def test_arguments_are_not_expanded(repo, monkeypatch):
    text = "Never write to $HOME in tests."
    monkeypatch.chdir(repo.root)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr("sys.argv", ["learnmd", "cards", "add", text])
    main(standalone_mode=False)
    assert repo.bullets() == [text]


@pytest.mark.parametrize("refusals", [2, 3])
def test_a_file_that_a_reader_has_open_is_replaced_later(home, monkeypatch, refusals):
    errors, replace = [PermissionError()] * refusals, os.replace

    def busy(*paths):
        if errors:
            raise errors.pop()
        replace(*paths)

    monkeypatch.setattr(whole_file, "_WAITS", (0, 0))
    monkeypatch.setattr(os, "replace", busy)
    if refusals > 2:
        with pytest.raises(PermissionError):
            whole_file.write_whole(home / "file", b"new")
    else:
        whole_file.write_whole(home / "file", b"new")
    assert [path.read_bytes() for path in home.glob("*file*")] == [b"new"] * (refusals == 2)


def test_appending_ends_where_inodes_are_not_stable(monkeypatch):
    answers = iter(range(100))
    monkeypatch.setattr(store_home, "inode", lambda path: f"other {next(answers)}")
    assert store_home.append("journals", "shop", b"x")


def test_the_registry_does_not_choose_the_scripts_type(repo):
    mimetypes.add_type("text/plain", ".js")
    with serving(repo) as console, Client(console) as client:
        assert client.get(f"{console.guard.url}static/console.js").headers["content-type"].startswith("text/javascript")
