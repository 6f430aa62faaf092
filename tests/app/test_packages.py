"""A monorepo, whose packages have guides of their own."""

import json
import os
import re
import shutil

import pytest

from tests.support.files import PUSH, TABS, learn_automatically
from tests.support.hooks import Chat, context_of, fire
from tests.support.mock_model import answer, lesson
from tests.support.repo import Repo
from updater.app.learn.lessons import save_lesson
from updater.cards.model import Proposal

SECTION = "## Learned User Preferences\n\n"
PNPM, YARN = "Always use pnpm, not yarn.", "Always use yarn, not pnpm."
MOCKS, LOGS = "Never use mocks in tests.", "Write logs as JSON."


@pytest.fixture
def legacy(repo):
    """The package, as a folder to run learnmd in."""
    repo.write("legacy/AGENTS.md", "# Legacy\n")
    repo.write("legacy/api/main.py", "")
    repo.write("AGENTS.md", f"# Shop\n\n{SECTION}- {PNPM}\n")
    repo.commit(ago=86400)
    repo.run("sync")
    return Repo(repo.root / "legacy")


def add(repo, text, glob="legacy/**"):
    repo.run("cards", "add", "--path", glob, text)
    return f"In `{glob.removesuffix('/**')}`: {text}"


def mine(repo, *lessons):
    """Answer the next batch, of one turn, as a model would. A lesson names a card by its text."""
    prompt = repo.run("prompt").stdout
    data, _ = json.JSONDecoder().raw_decode(prompt, prompt.index('{"repository_says"'))
    ids = {card["text"]: card["id"] for card in data["cards"]}
    reply = answer(*(each | {"card": each["card"] and ids[each["card"]]} for each in lessons))
    return repo.run("apply", re.findall(r"apply (\d+)", prompt)[-1], input=json.dumps(reply))


def without(folder, bullet):
    folder.write("AGENTS.md", folder.agents_md.read_text().replace(f"- {bullet}\n", ""))


def test_a_rule_goes_to_the_nearest_guide_that_exists(repo, legacy):
    web = repo.write("apps/web/CLAUDE.md", "# Web\n")
    deep, other, page = add(repo, MOCKS, "legacy/api/**"), add(repo, LOGS, "tools/**"), add(repo, TABS, "apps/web/**")
    repo.run("cards", "add", "--path", "legacy/**", "--path", "apps/**", PUSH)
    assert legacy.bullets() == [deep] and page in web.read_text()
    assert sorted(repo.bullets()) == sorted([PNPM, other, f"In `legacy`, `apps`: {PUSH}"])
    assert not (repo.root / "tools").exists() and not (repo.root / "apps/web/AGENTS.md").exists()


@pytest.mark.parametrize("kind", ["ignored", "another repository's", "a link", "not UTF-8", "excluded"])
def test_a_guide_that_is_not_the_packages_is_left_alone(repo, kind):
    repo.write("AGENTS.md", "# Shop\n")
    guide = repo.write("lib/AGENTS.md", f"{SECTION}- {LOGS}\n")
    if kind == "ignored":
        repo.write(".gitignore", "lib/\n")
    elif kind == "another repository's":
        Repo(guide.parent).git("init", "-q")
    elif kind == "a link":
        guide.unlink()
        guide.symlink_to("../AGENTS.md")
    elif kind == "excluded":
        repo.run("config", "set", "exclude", guide.parent)
    else:
        guide.write_bytes(guide.read_bytes() + b"\xe9")
    bullet = add(repo, MOCKS, "lib/**")
    assert repo.bullets() == list(repo.cards()) == [bullet]


def test_a_packages_sections_invite_no_automatic_write_at_the_top(repo):
    repo.write("vendor/lib/AGENTS.md", f"{SECTION}- {LOGS}\n")
    repo.commit(email="teammate@example.com")
    repo.say(TABS)
    assert "other people commit here" in learn_automatically(repo).outcome.notes[0]
    assert not repo.agents_md.exists()


