"""Which file at the top takes the bullets."""

import os

import pytest

from tests.support.files import PUSH, TABS, VERIFY, learn_automatically, teach
from tests.support.hooks import Chat, context_of, fire
from tests.support.processes import answer_in_terminal

SECTION = "## Learned User Preferences\n\n"


def text(repo, name):
    return (repo.root / name).read_bytes().decode()


@pytest.mark.parametrize("name", ["CLAUDE.md", ".claude/CLAUDE.md"])
def test_claude_md_takes_the_bullets_where_there_is_no_agents_md(repo, name):
    guide = repo.write(name, "# Shop\r\n")
    repo.say(TABS, PUSH, ago=3600)
    outcome = learn_automatically(repo).outcome
    assert f"+++ b/{name}" in outcome.diff and outcome.summary().startswith(f"Added to {name}: “")
    assert text(repo, name).startswith("# Shop\r\n") and f"- {TABS}\r\n" in text(repo, name)
    assert not repo.agents_md.exists() and repo.cards()[TABS]["guide"] == name
    repo.commit()
    guide.write_bytes(guide.read_bytes().replace(f"- {TABS}\r\n".encode(), b""))
    assert f"Deleted from {name}" in repo.run("sync").stderr
    assert list(repo.cards("live")) == [PUSH]


def test_only_agents_that_do_not_read_claude_md_are_given_its_bullets(repo):
    repo.write("CLAUDE.md", "# Shop\n")
    repo.run("cards", "add", "--when-relevant", TABS)
    given = {agent: context_of(fire(agent, Chat(repo).payload("SessionStart"))) for agent in ("claude", "codex")}
    assert given["claude"] == "" and TABS in given["codex"]
    assert fire("pi", {"kind": "start", "session": "s", "cwd": str(repo.root)}) == {}


@pytest.mark.parametrize("kind", ["an import", "a dangling link", "a link outside", "the user's own", "ignored"])
def test_a_claude_md_that_is_not_the_repositorys_guide_is_passed_over(repo, home, kind):
    outside = repo.write(home / "dotfiles/notes.md", "Mine.\n")
    if kind == "an import":
        repo.write("CLAUDE.md", "\ufeff@./AGENTS.md\r\n")
    elif kind == "ignored":
        repo.write(".gitignore", ".claude/\n")
        repo.write(".claude/CLAUDE.md", "Mine.\n")
    elif kind == "the user's own":
        (home / ".claude").mkdir(exist_ok=True)
        (home / ".claude/CLAUDE.md").symlink_to(repo.write(".claude/CLAUDE.md", "Mine.\n"))
    else:
        (repo.root / "CLAUDE.md").symlink_to(outside if kind == "a link outside" else "AGENTS.md")
    repo.run("cards", "add", TABS)
    assert repo.bullets() == [TABS] and outside.read_text() == "Mine.\n"


@pytest.mark.parametrize(
    ("link", "real", "is_written"),
    [("AGENTS.md", "CLAUDE.md", True), ("CLAUDE.md", "AGENTS.md", True), ("AGENTS.md", "docs/guide.md", False)],
)
def test_a_link_that_was_checked_out_as_text_stays_whole(repo, link, real, is_written):
    repo.write(real, "# Shop\n")
    repo.write(link, real)
    assert "import" not in teach(repo, TABS).stderr
    assert text(repo, link) == real and (TABS in text(repo, real)) == is_written


def test_undo_follows_sections_that_were_moved_to_another_guide(repo):
    teach(repo, TABS)
    teach(repo, PUSH)
    repo.write("CLAUDE.md", f"# Shop\n\n{text(repo, 'AGENTS.md')}")
    repo.agents_md.unlink()
    repo.run("undo")
    assert text(repo, "CLAUDE.md") == f"# Shop\n\n{SECTION}- {TABS}\n"


def test_sections_stay_where_they_are(repo):
    repo.write("CLAUDE.md", "# Shop\n")
    repo.run("cards", "add", TABS)
    repo.write("AGENTS.md", "# For the others\n")
    repo.run("cards", "add", PUSH)
    assert text(repo, "AGENTS.md") == "# For the others\n" and PUSH in text(repo, "CLAUDE.md")


