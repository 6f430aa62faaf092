import os

import pytest

from tests.e2e.programs import BIN, PROGRAMS, QUIET
from tests.support.mock_model import MockModel


@pytest.fixture(autouse=True)
def real_programs(home, monkeypatch):
    assert all((BIN / name).exists() for name in PROGRAMS), "The agents are not installed; run `make e2e`."
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("LEARNMD_UNATTENDED", "on")  # the tests drive the agents as a script does
    for name, value in QUIET.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def model():
    with MockModel() as server:
        yield server


@pytest.fixture(params=PROGRAMS)
def program(request, model):
    """Each real agent in turn."""
    return PROGRAMS[request.param](model)