def test_each_guide_has_its_own_cap(repo, legacy):
    legacy.write("AGENTS.md", SECTION + "".join(f"- Keep module{n} under {n}00 lines.\n" for n in range(12)))
    bullet = add(repo, MOCKS)
    repo.run("cards", "add", TABS)
    assert len(legacy.bullets()) == 12 and sorted(repo.bullets()) == [PNPM, TABS]
    assert bullet in context_of(Chat(legacy).start())


def test_hand_edits_of_a_packages_guide_are_taken_in_by_a_hook(repo, legacy):
    mocks, logs = add(repo, MOCKS), add(repo, LOGS)
    repo.commit()
    Chat(repo).start()
    card = repo.cards()[logs]["id"]
    legacy.write("AGENTS.md", f"{SECTION}- Write all logs as JSON.\n- {TABS}\n")
    reply = Chat(repo).start()
    assert "Deleted from legacy/AGENTS.md" in reply["systemMessage"] and MOCKS not in context_of(reply)
    cards = repo.cards()
    assert cards[mocks]["status"] == "rejected" and cards["Write all logs as JSON."]["id"] == card
    assert (cards[TABS]["origin"], cards[TABS]["paths"]) == ("adopted", ["legacy/**"])
    assert repo.run("learn") and repo.bullets() == [PNPM]


def test_restoring_one_guide_withholds_its_bullets_whatever_the_others_keep(repo, legacy):
    mocks = add(repo, MOCKS)
    repo.run("cards", "add", TABS)
    repo.git("restore", "legacy")
    repo.run("sync")
    assert list(repo.cards("candidate")) == [mocks] and not repo.cards("rejected")


def test_one_run_writes_several_guides_and_undo_takes_back_them_all(repo, legacy):
    before = repo.agents_md.read_bytes(), legacy.agents_md.read_bytes()
    repo.say("no mocks in legacy tests, ever, and we always use tabs", ago=600)
    mine(repo, lesson("no mocks in legacy tests", MOCKS, paths=["legacy/**"]), lesson("always use tabs", TABS))
    assert TABS in repo.bullets() and legacy.bullets() == [f"In `legacy`: {MOCKS}"]
    assert repo.run("undo").stdout.count("--- a/") == 2
    assert (repo.agents_md.read_bytes(), legacy.agents_md.read_bytes()) == before
    assert list(repo.cards("live")) == [PNPM]


def test_undo_brings_back_a_guides_last_bullet(repo, legacy):
    bullet = add(repo, MOCKS)
    repo.run("cards", "retire", repo.cards()[bullet]["id"])
    legacy.write("AGENTS.md", "# Legacy\n")
    repo.run("undo")
    assert legacy.bullets() == [bullet] and bullet in repo.cards("live")


def test_a_guide_that_cannot_be_written_does_not_hold_up_the_rest(repo, legacy, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: path != repo.agents_md)
    repo.say("no mocks in legacy tests, ever, and we always use tabs", ago=600)
    said = mine(repo, lesson("no mocks in legacy", MOCKS, paths=["legacy/**"]), lesson("always use tabs", TABS))
    assert "read-only" in said.output and len(legacy.bullets()) == 1 and repo.bullets() == [PNPM]


def test_moving_a_bullet_changes_where_it_applies(repo, legacy):
    repo.run("cards", "add", TABS)
    repo.commit()
    card = repo.cards()[TABS]["id"]
    without(repo, TABS)
    legacy.write("AGENTS.md", f"{SECTION}- {TABS}\n")
    repo.run("learn")
    assert (repo.cards("live")[TABS]["id"], repo.cards()[TABS]["paths"]) == (card, ["legacy/**"])
    (repo.root / "legacy").rename(repo.root / "old")
    repo.run("learn")
    assert repo.cards("live")[TABS]["paths"] == ["old/**"] and repo.bullets() == [PNPM]


