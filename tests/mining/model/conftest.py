import pytest

from tests.support.mock_model import MockModel


@pytest.fixture
def model(monkeypatch):
    """A mock model behind the anthropic backend."""
    with MockModel() as server:
        monkeypatch.setenv("LEARNMD_BACKEND", "anthropic")
        monkeypatch.setenv("LEARNMD_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
        yield server
