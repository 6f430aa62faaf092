import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.repo import Repo

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets its own home and an environment with nothing of the developer's in it."""
    home = tmp_path_factory.mktemp("home").resolve()
    for name in set(os.environ) - {"PATH", "LANG", "SYSTEMROOT", "TMPDIR", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LEARNMD_BACKEND", "local")
    (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def repo(home):
    return Repo.create(home / "shop")


@pytest.fixture
def ctx(repo):
    context = repo.context()
    yield context
    context.store.close()
