import pytest

from tests.support.files import PUSH, RULES, TABS, VERIFY, delete, edit, learn_automatically, teach, topics
from tests.support.repo import Repo

PNPM = "Always use pnpm."


@pytest.fixture
def taught(repo):
    teach(repo, *RULES)
    assert repo.bullets() == RULES
    return repo


@pytest.fixture
def committed(taught):
    taught.commit()
    taught.run("sync")
    return taught


def clone_of(repo, path):
    repo.git("clone", "-q", str(repo.root), str(path))
    return Repo(path)


@pytest.mark.parametrize("commit", ["never", "before", "after", "both", "on a new branch"])
def test_a_deleted_bullet_is_rejected_for_good(taught, commit):
    if commit in ("before", "both", "on a new branch"):
        taught.commit()
    if commit == "on a new branch":
        taught.git("switch", "-qc", "topic")
    delete(taught, PUSH)
    if commit in ("after", "both", "on a new branch"):
        taught.commit()
    taught.say("Do not push to main.", "Never ever push to main.", ago=600)
    taught.run("learn", "--all")
    assert taught.bullets() == [TABS, VERIFY]
    assert PUSH in taught.cards("rejected")


def test_stating_it_again_or_restoring_brings_it_back(committed):
    delete(committed, PUSH)
    delete(committed, TABS)
    committed.run("sync")
    teach(committed, PUSH, ago=-1)
    committed.run("cards", "restore", "tabs")
    assert sorted(committed.bullets()) == sorted(RULES)
    assert len(committed.cards()) == 3


def test_typing_a_deleted_bullet_again_restores_it(taught):
    before = taught.agents_md.read_bytes()
    delete(taught, PUSH)
    taught.run("sync")
    taught.agents_md.write_bytes(before)
    taught.run("learn")
    assert taught.agents_md.read_bytes() == before and PUSH in taught.cards("live")


@pytest.mark.parametrize("wording", ["never push to `main`", "Never psuh to main.", "Do not push to main; open a PR."])
@pytest.mark.parametrize("commit", [False, True])
def test_a_reworded_bullet_keeps_its_card(taught, wording, commit):
    card = taught.cards()[PUSH]
    edit(taught, PUSH, wording)
    if commit:
        taught.commit()
    taught.run("learn", "--all")
    now = taught.cards()[wording]
    assert (now["id"], now["evidence"], now["confirmed"]) == (card["id"], card["evidence"], True)
    assert taught.bullets() == [TABS, wording, VERIFY]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PUSH, "Money is stored in cents."),
        (PUSH, "Never push tags."),
        (TABS, "Close the browser's tabs after a test."),
        (VERIFY, "Always run the migrations before deploying."),
    ],
)
def test_an_unrelated_bullet_in_the_same_place_is_a_deletion_and_an_addition(taught, old, new):
    edit(taught, old, new)
    taught.run("sync")
    assert taught.cards()[new]["origin"] == "adopted" and list(taught.cards("rejected")) == [old]


def test_a_moved_bullet_changes_kind_and_keeps_its_place(taught):
    text = f"## Learned User Preferences\n\n- {VERIFY}\n- {TABS}\n\n## Learned Workspace Facts\n\n- {PUSH}\n"
    taught.write("AGENTS.md", text)
    taught.run("learn")
    assert taught.cards()[PUSH]["kind"] == "fact" and taught.agents_md.read_text() == text


def test_a_bullet_moved_into_the_hand_written_part_is_not_repeated(taught):
    delete(taught, PUSH)
    edit(taught, "## Learned", f"# Shop\n\nWe release weekly. {PUSH}\n\n## Learned")
    teach(taught, PUSH)
    assert taught.agents_md.read_text().count(PUSH) == 1 and PUSH in taught.cards("live")


def test_an_adopted_bullet_is_never_copied_to_another_branch(committed):
    committed.git("switch", "-qc", "topic")
    edit(committed, f"- {TABS}\n", f"- {TABS}\n- **Money** is in cents\n")
    committed.commit()
    committed.run("sync")
    committed.git("switch", "-q", "main")
    committed.run("learn")
    assert committed.bullets() == RULES
    assert committed.cards("live")["**Money** is in cents"]["in_agents_md"] is False


def test_other_branches_stay_clean_until_a_manual_learn(committed):
    committed.git("branch", "topic")
    teach(committed, PNPM)
    committed.commit()
    committed.git("switch", "-q", "topic")
    learn_automatically(committed)
    assert committed.git("status", "--porcelain") == "" and topics(committed) == {}
    committed.run("learn")
    assert PNPM in committed.bullets()


def test_committing_on_a_side_branch_and_coming_back_is_no_rollback(committed):
    teach(committed, PNPM)
    committed.git("switch", "-qc", "topic")
    committed.commit()
    committed.git("switch", "-q", "main")
    assert topics(committed) == {} and PNPM in committed.cards("live")


def test_a_branch_without_the_file_is_no_deletion(committed):
    committed.git("switch", "-qc", "old", "HEAD~1")
    learn_automatically(committed)
    assert not committed.agents_md.exists() and topics(committed) == {}
    committed.git("switch", "-q", "main")
    committed.run("sync")
    assert list(committed.cards("live")) == RULES


