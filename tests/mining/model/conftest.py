import json
import os
import sys

import pytest

from tests.support.mock_model import MockModel

PROGRAM = """#!{python}
import json, os, sys
call = {{"program": os.path.basename(sys.argv[0]), "argv": sys.argv, "env": dict(os.environ), **json.load(sys.stdin)}}
print(json.dumps(call), file=open({log!r}, "a"))
reply = '{{"lessons": []}}'
message = {{"role": "assistant", "content": [{{"type": "text", "text": reply}}], "usage": {{"cost": {{"total": 0}}}}}}
print(json.dumps({{"type": "result", "result": reply}}))
print(json.dumps({{"type": "item.completed", "item": {{"type": "agent_message", "text": reply}}}}))
print(json.dumps({{"type": "turn.completed", "usage": {{}}}}))
print(json.dumps({{"type": "message_end", "message": message}}))
"""


@pytest.fixture
def model(monkeypatch):
    """A mock model behind the anthropic backend."""
    with MockModel() as server:
        monkeypatch.setenv("LEARNMD_BACKEND", "anthropic")
        monkeypatch.setenv("LEARNMD_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
        yield server


@pytest.fixture
def calls(ctx, tmp_path, monkeypatch):
    """`auto`, with a stand-in for each agent's program. Returns a function that lists what they were given."""
    (log := tmp_path / "log").touch()
    for name in "claude", "codex", "pi":
        (tmp_path / name).write_text(PROGRAM.format(python=sys.executable, log=str(log)))
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("LEARNMD_BACKEND", "auto")
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]
