import pytest

from updater.transcripts.failed_commands import corrects, is_attempt


@pytest.mark.parametrize(
    ("failed", "error", "worked", "expected"),
    [
        ("pytest", "No module named shop", "uv run pytest", True),
        ("npm test", "exit 1", "pnpm test", True),
        ("npm test", 'Missing script: "test"', "npm run test:unit", True),
        ("npm test", "ENOENT package.json", "cd web && npm test", True),
        ("pytest", "command not found", "make test", True),
        ("python app.py", "command not found", "python3 app.py", True),
        ("make build", "linker failed", "CGO_ENABLED=0 make build", True),
        ("npm test", "1 failing", "npm test 2>&1", False),
        ("npm test", "1 failing", "cd web && npm test", False),
        ("npm test", "1 failing", "npm run lint", False),
        ("pytest tests", "1 failed", "pytest tests/test_cart.py", False),
        ("pytest", "command not found", "uv run pytest | tail", False),
        ("pytest", "command not found", "docker compose up", False),
        ("grep -r cart src", "", "rg cart src", False),
        ("cat a.txt", "No such file", "cat docs/a.txt", False),
        ("uv", "command not found", "uv --version", False),
    ],
)
def test_what_counts_as_a_recovery(failed, error, worked, expected):
    assert (is_attempt(failed) and is_attempt(worked) and corrects(failed, error, worked)) is expected