@pytest.mark.parametrize(("old", "new"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
@pytest.mark.parametrize("committed", [False, True])
def test_renaming_the_guide_takes_nothing_out(repo, old, new, committed):
    repo.write(old, "# Shop\n")
    teach(repo, TABS, PUSH)
    repo.commit()
    cards = {card["id"] for card in repo.cards().values()}
    repo.git("mv", old, new)
    if committed:
        repo.commit()
    teach(repo, VERIFY)
    assert len(live := repo.cards("live")) == 3 and cards < {card["id"] for card in live.values()}
    assert VERIFY in text(repo, new) and not (repo.root / old).exists()


def test_a_copy_in_claude_md_does_not_keep_a_deleted_bullet_alive(repo):
    teach(repo, TABS, PUSH)
    repo.write("CLAUDE.md", copy := text(repo, "AGENTS.md"))
    repo.commit()
    assert "import" not in repo.run("learn").stderr
    repo.write("AGENTS.md", copy.replace(f"- {TABS}\n", ""))
    repo.run("sync")
    assert list(repo.cards("rejected")) == [TABS]


def test_a_branch_with_another_top_guide_takes_nothing_out(repo):
    repo.write("CLAUDE.md", "# Shop\n")
    repo.commit()
    repo.git("switch", "-qc", "other")
    repo.git("mv", "CLAUDE.md", "AGENTS.md")
    repo.commit()
    repo.git("switch", "-q", "main")
    teach(repo, TABS, PUSH)
    repo.commit()
    for branch in "other", "main":
        repo.git("switch", "-q", branch)
        repo.run("sync")
        assert sorted(repo.cards("live")) == [TABS, PUSH]


def test_the_file_setting_takes_new_bullets_and_the_old_ones_are_still_kept(repo):
    repo.run("cards", "add", TABS)
    repo.run("config", "set", "file", ".\\docs\\rules.md")
    repo.run("cards", "add", PUSH)
    assert repo.bullets() == [TABS] and text(repo, "docs/rules.md") == f"{SECTION}- {PUSH}\n"
    assert context_of(Chat(repo).start()).count("\n- ") == 1 and repo.cards()[PUSH]["paths"] == []
    repo.run("cards", "retire", repo.cards()[TABS]["id"])
    assert repo.bullets() == []
    repo.run("undo")
    repo.run("config", "unset", "file")
    repo.run("learn")
    assert repo.bullets() == [TABS] and sorted(repo.cards("live")) == [TABS, PUSH]


@pytest.mark.parametrize("value", ["../AGENTS.md", "/etc/notes.md", "~/notes.md", "C:\\notes.md", "package.json"])
def test_the_file_setting_must_name_markdown_in_the_checkout(repo, value):
    assert "inside the checkout" in repo.run("config", "set", "file", value, status=1).stderr


def test_an_unreadable_claude_md_is_named(repo):
    (repo.root / "CLAUDE.md").write_bytes("Café\n".encode("cp1252"))
    assert "CLAUDE.md is not UTF-8" in repo.run("cards", "add", TABS, status=1).stderr
    assert not repo.agents_md.exists()


@pytest.mark.skipif(os.name == "nt", reason="It needs a pseudo-terminal.")
@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("CLAUDE.md", "Be brief.", "Be brief.\n\n@AGENTS.md\n"),
        (".claude/CLAUDE.md", "\ufeffBe brief.\r\n", "\ufeffBe brief.\r\n\r\n@../AGENTS.md\r\n"),
    ],
)
def test_learn_offers_the_missing_import(repo, name, before, after):
    repo.write("AGENTS.md", "# Shop\n")
    repo.write(name, before)
    assert f"{name} does not import AGENTS.md" in teach(repo, TABS).stderr
    assert text(repo, name) == before and TABS in context_of(Chat(repo).start())
    assert "Add the line" in answer_in_terminal(repo, ["learn"], "y")
    assert text(repo, name) == after and "import" not in repo.run("learn").stderr
    assert Chat(repo).start() == {}


@pytest.mark.skipif(os.name == "nt", reason="It needs a pseudo-terminal.")
def test_a_declined_import_is_not_offered_again(repo):
    repo.run("cards", "add", TABS)
    repo.write("CLAUDE.md", "Be brief.\n")
    assert "Add the line" in answer_in_terminal(repo, ["learn"], "n")
    assert text(repo, "CLAUDE.md") == "Be brief.\n" and "import" not in repo.run("learn").stderr
