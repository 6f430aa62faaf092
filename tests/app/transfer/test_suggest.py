import subprocess

import pytest

from tests.support.repo import Repo


def texts(repo):
    return [card["text"] for card in repo.json("suggest")["cards"]]


def work(repo, times, subject, *names):
    for number in range(times):
        for name in names:
            repo.write(name, f"{subject} {number}")
        repo.commit(f"{subject} {number}")


def test_conventions_are_staged_once_with_their_evidence(repo):
    work(repo, 12, "feat(cart): add step")
    for name in "feat/cart", "feat/tax", "fix/crash", "fix/leak", "dependabot/npm/x":
        repo.git("branch", name)
    commits, branches = texts(repo)
    assert "Conventional Commits" in commits and "`feat/`, `fix/`" in branches
    card = repo.cards("candidate")[commits]
    assert card["evidence"][0]["quote"].startswith("12 of the last 13 commits, such as ")
    repo.run("review", "--reject", card["id"])
    work(repo, 2, "docs: explain step")
    assert texts(repo) == []


def test_what_the_repository_already_shows_is_left_out(repo):
    repo.write("CONTRIBUTING.md", "We use Conventional Commits.\n")
    work(repo, 6, "chore: bump", "package.json", "package-lock.json")
    work(repo, 6, "feat: tax", "src/tax.py", "tests/test_tax.py")
    assert texts(repo) == []


def test_files_that_always_change_together(repo):
    work(repo, 6, "Extend the API", "api/schéma.sql", "web/types.ts", "notes.txt")
    work(repo, 4, "Take notes", "notes.txt")
    assert texts(repo) == ["These files change together: `api/schéma.sql`, `web/types.ts`."]


def test_a_fix_repeated_across_branches(repo):
    work(repo, 1, "Add the pool", "db/pool.py")
    repo.git("branch", "release/1")
    for number, branch in enumerate(["main", "release/1"]):
        repo.git("checkout", "-q", branch)
        for subject in "Fix the leak of idle connections", "Fix a typo in the pool":
            repo.write("db/pool.py", f"{subject} {branch}")
            repo.commit(subject, ago=number * 100)
    assert texts(repo) == ["A fix in `db/pool.py` was needed on several branches: Fix the leak of idle connections"]


def test_no_history(home):
    folder = Repo(home)
    assert "not a git repository" in folder.run("suggest", status=1).stderr
    folder.git("init", "-q")
    assert "nothing new" in folder.run("suggest").stdout


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_other_kinds_of_repository(home, option):
    if subprocess.run(["git", "init", "-q", option, "other"], capture_output=True).returncode:
        pytest.skip(f"this git has no {option}")
    repo = Repo(home / "other")
    assert texts(repo) == []
    work(repo, 12, "feat(cart): add step")
    assert ["Conventional Commits" in text for text in texts(repo)] == [True]


def test_the_users_log_encoding_makes_no_difference(repo):
    repo.git("config", "i18n.logOutputEncoding", "UTF-16")
    work(repo, 12, "feat(café): add step")
    [text] = texts(repo)
    assert "feat(café)" in repo.cards()[text]["evidence"][0]["quote"]
