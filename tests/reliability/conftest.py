import pytest

from tests.support.hooks import settle
from tests.support.mock_model import MockModel


@pytest.fixture(autouse=True)
def no_worker_outlives_its_test(home):
    yield
    settle()


@pytest.fixture
def state(home):
    return home / ".learnmd"


@pytest.fixture
def model(monkeypatch):
    """A mock model behind the ollama backend, which is the quickest to load."""
    with MockModel() as server:
        monkeypatch.setenv("LEARNMD_BACKEND", "ollama")
        monkeypatch.setenv("LEARNMD_BASE_URL", server.url)
        monkeypatch.setenv("LEARNMD_MODEL", "mock")
        yield server
