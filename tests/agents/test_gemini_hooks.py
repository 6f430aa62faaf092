import pytest

from tests.support.hooks import context_of, fire
from tests.support.transcripts import CAPTURES, append
from updater.agents.gemini.instructions import why_not_loaded

RULE = "Always use pnpm, never npm."


def test_rules_return_once_the_log_shows_a_compression(repo, tmp_path):
    repo.run("cards", "add", "--global", RULE)
    lines = (CAPTURES / "gemini/interactive.jsonl").read_bytes().splitlines(keepends=True)
    compressed = next(number for number, line in enumerate(lines, 1) if b"$patch" in line)
    log = tmp_path / "session.jsonl"
    common = {"session_id": "s", "cwd": str(repo.root), "transcript_path": str(log)}

    def given(*written):
        append(log, *written)
        return RULE in context_of(fire("gemini", common | {"hook_event_name": "BeforeAgent", "prompt": "Go on then."}))

    assert fire("gemini", common | {"hook_event_name": "SessionStart", "source": "startup"}) == {}
    steps = given(), given(*lines[:20]), given(*lines[20:compressed]), given(*lines[compressed:])
    assert steps == (True, False, True, False)


@pytest.mark.parametrize(
    ("name", "text", "loads"),
    [
        ("GEMINI.md", "Hello.\r\n@AGENTS.md\r\n", True),
        ("GEMINI.md", "Do not add ` @AGENTS.md ` here.", False),
        (".gemini/settings.json", '{"context": {"fileName": "AGENTS.md"}}', True),
        (".gemini/settings.json", '{"context": {"fileName": ["GEMINI.md",\n// "AGENTS.md"\n]}}', False),
        (".gemini/settings.json", '{"context": {"fileName": "A.md", "other": "AGENTS.md"}}', False),
    ],
)
def test_whether_agents_md_is_loaded(repo, name, text, loads):
    repo.write("AGENTS.md", "Hello.")
    repo.write(name, text)
    assert (not why_not_loaded(*[str(repo.root)] * 3, str(repo.agents_md))) == loads
