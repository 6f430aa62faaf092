"""Mangled and oversized input ends in a result or a sentence, never in a traceback."""

import json
import random
import sys

import pytest

from tests.support import processes
from tests.support.files import PUSH, TABS
from tests.support.transcripts import CAPTURES
from updater.errors import LearnmdError
from updater.hook import respond

SPLINTERS = (
    b"\0",
    b"\xff",
    b"\r",
    b"\n",
    b'"',
    b"\\ud83d",
    b"[",
    b"{",
    b"null",
    b"-1e999",
    b"```",
    b"<!--",
    b"---\n",
    b"- ",
)
MARKDOWN = (
    f"---\na: b\n---\n# Shop\n\n## Learned User Preferences\n\n- {TABS}\n  - See `src/a.py`.\n\n## Notes\n\n> Hi\n"
)
CARD = f"---\ncues: [a, b]\nalways: true\nscope: [branch:main, 'path:src/**']\ntriggers: {{a: [b]}}\n---\n{PUSH}\n"


def mangled(data, seed, cuts=3):
    chance, data = random.Random(seed), bytearray(data)
    for _ in range(cuts):
        at, other = chance.randrange(len(data)), chance.randrange(len(data))
        data[at : at + chance.randrange(6)] = chance.choice([*SPLINTERS, data[other : other + 40]])
    return bytes(data)


def survives(repo, *arguments):
    """Any exit status will do. An exception that is no sentence is raised."""
    return repo.run(*arguments, status=None)


@pytest.mark.parametrize(
    "name", ["claude/interactive", "codex/interactive", "pi/interactive", "gemini/interactive", "cursor/current"]
)
def test_transcripts(repo, home, name):
    first, rest = (CAPTURES / f"{name}.jsonl").read_bytes().split(b"\n", 1)
    paths = [home / f"{seed}.jsonl" for seed in range(25)]
    for seed, path in enumerate(paths):
        path.write_bytes(first + b"\n" + mangled(rest, seed, cuts=len(rest) // 1500 + 3))
    assert sum(survives(repo, "excerpts", path).exit_code == 0 for path in paths) > 12
    repo.run("learn")


def test_card_files(repo):
    for seed in range(300):
        repo.write(f".agents/cards/{seed}.md", "").write_bytes(mangled(CARD.encode(), seed, cuts=1 + seed % 3))
    assert "Skipped" in repo.run("learn").stderr and repo.cards("live")
    repo.run("query", "push src/a.py to main")
    repo.run("import", ".agents/cards")


def test_agents_md(repo):
    repo.say(PUSH)
    refused = 0
    for seed in range(40):
        repo.agents_md.write_bytes(data := mangled(MARKDOWN.encode(), seed))
        survives(repo, "check")
        if survives(repo, "learn").exit_code:
            refused += 1
            assert repo.agents_md.read_bytes() == data
    assert 0 < refused < 40


@pytest.mark.parametrize("agent", ["claude", "codex", "pi", "gemini", "cursor", "opencode"])
def test_hook_input(repo, agent):
    repo.run("autolearn", "off")  # so that no worker starts
    events = {"gemini": "BeforeAgent", "cursor": "beforeSubmitPrompt"}
    payload = {"hook_event_name": events.get(agent, "UserPromptSubmit"), "kind": "prompt", "prompt": "Fix the cart"}
    payload |= {
        "session_id": "s",
        "session": "s",
        "conversation_id": "s",
        "cwd": str(repo.root),
        "workspace_roots": [str(repo.root)],
    }
    answered = 0
    for seed in range(150):
        try:
            answered += isinstance(respond(agent, mangled(json.dumps(payload).encode(), seed, cuts=1)), str)
        except LearnmdError:
            continue
    assert answered > 20


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems do not enforce a cap on memory.")
@pytest.mark.parametrize(
    ("name", "status", "says"),
    [
        ("shop/AGENTS.md", 1, "larger than"),
        ("shop/.agents/cards/big.md", 0, "at most"),
        (".learnmd/config.toml", 1, "at most"),
        ("transcript", 0, "line over"),
    ],
)
def test_a_file_larger_than_memory(repo, home, name, status, says):
    transcript = repo.say(TABS)
    path = transcript if name == "transcript" else home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.truncate(400_000_000)
        file.write(b"\n")
    capped = "sh", "-c", 'ulimit -v 300000 && exec "$@"', "sh"
    assert says in processes.run(repo, "learn", wrapper=capped, status=status)
