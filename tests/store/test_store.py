import shutil
import stat
import subprocess
import sys

import pytest

from updater.store import database as store_module
from updater.store.database import Store


def test_the_home_is_private_and_the_store_uses_wal(home):
    assert Store.open().value("PRAGMA journal_mode") == "wal"
    assert stat.S_IMODE((home / ".learnmd").stat().st_mode) == 0o700


def test_a_newer_schema_is_refused(repo):
    Store.open().run("PRAGMA user_version = 99")
    assert "upgrade learnmd" in repo.run("status", status=1).stderr


def test_migrations_run_forward_and_all_or_nothing(repo, tmp_path, monkeypatch):
    repo.run("cards", "add", "Use tabs.")
    version = store_module.SCHEMA_VERSION + 1
    folder = shutil.copytree(store_module.MIGRATIONS, tmp_path / "migrations") / f"{version:03}"
    folder.mkdir()
    monkeypatch.setattr(store_module, "MIGRATIONS", str(folder.parent))
    monkeypatch.setattr(store_module, "SCHEMA_VERSION", version)
    (folder / "step.sql").write_text("ALTER TABLE cards ADD extra;\nSELECT broken;\n")
    assert "broken" in repo.run("status", status=1).stderr
    (folder / "step.sql").write_text("ALTER TABLE cards ADD extra DEFAULT 'a;b';\n")
    assert tuple(Store.open().row("SELECT text, extra FROM cards")) == ("Use tabs.", "a;b")


def test_an_inner_failure_rolls_back_only_its_own_part(ctx):
    with ctx.store.transaction():
        ctx.set_state("outer")
        with pytest.raises(ValueError, match="stop"), ctx.store.transaction():
            ctx.set_state("inner")
            raise ValueError("stop")
    assert (ctx.state("outer"), ctx.state("inner")) == (1, None)


def test_many_processes_can_create_the_store_at_once():
    code = "from updater.store.database import Store; Store.open().run('SELECT * FROM cards')"
    processes = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(12)]
    assert [process.wait() for process in processes] == [0] * 12
