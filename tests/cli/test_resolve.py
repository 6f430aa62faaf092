"""`learnmd resolve` with real git: after git has stopped, and as its merge driver."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.files import delete, edit
from tests.support.repo import Repo

LEARNED = "# Shop\n\n## Learned User Preferences\n\n"
PNPM, TABS, LOGS = "Use pnpm for packages.", "Indent with tabs.", "Write logs as JSON."
SQUASH, EXPORTS = "Squash commits before merging.", "Prefer named exports."
PNPM_9 = "Use pnpm 9 for packages."
WANTED = [PNPM_9, LOGS, SQUASH]


def guide(*bullets):
    return LEARNED + "".join(f"- {text}\n" for text in bullets)


def stops(repo, *arguments):
    subprocess.run(["git", *arguments], cwd=repo.root, capture_output=True)
    assert repo.git("ls-files", "--unmerged")


def diverge(repo, names=("AGENTS.md",), ours=(PNPM, LOGS), theirs=(PNPM_9, TABS, SQUASH), commit=True):
    """Leaves main checked out beside the branch `other`."""

    def write(bullets):
        for name in names:
            repo.write(name, guide(*bullets))

    write((PNPM, TABS))
    repo.commit()
    repo.git("switch", "-qc", "other")
    write(theirs)
    repo.commit()
    repo.git("switch", "-q", "main")
    write(ours)
    if commit:
        repo.commit()


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("how", ["merge", "rebase", "cherry-pick", "stash", "autostash"])
def test_each_way_that_git_stops(repo, home, how, style):
    repo.git("config", "merge.conflictStyle", style)
    repo.write(".gitattributes", "*.md conflict-marker-size=10\n")
    diverge(repo, commit="stash" not in how)
    if how == "stash":
        repo.git("stash", "-q")
        repo.git("merge", "-q", "other")
    commands = {"stash": ("stash", "pop"), "autostash": ("pull", "--rebase", "--autostash", ".", "other")}
    stops(repo, *commands.get(how, (how, "other")))
    index = repo.git("ls-files", "--stage")
    (folder := repo.root / "src").mkdir()
    assert "AGENTS.md has no conflict left" in Repo(folder).run("resolve").stdout
    assert sorted(repo.bullets()) == sorted(WANTED)
    assert repo.git("ls-files", "--stage") == index
    assert not (home / ".learnmd").exists()


def test_every_guide_is_taken_and_other_files_are_named(repo):
    guides = "CLAUDE.md", ".claude/CLAUDE.md", "packages/é [1]/AGENTS.md", "RULES.MD"
    diverge(repo, (*guides, "fixture.py"))
    stops(repo, "merge", "other")
    code = (repo.root / "fixture.py").read_bytes()
    assert repo.run("resolve", "CLAUDE.md").stdout.count("no conflict left") == 1
    assert "<<<" in (repo.root / "RULES.MD").read_text()
    assert "fixture.py" in repo.run("resolve", status=1).stderr
    assert {(repo.root / name).read_text() for name in guides} == {guide(*WANTED)}
    assert (repo.root / "fixture.py").read_bytes() == code


def test_a_checkout_with_crlf_keeps_it(repo):
    repo.git("config", "core.autocrlf", "true")
    diverge(repo)
    stops(repo, "merge", "other")
    repo.run("resolve")
    assert repo.agents_md.read_bytes() == guide(*WANTED).replace("\n", "\r\n").encode()


@pytest.mark.skipif(sys.platform == "win32", reason="modes and symlinks")
def test_a_link_and_the_files_mode_stay(repo):
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    diverge(repo)
    stops(repo, "merge", "other")
    repo.agents_md.chmod(0o666)
    repo.run("resolve", "CLAUDE.md")
    assert repo.bullets() == WANTED and (repo.root / "CLAUDE.md").is_symlink()
    assert repo.agents_md.stat().st_mode & 0o777 == 0o666


def test_a_disagreement_is_named_until_it_is_settled(repo):
    diverge(repo, ours=(TABS, LOGS))
    stops(repo, "merge", "other")
    for _ in range(2):
        said = repo.run("resolve", status=1).stderr
        assert "AGENTS.md:5: settle" in said and f'deleted "{PNPM}"' in said
    repo.write("AGENTS.md", guide(PNPM))
    repo.run("resolve")
    assert repo.bullets() == [PNPM]


def test_a_file_that_one_side_deleted_is_named(repo):
    diverge(repo)
    repo.agents_md.unlink()
    repo.commit()
    stops(repo, "merge", "other")
    assert "only one side has this file" in repo.run("resolve", status=1).stderr


def test_markers_that_were_staged_are_still_settled(repo):
    diverge(repo)
    stops(repo, "merge", "other")
    repo.git("add", "-A")
    repo.run("resolve")
    assert repo.bullets() == WANTED


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_markers_that_were_committed_lose_nothing(repo, home, style):
    diverge(repo)
    stops(repo, "-c", f"merge.conflictStyle={style}", "merge", "other")
    repo.commit()
    repo.git("clone", "-q", ".", str(home / "clone"))
    said = (clone := Repo(home / "clone")).run("resolve").stderr
    assert set(clone.bullets()) == {*WANTED, *([PNPM, TABS] if style == "merge" else [])}
    assert ("both sides' bullets are kept" in said) == (style == "merge")


def test_bad_input_is_named(repo, home):
    assert "no conflict to settle" in repo.run("resolve").stdout
    assert "no git checkout" in Repo(home).run("resolve", status=1).stderr
    (repo.root / "RULES.md").write_bytes(b"\xff")
    assert "RULES.md is not UTF-8" in repo.run("resolve", "RULES.md", status=1).stderr


def follow_the_docs(repo):
    page = (Path(__file__).parents[2] / "docs/teams.md").read_text(encoding="utf-8")
    recipe = re.search(r"```sh\n([^`]*merge\.learnmd\.driver[^`]*)```", page)[1]
    subprocess.run([shutil.which("sh"), "-ec", recipe], cwd=repo.root, check=True)


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_the_documented_driver_does_not_stop(repo, how):
    follow_the_docs(repo)
    diverge(repo, ("AGENTS.md", "my app/CLAUDE.md"))
    repo.git(how, "other", GIT_EDITOR="true")
    assert sorted(repo.bullets()) == sorted(WANTED) and not repo.git("status", "--porcelain")
    assert (repo.root / "my app/CLAUDE.md").read_bytes() == repo.agents_md.read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="The stand-in is a script.")
def test_the_recipe_survives_an_unended_file_and_a_learnmd_that_does_not_run(repo, home):
    repo.write(".gitattributes", "* text=auto")
    follow_the_docs(repo)
    assert repo.git("check-attr", "text", "merge", "--", "AGENTS.md").split()[2::3] == ["auto", "learnmd"]
    diverge(repo)
    Repo(home).write("bin/learnmd", "#!/gone/python\n").chmod(0o755)
    broken = os.environ | {"PATH": f"{home / 'bin'}:/usr/bin:/bin"}
    subprocess.run(["git", "merge", "other"], cwd=repo.root, env=broken, capture_output=True)
    assert SQUASH in repo.agents_md.read_text()


def test_the_driver_stops_for_a_disagreement(repo):
    follow_the_docs(repo)
    diverge(repo, ours=(TABS, LOGS))
    stops(repo, "merge", "other")
    text = repo.agents_md.read_text()
    assert f"<<<<<<< ours\n||||||| base\n- {PNPM}\n=======\n- {PNPM_9}\n>>>>>>> theirs\n" in text
    repo.run("resolve", status=1)
    assert repo.agents_md.read_text() == text


@pytest.mark.parametrize("odd", [b"Caf\xe9\n", b"\0\n"])
def test_the_driver_fails_on_a_conflict_that_it_cannot_read(repo, odd):
    for name, last in ("base", PNPM), ("ours", TABS), ("theirs", LOGS):
        (repo.root / name).write_bytes(odd + guide(last).encode())
    repo.run("resolve", "--driver", "base", "ours", "theirs", 7, status=1)
    assert (LOGS.encode() in (repo.root / "ours").read_bytes()) == (b"\0" not in odd)


def test_the_documented_driver_leaves_markers_without_learnmd(repo, monkeypatch):
    follow_the_docs(repo)
    diverge(repo)
    folders = [each for each in os.get_exec_path() if not shutil.which("learnmd", path=each)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    stops(repo, "merge", "other")
    assert "<<<<<<< ours" in repo.agents_md.read_text()
    repo.run("resolve")
    assert repo.bullets() == WANTED


@pytest.mark.parametrize("then", ["sync", "learn"])
@pytest.mark.parametrize("how", ["merge", "rebase", "autostash"])
def test_learnmd_reads_the_result_as_its_authors_meant(repo, home, how, then):
    for text in PNPM, TABS, EXPORTS:
        repo.run("cards", "add", text)
    repo.commit()
    repo.git("clone", "-q", ".", str(home / "mate"))
    mate = Repo(home / "mate")
    edit(mate, PNPM, PNPM_9)
    edit(mate, TABS, SQUASH)
    mate.commit(email="mate@example.com")
    delete(repo, EXPORTS)
    repo.run("cards", "add", LOGS)
    card = repo.cards()[PNPM]["id"]
    if how != "autostash":
        repo.commit()
    stops(repo, "pull", "--autostash", "--no-rebase" if how == "merge" else "--rebase", str(mate.root), "main")
    repo.run("sync", status=None)
    repo.run("resolve")
    result = repo.agents_md.read_bytes()
    repo.git("add", "-A")
    finish = {"merge": ("commit", "--no-edit"), "rebase": ("rebase", "--continue"), "autostash": ("stash", "drop")}
    repo.git(*finish[how], GIT_EDITOR="true")
    repo.run(then)
    assert set(repo.cards("live")) == set(WANTED) and repo.cards()[PNPM_9]["id"] == card
    assert set(repo.cards("rejected")) == {TABS, EXPORTS}
    assert repo.agents_md.read_bytes() == result


def test_two_branches_that_each_created_the_file_keep_their_cards(repo):
    for branch, text in ("one", PNPM), ("two", LOGS):
        repo.git("switch", "-qc", branch, "main")
        repo.run("cards", "add", text)
        repo.commit()
    stops(repo, "merge", "one")
    repo.run("resolve")
    repo.commit()
    repo.run("learn")
    assert repo.bullets() == [LOGS, PNPM] and set(repo.cards("live")) == {PNPM, LOGS}
