import pytest

from tests.support.hooks import Chat, settle


@pytest.fixture(autouse=True)
def no_worker_outlives_its_test(home):
    yield
    settle()


@pytest.fixture
def chat(repo):
    return Chat(repo)
