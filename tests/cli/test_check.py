import json

import pytest

from tests.support.repo import Repo

FACTS = "## Learned Workspace Facts\n"
TOKEN = "ghp_" + "k3Zp9Qw7Lm2Xv8Rt5Yb1Nc6Hd4Fs0Gj7Ua9E"


def found(repo, text):
    repo.write("AGENTS.md", text)
    return [(each["line"], each["rule"]) for each in json.loads(repo.run("check", "--json", status=1).stdout)]


def test_a_clean_file_passes_and_nothing_is_created(repo, home):
    repo.write("AGENTS.md", f"{FACTS}- Always squash.\n- Never squash.\n")
    before = set(home.rglob("*"))
    assert repo.run("check").stdout == "No problems found.\n"
    assert repo.json("check") == []
    assert set(home.rglob("*")) == before


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FACTS + "".join(f"- Service {n} has port {n}.\n" for n in range(14)), [(14, "over-cap")]),
        (f"{FACTS}- Short.\n- " + "and so on\n  " * 60, [(3, "run-on")]),
        (f"{FACTS}- Use pnpm.\n## Learned User Preferences\n- use pnpm\n", [(4, "duplicate")]),
        (f"{FACTS}- Use pnpm.\n# Rules\nUse pnpm.\n", [(2, "duplicate")]),
        (f"{FACTS}- Data is in /Users/robin/data.\n", [(2, "home-path")]),
        (f"```\nexport TOKEN={TOKEN}\n```\n", [(2, "secret")]),
        ("# Notes\n" + "word " * 7000 + "\nThe end.\n", [(2, "too-large")]),
        (f"{FACTS}<<<<<<< HEAD\n- One.\n=======\n- One.\n>>>>>>> main\n", [(2, "conflict")]),
    ],
    ids=["cap", "run-on", "sections", "prose", "home", "secret", "large", "conflict"],
)
def test_each_fault_is_found_on_its_line(repo, save, text, expected):
    assert found(repo, save(text)) == expected


def test_dead_references_are_printed_from_any_folder(repo):
    repo.write("src/tax.py", "RATE = 20\n")
    repo.commit()
    repo.git("mv", "src/tax.py", "src/vat.py")
    repo.write("AGENTS.md", f"Read `src/tax.py`. Add `src/new.py`.\n{FACTS}- Orders are in `src/orders.py`.\n")
    assert Repo(repo.root / "src").run("check", status=1).stdout.splitlines() == [
        "../AGENTS.md:1: path src/tax.py is now 'src/vat.py'; update it",
        "../AGENTS.md:3: path src/orders.py is not in the checkout; update or drop it",
    ]


def test_a_secret_is_never_printed(repo):
    repo.write("src/app.py", "")
    repo.write("AGENTS.md", FACTS + f"- The key is `src/{TOKEN}.txt`.\n" * 2)
    output = repo.run("check", status=1).output
    assert "credential" in output and TOKEN[4:12] not in output


def test_named_files_outside_git(home):
    (home / "a.md").write_text("Fine.\n")
    (home / "b.md").write_text(f"{FACTS}- One.\n- One.\n")
    result = Repo(home).run("check", "a.md", "b.md", status=1)
    assert result.stdout == "b.md:3: says the same as line 2; keep one of them\n"


def test_a_file_that_cannot_be_read_is_an_error(repo):
    assert "Cannot read AGENTS.md" in repo.run("check", status=1).stderr
    (repo.root / "old.md").write_bytes(b"caf\xe9\n")
    assert "old.md is not UTF-8 at line 1" in repo.run("check", "old.md", status=1).stderr