def test_a_stash_is_no_deletion_even_with_an_edit_on_top(committed):
    teach(committed, PNPM)
    committed.git("stash", "-q")
    edit(committed, "## Learned", "# Shop\n\n## Learned")
    committed.run("learn")
    assert PNPM in committed.cards("live") and PNPM not in committed.bullets()
    committed.git("restore", ".")
    committed.git("stash", "pop", "-q")
    assert topics(committed) == {}


def test_nothing_is_read_or_written_during_a_rebase(committed):
    committed.git("switch", "-qc", "topic")
    teach(committed, PNPM)
    committed.commit()
    committed.git("rebase", "-qi", "main", GIT_SEQUENCE_EDITOR="sed -i '1i break'")
    result = teach(committed, "Never use var.")
    assert "rebase" in result.stderr and result.stdout == "" and committed.bullets() == RULES
    committed.git("rebase", "--continue")
    committed.run("learn")
    assert {PNPM, "Never use var."} < set(committed.bullets())


def test_nothing_is_written_over_conflict_markers(committed):
    edit(committed, f"- {PUSH}\n", "<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> topic\n")
    before = committed.agents_md.read_bytes()
    assert "conflict markers" in teach(committed, PNPM).stderr
    assert committed.agents_md.read_bytes() == before and not committed.cards("rejected")


def test_a_fresh_clone_or_worktree_is_no_deletion(committed, home):
    teach(committed, PNPM)
    committed.git("worktree", "add", "-q", str(home / "tree"))
    for other in Repo(home / "tree"), clone_of(committed, home / "clone"):
        learn_automatically(other)
        assert other.bullets() == RULES and set(other.cards("live")) == {*RULES, PNPM}


@pytest.mark.parametrize("route", ["pull", "rebase", "switch"])
def test_a_teammates_removal_is_a_deletion(committed, home, route):
    teammate = clone_of(committed, home / "teammate")
    delete(teammate, PUSH)
    teammate.commit(email="teammate@example.com")
    if route != "pull":
        committed.git("switch", "-qc", "topic")
        committed.write("work", "x")
        committed.commit()
        committed.run("sync")
    if route == "switch":
        committed.git("switch", "-q", "main")
    committed.git("pull", "-q", "--rebase", str(teammate.root), "main")
    committed.run("learn")
    assert committed.bullets() == [TABS, VERIFY] and PUSH in committed.cards("rejected")


def test_looking_at_a_teammates_branch_rejects_nothing(committed):
    committed.git("switch", "-qc", "theirs")
    delete(committed, PUSH)
    committed.commit(email="teammate@example.com")
    committed.run("learn")
    assert PUSH in committed.cards("live") and PUSH not in committed.bullets()


@pytest.mark.parametrize("how", ["vanishes", "emptied", "restore", "reset"])
def test_a_wipe_withholds_and_rejects_nothing(committed, how):
    teach(committed, PNPM)
    if how == "vanishes":
        committed.agents_md.unlink()
    elif how == "emptied":
        committed.write("AGENTS.md", "## Learned User Preferences\n")
    elif how == "restore":
        committed.git("restore", "AGENTS.md")
    else:
        committed.commit()
        committed.run("sync")
        committed.git("reset", "-q", "--hard", "HEAD~1")
    left = committed.bullets()
    committed.run("learn")
    committed.commit()
    committed.run("learn")
    assert not committed.cards("rejected")
    assert committed.bullets() == left == list(committed.cards("live"))
    assert topics(committed)[PNPM] == "rolled back"
    committed.run("review", "--approve", "pnpm")
    assert PNPM in committed.bullets() and PNPM not in topics(committed)


def test_a_restore_that_undoes_a_replacement_is_left_alone(committed):
    teach(committed, "Never use tabs.", ago=0)
    assert committed.bullets() == ["Never use tabs.", PUSH, VERIFY]
    committed.git("restore", "AGENTS.md")
    committed.run("learn")
    assert committed.bullets() == RULES and topics(committed) == {"Never use tabs.": "conflict"}
    assert list(committed.cards("live")) == RULES
    committed.run("review", "--approve", "Never use tabs")
    assert committed.bullets() == ["Never use tabs.", PUSH, VERIFY] and topics(committed) == {}


def test_rejecting_a_rolled_back_replacement_brings_the_old_card_back(committed):
    teach(committed, "Never use tabs.", ago=0)
    committed.git("restore", "AGENTS.md")
    committed.run("review", "--reject", "Never use tabs")
    assert committed.bullets() == RULES and TABS in committed.cards("live") and topics(committed) == {}


def test_going_back_to_an_earlier_wording_in_a_commit_wins(committed):
    for old, new in (PUSH, "Never push to main or release."), ("Never push to main or release.", PUSH):
        edit(committed, old, new)
        committed.commit()
        committed.run("learn")
        assert new in committed.bullets()


