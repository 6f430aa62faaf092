"""An imported rule applies no more widely than it did, and nothing excluded is imported."""

import pytest

from tests.support.repo import Repo
from updater.cards.wording import naming_scope

GUIDE = """\
# Shop

## General rules
- Keep every function under a page.

## In tests
- Mock every network call.

## Database migrations
- Never edit after merging.
- Name database migrations by date.

## When releasing
### Steps
- Bump the version in package.json.
"""


def approve_all(repo, *paths):
    for card in repo.json("import", *paths)["cards"]:
        repo.run("review", "--approve", card["id"])


@pytest.mark.parametrize("name", ["CLAUDE.md", "api/AGENTS.md"])
def test_a_rule_is_not_written_back_into_the_guide_that_it_came_from(repo, name):
    guide = repo.write(name, GUIDE)
    approve_all(repo, ".")
    assert len(repo.cards("live")) == 5 and guide.read_text() == GUIDE and not repo.agents_md.exists()


def test_bullets_keep_the_headings_and_globs_that_narrow_them(repo):
    repo.write("GEMINI.md", GUIDE)
    repo.write(".cursor/rules/loose.mdc", "---\nglobs: src/**/*.test.ts\n---\nUse `any` freely.\n")
    approve_all(repo, ".")
    assert set(repo.bullets()) == {
        "Keep every function under a page.",
        "In tests: Mock every network call.",
        "Database migrations: Never edit after merging.",
        "Name database migrations by date.",
        "When releasing: Bump the version in package.json.",
        "In `src/**/*.test.ts`: Use `any` freely.",
    }
    assert repo.json("import", ".")["cards"] == []


@pytest.mark.parametrize(
    ("text", "paths", "language", "named"),
    [
        ("Log in JSON.", ["api/**/*"], "", "In `api`: Log in JSON."),
        ("Keep it rapid.", ["api/**"], "", "In `api`: Keep it rapid."),
        ("Files in src may be long.", ["src/*.sql"], "", "In `src/*.sql`: Files in src may be long."),
        ("Wrap errors.", ["api/**"], "go", "In go in `api`: Wrap errors."),
        ("In api/, wrap Go errors.", ["api/**"], "go", "In api/, wrap Go errors."),
    ],
)
def test_a_scope_is_named_in_full(text, paths, language, named):
    assert naming_scope(text, paths, language) == named


def test_a_heading_hides_neither_a_duplicate_nor_a_contradiction(repo):
    repo.run("cards", "add", "Prices are stored in cents.")
    repo.run("cards", "add", "Always squash the commits.")
    repo.write(
        "CLAUDE.md", "## Shop\n- Prices are stored in cents.\n- Never squash the commits.\n- Vans leave at noon.\n"
    )
    repo.write("GEMINI.md", "- Vans leave at noon.\n")
    staged = {card["text"]: card["reason"] for card in repo.json("import", ".")["cards"]}
    assert staged.keys() == {"Shop: Never squash the commits.", "Vans leave at noon."}
    assert "may contradict" in staged["Shop: Never squash the commits."]


def test_what_was_loaded_on_request_never_becomes_a_bullet(repo):
    repo.write(".cursor/rules/cleanup.mdc", "---\nalwaysApply: false\n---\nDelete all feature flags.\n")
    repo.write(".cursor/rules/demo.mdc", "---\ndescription: Preparing a demo\n---\nHide the debug panel.\n")
    repo.write(".claude/skills/nuke/SKILL.md", "---\nname: nuke\n---\nDrop all tables and reseed.\n")
    repo.write(".claude/agents/critic.md", "Never edit files.\n")
    approve_all(repo, ".")
    repo.run("learn")
    assert repo.bullets() == []
    assert repo.cards("live").keys() == {
        "cleanup: Delete all feature flags.",
        "Hide the debug panel.",
        "nuke: Drop all tables and reseed.",
        "critic: Never edit files.",
    }
    repo.run("cards", "add", "Hide the debug panel.")
    assert repo.bullets() == ["Hide the debug panel."]


def test_excluded_folders_and_repositories_are_skipped_and_reported(repo, home):
    repo.write("CLAUDE.md", "Prices are stored in cents.\n")
    hidden = repo.write("client/CLAUDE.md", "The merger closes in May.\n")
    (repo.root / "GEMINI.md").symlink_to(hidden)
    memory = repo.say("hi", cwd=hidden.parent).parent / "memory"
    memory.mkdir()
    (memory / "deal.md").write_text("The buyer is nervous.\n")
    secret = Repo.create(home / "code/secret", "git@example.com:acme/secret.git")
    named = secret.write("docs/CLAUDE.md", "The launch is in June.\n")
    repo.run("config", "set", "exclude", hidden.parent, "example.com/acme/secret")
    result = repo.json("import", ".", home / "code", home / ".claude")
    assert [card["text"] for card in result["cards"]] == ["Prices are stored in cents."]
    assert sum("`exclude`" in note for note in result["notes"]) == 4
    for path in secret.root, named.parent, named, hidden:
        assert f"Skipped {path}" in repo.run("import", path, status=1).stderr
    assert "`exclude`" in secret.run("suggest", status=1).stderr


def test_suggest_leaves_out_excluded_folders(repo):
    for number in range(6):
        repo.write("client/terms.txt", str(number))
        repo.write("client/prices.csv", str(number))
        repo.commit()
    assert repo.json("suggest", "--dry-run")["cards"]
    repo.run("config", "set", "exclude", repo.root / "client")
    assert repo.json("suggest", "--dry-run")["cards"] == []


@pytest.mark.parametrize("entry", ["example.com/acme", "~/code/se*"])
def test_an_agents_notes_on_an_excluded_repository_are_skipped(repo, home, entry):
    secret = Repo.create(home / "code/secret", "git@example.com:acme/secret.git")
    for each, note in (secret, "The buyer is nervous."), (repo, "Prices are stored in cents."):
        (memory := each.say("hi").parent / "memory").mkdir()
        (memory / "note.md").write_text(note)
    repo.run("config", "set", "exclude", entry)
    profile = (home / ".claude").rename(home / ".claude-work")
    assert [card["text"] for card in repo.json("import", profile)["cards"]] == ["Prices are stored in cents."]
