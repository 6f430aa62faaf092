import pytest

from tests.support.mining import mine
from updater.transcripts.queue import recovery_text


def lessons(failed, worked, root):
    (root / "web").mkdir(exist_ok=True)
    return mine(recovery_text(failed, worked), kind="recovery", root=root)


@pytest.mark.parametrize(
    ("failed", "worked", "bullet"),
    [
        ("pytest -q tests/a.py", "uv run pytest -q tests/a.py", "Run `pytest` as `uv run pytest`."),
        ("pytest 2>&1 | tail -5", "python -m pytest 2>&1 | tail -20", "Run `pytest` as `python -m pytest`."),
        ("rspec spec/", "bundle exec rspec spec/", "Run `rspec` as `bundle exec rspec`."),
        ("ruff check", ".venv/bin/ruff check", "Run `ruff` as `.venv/bin/ruff`."),
        ("gradle test", "./gradlew test", "Run `gradle` as `./gradlew`."),
        ("npm run build", "pnpm build", "Use `pnpm`, not `npm`."),
        ("pytest tests/a.py", "PYTHONPATH=src pytest tests/a.py", "`pytest` needs `PYTHONPATH=src`."),
        ("cargo test", "cargo test --features full", "`cargo test` needs `--features full`."),
        ("go test ./...", "go test -tags integration ./...", "`go test` needs `-tags integration`."),
        ("npm run lint", "cd web && npm run lint", "Run `npm run lint` from `web`."),
    ],
)
def test_a_lasting_difference_is_an_inferred_fact(failed, worked, bullet, tmp_path):
    assert [(p.text, p.kind, p.stated) for p in lessons(failed, worked, tmp_path)] == [(bullet, "fact", False)]


@pytest.mark.parametrize(
    ("failed", "worked"),
    [
        ("pytest", "pytest"),
        ("pytest tests/a.py", "pytest tests/b.py"),
        ("pytest", "pytest -k login"),
        ("pytest", "pytest --deselect tests/slow.py"),
        ("npm install", "npm install --force"),
        ("git commit", "git commit --amend"),
        ("ls src", "cd web && ls src"),
        ("make", "sudo make"),
        ("make", "cd /tmp && make"),
        ("make", "cd missing && make"),
        ("make", "DEBUG=1 make"),
        ("make", "API_TOKEN=abc make"),
        ("make", "JAVA_HOME=/opt/jdk make"),
        ("pytest", "pip install pytest && pytest"),
        ("npm test", "pnpm build"),
        ("", ""),
    ],
)
def test_a_passing_difference_teaches_nothing(failed, worked, tmp_path):
    assert lessons(failed, worked, tmp_path) == []


def test_a_difference_between_machines_is_private(tmp_path):
    [lesson] = lessons("python a.py", "python3 a.py", tmp_path)
    assert (lesson.text, lesson.private) == ("Use `python3`, not `python`.", True)