def test_a_bullet_that_does_not_name_its_package_never_reaches_the_top(repo, legacy):
    repo.git("branch", "before")
    add(repo, YARN)
    legacy.write("AGENTS.md", f"{SECTION}- {YARN}\n")
    repo.commit()
    repo.run("sync")
    repo.git("switch", "-q", "before")
    shutil.rmtree(legacy.root)
    repo.run("learn")
    assert YARN in repo.cards("live") and repo.bullets() == [PNPM]


def test_the_same_bullet_in_a_package_and_at_the_top_is_two_rules(repo, legacy):
    legacy.write("AGENTS.md", f"{SECTION}- {TABS}\n")
    repo.commit(ago=7200)
    repo.git("switch", "-qc", "work")
    repo.say(TABS, ago=600)
    repo.run("learn")
    assert TABS in repo.bullets()
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.run("sync")
    assert [card["status"] for card in repo.json("cards", "list") if card["text"] == TABS] == ["live", "live"]


@pytest.mark.parametrize(
    "how", ["said", "typed", "saved", "replace", "reword", "replace, naming it", "replace, as it says"]
)
def test_a_packages_rule_never_reverses_the_repositorys(repo, legacy, how):
    before = repo.agents_md.read_bytes()
    if how == "replace, as it says":
        legacy.write("AGENTS.md", f"- {YARN}\n")
    if how == "typed":
        legacy.run("cards", "add", YARN)
    elif how == "saved":
        legacy.say(YARN)
        save_lesson(repo.context(), Proposal(excerpt="", quote=YARN, text=YARN, kind="preference"))
    elif how == "said":
        legacy.say(YARN, ago=600)
        repo.run("learn")
    else:
        legacy.say(said := f"legacy is different. {YARN}" if how == "replace, naming it" else YARN, ago=600)
        mine(repo, lesson(said, YARN, action=how.partition(",")[0], card=PNPM, paths=["legacy/**"] * ("," not in how)))
    assert repo.agents_md.read_bytes() == before and PNPM in repo.cards("live")
    assert legacy.agents_md.read_text().count(YARN) == 1


def test_dropping_a_rule_for_one_package_only_asks(repo, legacy):
    repo.say(TABS, ago=7200)
    repo.run("learn")
    repo.say(said := "forget about tabs in legacy", ago=600)
    mine(repo, lesson(said, "", action="retire", card=TABS, paths=["legacy/**"]))
    assert TABS in repo.bullets() and [each["topic"] for each in repo.json("review")] == ["withdrawn"]


def test_a_model_may_change_the_repositorys_rule_from_inside_a_package(repo, legacy):
    legacy.say(said := "we moved the whole repo to bun, always use bun", ago=600)
    mine(repo, lesson(said, "Always use bun.", action="replace", card=PNPM))
    assert (repo.bullets(), legacy.bullets()) == (["Always use bun."], [])


def test_a_change_of_mind_in_a_package_replaces_its_own_bullet(repo, legacy):
    legacy.write("AGENTS.md", f"{SECTION}- Always squash commits.\n")
    repo.commit(ago=7200)
    legacy.say("Never squash commits.", TABS, ago=600)
    repo.run("learn")
    assert legacy.bullets() == ["In `legacy`: Never squash commits."] and sorted(repo.bullets()) == [PNPM, TABS]


def test_a_packages_bullets_are_given_only_to_sessions_that_lack_them(repo, legacy):
    legacy.write("AGENTS.md", f"{SECTION}- {LOGS}\n")
    bullet = add(repo, MOCKS)

    def given(folder):
        return context_of(fire("codex", Chat(folder).payload("SessionStart")))

    assert given(legacy) == "" and bullet in given(repo) and LOGS not in given(repo)
    repo.write("AGENTS.md", repo.agents_md.read_text() + "\n## More\n\n" + "Some long guidance.\n" * 1700)
    assert bullet in given(legacy) and LOGS in given(legacy) and PNPM not in given(legacy)