def test_a_teammates_unmerged_rewording_stays_on_their_branch(committed):
    committed.git("switch", "-qc", "theirs")
    edit(committed, TABS, "Never use tabs.")
    committed.commit(email="teammate@example.com")
    committed.run("sync")
    committed.git("switch", "-q", "main")
    committed.run("learn")
    assert committed.bullets() == RULES and topics(committed) == {}


def test_two_rewordings_of_one_bullet_both_survive(committed, home):
    committed.git("worktree", "add", "-q", str(home / "tree"))
    wordings = {committed: "Always use tabs, except in YAML.", Repo(home / "tree"): "Always use tabs of width four."}
    for checkout in wordings:
        checkout.run("sync")
    for checkout, wording in wordings.items():
        edit(checkout, TABS, wording)
        checkout.run("sync")
    for checkout, wording in wordings.items():
        checkout.run("learn")
        assert checkout.bullets() == [wording, PUSH, VERIFY]


@pytest.mark.parametrize(("command", "branch"), [("private", ()), ("retire", ()), ("retire", ("-c", "theirs"))])
def test_a_bullet_that_someone_commits_again_is_not_removed(committed, command, branch):
    committed.run("cards", command, "push")
    committed.commit()
    if branch:
        committed.git("switch", "-q", *branch)
    edit(committed, f"- {TABS}\n", f"- {TABS}\n- {PUSH}\n")
    committed.commit(ago=-5, email="teammate@example.com")
    committed.run("learn")
    assert committed.bullets() == RULES


def test_a_deletion_committed_just_before_a_switch_counts(committed):
    committed.git("switch", "-qc", "topic")
    teach(committed, PNPM)
    committed.commit()
    delete(committed, PNPM)
    committed.commit()
    committed.git("switch", "-q", "main")
    committed.run("learn")
    assert committed.bullets() == RULES and PNPM in committed.cards("rejected")


def test_a_deletion_in_another_worktree_is_seen_before_filling_in(committed, home):
    committed.git("worktree", "add", "-q", str(home / "tree"))
    teach(tree := Repo(home / "tree"), PNPM, "Never use var.")
    delete(tree, PNPM)
    committed.run("learn")
    assert sorted(committed.bullets()) == sorted([*RULES, "Never use var."])


@pytest.mark.parametrize("then_deleted", [False, True])
def test_an_old_transcript_does_not_bring_back_an_earlier_wording(committed, then_deleted):
    edit(committed, PUSH, wording := "Changes reach main only through pull requests.")
    committed.run("sync")
    if then_deleted:
        delete(committed, wording)
    teach(committed, PUSH)
    assert committed.bullets() == ([TABS, VERIFY] if then_deleted else [TABS, wording, VERIFY])


@pytest.mark.parametrize("commit", [False, True])
def test_a_deletion_from_before_the_first_run_counts(repo, commit):
    repo.write("AGENTS.md", f"## Learned User Preferences\n\n- {TABS}\n- {PUSH}\n")
    repo.commit(ago=86400)
    delete(repo, PUSH)
    if commit:
        repo.commit(ago=60)
    teach(repo, PUSH)
    assert repo.bullets() == [TABS] and PUSH in repo.cards("rejected")


@pytest.mark.parametrize("how", ["amend", "with a committed one", "with another edit"])
def test_deleting_every_new_bullet_is_final_only_if_they_were_committed(committed, how):
    new = [PNPM, "Never use var."][: 1 + (how == "with a committed one")]
    teach(committed, *new)
    if how == "amend":
        committed.commit()
        committed.run("sync")
    for text in new:
        delete(committed, text)
    if how == "with a committed one":
        delete(committed, TABS)
    else:
        edit(committed, "## Learned", "# Shop\n\n## Learned")
        committed.git("commit", "-qam", "Tidy", *["--amend"][: how == "amend"])
    assert set(topics(committed)) == (set() if how == "amend" else set(new))
    assert set(new).isdisjoint(committed.cards("live"))


def test_a_personal_rewording_is_not_copied_to_another_checkout(committed, home):
    committed.git("worktree", "add", "-q", str(home / "tree"))
    edit(committed, VERIFY, "Always run make verify on my laptop before committing.")
    Repo(home / "tree").run("learn")
    committed.run("sync")
    Repo(home / "tree").run("learn")
    assert Repo(home / "tree").bullets() == RULES


def test_two_clones_that_learn_different_things_usually_merge(repo, home, monkeypatch):
    repo.write("AGENTS.md", "## Learned User Preferences\n\n" + "".join(f"- Rule {n}\n" for n in range(8)))
    repo.commit()
    clean = 0
    for n, (ours, theirs) in enumerate(zip("abcdefgh", "stuvwxyz", strict=True)):
        clones = []
        for letter in ours, theirs:
            monkeypatch.setenv("LEARNMD_HOME", str(home / f"store-{letter}"))
            clones.append(clone_of(repo, home / f"clone-{letter}"))
            clones[-1].run("cards", "add", f"Use tool {letter}{n}.")
            clones[-1].commit()
        try:
            clones[0].git("pull", "-q", "--no-rebase", str(clones[1].root))
            clean += 1
        except AssertionError:
            pass
    assert clean >= 6
