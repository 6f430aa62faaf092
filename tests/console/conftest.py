import pytest

from tests.support.console import Client, serving
from tests.support.console_data import furnish


@pytest.fixture
def console(repo):
    with serving(repo) as running:
        yield running


@pytest.fixture
def client(console):
    with Client(console) as opened:
        yield opened


@pytest.fixture
def shop(repo, ctx):
    furnish(repo, ctx)
    return repo