def test_check_counts_the_guides_on_a_path_against_one_budget(repo, legacy):
    filler = "Some long guidance.\n" * 900
    legacy.write("AGENTS.md", filler)
    repo.run("check")
    repo.write("AGENTS.md", filler)
    for files in (), ["legacy/AGENTS.md"]:
        (problem,) = json.loads(repo.run("check", "--json", *files, status=1).stdout)
        assert (problem["file"], problem["rule"], problem["line"]) == ("legacy/AGENTS.md", "too-large", 739)


def test_outside_git_a_packages_guide_is_found_by_the_rules_scope(home):
    folder = Repo(home / "plain")
    guide = folder.write("legacy/AGENTS.md", "# Legacy\n")
    assert add(folder, MOCKS) in guide.read_text() and not folder.agents_md.exists()


def test_both_rules_may_come_in_one_run(repo, legacy):
    repo.say("Always squash commits.", ago=7200)
    legacy.say("Never squash commits.", ago=600)
    repo.run("learn")
    assert "Always squash commits." in repo.bullets() and legacy.bullets() == ["In `legacy`: Never squash commits."]


def test_a_change_that_names_a_package_but_has_no_scope_asks(repo, legacy):
    repo.say(said := "in legacy we always use yarn", ago=600)
    mine(repo, lesson(said, "Use yarn in legacy.", action="replace", card=PNPM))
    assert repo.bullets() == [PNPM] and [each["topic"] for each in repo.json("review")] == ["conflict"]


@pytest.mark.parametrize("folder", ["legacy/api", "invented/api"])
def test_a_package_may_be_called_by_its_last_name(repo, legacy, folder):
    repo.say(said := "in the api package we always use yarn", ago=600)
    mine(repo, lesson(said, "Always use yarn.", action="replace", card=PNPM, paths=[f"{folder}/**"]))
    assert repo.bullets() == [PNPM] and len(legacy.bullets()) == (folder == "legacy/api")


def test_brackets_are_part_of_a_folders_name(repo, legacy):
    page = Repo(repo.write("app/[locale]/AGENTS.md", "# Pages\n").parent)
    page.run("cards", "add", YARN)
    assert repo.bullets() == [PNPM] and page.bullets()[0].endswith(YARN)


def test_the_bullet_of_a_package_on_another_branch_stays_there(repo, legacy):
    repo.git("switch", "-qc", "feature")
    repo.write("new/AGENTS.md", "# New\n")
    bullet = add(repo, MOCKS, "new/**")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.run("learn")
    assert repo.bullets() == [PNPM] and bullet in repo.cards("live")


def test_a_renamed_package_is_named_anew(repo, legacy):
    add(repo, MOCKS, "legacy/api/**")
    repo.commit()
    repo.git("mv", "legacy", "old")
    repo.run("learn")
    assert Repo(repo.root / "old").bullets() == [bullet := f"In `old/api`: {MOCKS}"]
    assert repo.cards("live")[bullet]["paths"] == ["old/api/**"]


def test_a_guide_that_is_excluded_later_is_no_longer_written(repo, legacy):
    bullet = add(repo, MOCKS)
    repo.run("config", "set", "exclude", legacy.root)
    add(repo, LOGS)
    assert legacy.bullets() == [bullet] and bullet in repo.cards("live")


def test_markers_committed_to_a_fixture_stop_nothing(repo, legacy):
    repo.write("tests/data/AGENTS.md", f"{SECTION}<<<<<<< ours\n- One.\n=======\n- Two.\n>>>>>>> theirs\n")
    repo.commit()
    repo.run("cards", "add", TABS)
    assert sorted(repo.bullets()) == sorted(repo.cards()) == [PNPM, TABS]


def test_check_needs_no_top_guide(repo):
    repo.write("legacy/AGENTS.md", f"{SECTION}- {TABS}\n")
    assert repo.run("check").stdout == "No problems found.\n"
