"""A bullet that somebody took out, wherever and however, reaches no session; one that nobody took out does."""

import pytest

from tests.support.files import PUSH, RULES, delete, edit, teach, topics
from tests.support.hooks import Chat, context_of, settle
from tests.support.repo import Repo
from tests.support.team import Forge

PNPM, VAR = "Always use pnpm, not npm.", "Never use var."


@pytest.fixture(autouse=True)
def guide(repo):
    teach(repo, *RULES)
    repo.commit()
    repo.run("sync")
    yield
    settle()


@pytest.fixture
def forge(repo):
    return Forge(repo)


def start(repo):
    return context_of(Chat(repo).start())


def is_used(repo, rule=PNPM):
    """The hook and a filling run must agree."""
    given = rule in start(repo)
    repo.run("learn")
    assert given == (rule in repo.bullets())
    return given


def worktree(repo, name="tree"):
    repo.git("worktree", "add", "-q", str(repo.root.parent / name))
    return Repo(repo.root.parent / name)


def propose(repo, *rules, branch="feature"):
    if branch:
        repo.git("switch", "-qc", branch)
    teach(repo, *rules)
    repo.write("cart.py", "work")
    repo.commit()
    repo.git("push", "-q", "origin", "HEAD")


def merge_and_pull(repo, forge, branch):
    forge.review(branch)
    forge.merge(branch)
    repo.git("switch", "-q", "main")
    repo.git("pull", "-q", "origin", "main")


def test_the_only_new_bullet_deleted_is_withheld_everywhere_and_named_once(repo):
    teach(repo, PNPM)
    delete(repo, PNPM)
    reply = Chat(repo).start()
    assert PNPM not in context_of(reply) and PNPM in reply["systemMessage"]
    assert "systemMessage" not in Chat(repo).start()
    assert not is_used(worktree(repo)) and topics(repo) == {PNPM: "rolled back"}
    repo.run(*reply["systemMessage"].split("`")[1].split()[1:])
    assert PNPM in repo.bullets()


def test_a_rejection_is_named_by_the_command_that_finds_it(repo):
    delete(repo, PUSH)
    assert f"“{PUSH}”. To bring it back, run `learnmd cards restore " in repo.run("learn").stderr
    assert PUSH not in repo.run("learn").stderr


def test_a_deletion_in_one_worktree_holds_in_the_next_session_of_another(repo):
    start(repo)
    teach(tree := worktree(repo), PNPM)
    assert PNPM in start(repo)
    delete(tree, PNPM)
    assert not is_used(repo)


@pytest.mark.parametrize("ago", [600, -1])
def test_only_a_later_statement_brings_a_withheld_rule_back(repo, ago):
    teach(repo, PNPM)
    repo.git("restore", "AGENTS.md")
    repo.run("sync")
    teach(repo, PNPM, "Use pnpm instead of npm.", ago=ago)
    assert any("pnpm" in bullet for bullet in repo.bullets()) == (ago < 0)


def test_a_withheld_rule_does_not_expire_and_come_back(repo, monkeypatch):
    teach(repo, PNPM)
    delete(repo, PNPM)
    monkeypatch.setattr("updater.app.curate.upkeep.CANDIDATE_LIFE", -1)
    repo.run("sync")
    teach(repo, PNPM)
    assert PNPM not in repo.bullets()


def test_bullets_that_git_puts_back_are_live_again(repo):
    repo.agents_md.unlink()
    repo.run("sync")
    assert not repo.cards("live")
    repo.git("restore", "AGENTS.md")
    assert topics(repo) == {} and list(repo.cards("live")) == RULES


@pytest.mark.parametrize("how", ["restore to staged", "older buffer"])
def test_going_back_to_an_earlier_state_rejects_nothing(repo, how):
    teach(repo, VAR)
    repo.git("add", "AGENTS.md")
    buffer = repo.agents_md.read_text()
    teach(repo, PNPM)
    repo.git("restore", "AGENTS.md") if how == "restore to staged" else repo.write("AGENTS.md", f"# Shop\n\n{buffer}")
    assert not is_used(repo) and topics(repo) == {PNPM: "rolled back"}


def test_one_of_two_deleted_and_the_other_committed_on_a_branch(repo):
    teach(repo, PNPM, VAR)
    delete(repo, PNPM)
    repo.git("switch", "-qc", "feature")
    repo.commit()
    repo.git("switch", "-q", "main")
    assert VAR in start(repo) and not is_used(repo) and PNPM in repo.cards("rejected")


@pytest.mark.parametrize("backup", [False, True])
def test_a_fixup_that_is_squashed_away(repo, forge, backup):
    propose(repo, PNPM, VAR)
    repo.run("sync")
    if backup:
        repo.git("branch", "backup")
    delete(repo, PNPM)
    repo.git("commit", "-qa", "--fixup", "HEAD")
    repo.git("rebase", "-qi", "--autosquash", "main", GIT_SEQUENCE_EDITOR="true")
    repo.git("switch", "-q", "main")
    assert not is_used(repo) and VAR in repo.bullets()


@pytest.mark.parametrize("how", ["squash", "merge"])
@pytest.mark.parametrize("rules", [[PNPM], [PNPM, VAR]])
@pytest.mark.parametrize("then", ["keeps the branch", "deletes it"])
def test_a_reviewers_deletion(repo, forge, how, rules, then):
    propose(repo, *rules)
    repo.git("switch", "-q", "main")
    assert PNPM in start(repo)
    forge.review("feature", PNPM)
    forge.merge("feature", how)
    repo.git("pull", "-q", "origin", "main")
    if then == "deletes it":
        repo.git("branch", "-qD", "feature")
    assert not is_used(repo)
    repo.run("cards", "restore", "pnpm")
    repo.git("switch", "-qc", "again")
    repo.commit()
    repo.git("switch", "-q", "main")
    assert is_used(repo)


@pytest.mark.parametrize("wording", ["Always use pnpm, not npm or yarn.", "Install packages with pnpm."])
def test_a_reviewers_rewording_leaves_only_theirs(repo, forge, wording):
    propose(repo, PNPM)
    card = repo.cards()[PNPM]["id"]
    forge.review("feature", PNPM, wording)
    forge.merge("feature")
    repo.git("switch", "-q", "main")
    repo.git("pull", "-q", "origin", "main")
    assert not is_used(repo) and wording in repo.bullets()
    assert (repo.cards()[wording]["id"] == card) == ("yarn" in wording)


def test_a_reviewers_deletion_counts_once_it_is_fetched(repo, forge):
    propose(repo, PNPM)
    repo.git("switch", "-q", "main")
    start(repo)
    forge.review("feature", PNPM)
    repo.git("fetch", "-q")
    assert not is_used(repo)


@pytest.mark.parametrize("rules", [[PNPM], [PNPM, VAR]])
def test_a_reviewers_deletion_after_the_worktree_and_its_branch_are_gone(repo, forge, rules):
    propose(tree := worktree(repo), *rules, branch="")
    if rules == [PNPM]:
        start(tree)
    forge.review("tree", PNPM)
    forge.merge("tree")
    repo.git("worktree", "remove", str(tree.root))
    repo.git("branch", "-qD", "tree")
    repo.git("pull", "-q", "origin", "main")
    assert not is_used(repo)


def test_a_rule_moved_to_the_hand_written_part_and_then_deleted(repo):
    edit(repo, f"- {PUSH}\n", "")
    edit(repo, "## Learned", f"{PUSH}\n\n## Learned")
    repo.run("sync")
    edit(repo, f"{PUSH}\n\n", "")
    assert not is_used(repo, PUSH)


@pytest.mark.parametrize("untracked", [False, True])
def test_a_stash_takes_nothing_out_until_it_is_dropped(repo, untracked):
    if untracked:
        repo.git("switch", "-q", "--orphan", "fresh")
        repo.commit()
    teach(repo, PNPM)
    repo.git("stash", "-qu")
    assert PNPM in start(repo) and topics(repo) == {}
    repo.git("stash", "drop", "-q")
    assert PNPM not in start(repo)


def test_a_stash_popped_in_another_worktree(repo):
    (tree := worktree(repo)).run("sync")
    teach(repo, PNPM)
    repo.git("stash", "-q")
    repo.run("sync")
    tree.git("stash", "pop", "-q")
    assert PNPM in start(repo) and topics(repo) == {}


@pytest.mark.parametrize(
    "commands",
    [
        ["branch -m renamed", "switch -q main"],
        ["branch moved", "reset -q --hard HEAD~"],
        ["switch -q main", "commit -q --allow-empty -m More", "rebase -q main feature", "switch -q main"],
        ["switch -q --detach main"],
    ],
)
def test_a_bullet_that_moves_with_its_branch_stays_live(repo, forge, commands):
    propose(repo, PNPM)
    repo.run("sync")
    for command in commands:
        repo.git(*command.split())
    assert is_used(repo)


def test_a_stacked_branch_keeps_its_rule_when_the_one_below_is_merged(repo, forge):
    propose(repo, VAR, branch="first")
    repo.git("switch", "-qc", "second")
    teach(repo, PNPM)
    repo.write("till.py", "more")
    repo.commit()
    merge_and_pull(repo, forge, "first")
    assert is_used(repo)


def test_a_bullet_that_two_branches_share_does_not_make_both_merged(repo, forge):
    propose(repo, VAR, branch="first")
    repo.git("switch", "-q", "main")
    repo.git("switch", "-qc", "second")
    teach(repo, PNPM)
    repo.commit()
    merge_and_pull(repo, forge, "first")
    assert is_used(repo)


def test_a_version_that_a_partial_clone_lacks_is_not_fetched_and_removes_nothing(repo, forge, home):
    repo.git("-C", forge.url, "config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", f"file://{forge.url}", str(home / "partial"))
    propose(partial := Repo(home / "partial"), PNPM)
    partial.git("switch", "-q", "main")
    partial.run("sync")
    forge.review("feature", "Always use tabs.", "Always use tabs, except in YAML.")
    forge.merge("feature")
    partial.git("fetch", "-q")
    objects = partial.git("count-objects", "-v")
    assert PNPM in start(partial) and partial.git("count-objects", "-v") == objects


def test_a_deletion_just_before_the_folder_is_renamed(repo, home):
    teach(repo, PNPM, VAR)
    delete(repo, PNPM)
    assert not is_used(Repo(repo.root.rename(home / "store")))


@pytest.mark.parametrize("target", ["main", "develop"])
def test_a_squash_whose_code_was_changed_in_review(repo, forge, target):
    repo.git("push", "-q", "origin", "main:develop")
    repo.write("till.py", code := "".join(f"line {number}\n" for number in range(5)))
    propose(repo, PNPM)
    forge.review("feature")
    forge.repo.write("till.py", code.replace("line 2", "better"))
    forge.review("feature", PNPM)
    forge.merge("feature", into=target)
    repo.git("switch", "-q", target)
    repo.git("pull", "-q", "origin", target)
    assert not is_used(repo)


@pytest.mark.parametrize("change", ["amended", "closed"])
def test_a_pushed_branch_that_loses_the_bullet_without_a_commit(repo, forge, change):
    propose(repo, PNPM)
    repo.git("switch", "-q", "main")
    repo.run("sync")
    forge.repo.git("push", "-qf", "origin", "main:feature" if change == "amended" else ":feature")
    repo.git("fetch", "-qp")
    assert not is_used(repo)


def test_a_bullet_committed_alone_whose_pushed_branch_is_merged_and_deleted_unseen(repo, forge):
    repo.git("switch", "-qc", "feature")
    repo.write("cart.py", "work")
    repo.commit()
    teach(repo, PNPM)
    repo.commit()
    repo.git("push", "-qu", "origin", "feature")
    forge.review("feature", PNPM)
    forge.merge("feature")
    forge.repo.git("push", "-q", "origin", ":feature")
    repo.git("switch", "-q", "main")
    repo.git("pull", "-qp", "origin", "main")
    repo.git("fetch", "-qp")
    assert not is_used(repo)


def test_a_teammates_branch_off_ours_takes_nothing_out(repo, forge):
    propose(repo, PNPM)
    repo.run("sync")
    forge.review("feature")
    forge.repo.git("push", "-q", "origin", "feature:theirs")
    forge.review("theirs", PNPM)
    repo.git("fetch", "-q")
    for branch in "theirs", "theirs", "feature":
        repo.git("switch", "-q", branch)
        repo.run("learn")
        assert PNPM in repo.cards("live") and (PNPM in repo.bullets()) == (branch == "feature")


def test_a_small_fix_picked_from_a_branch_does_not_make_it_merged(repo):
    repo.git("switch", "-qc", "feature")
    teach(repo, PNPM)
    for name, text in ("cart.py", "one\ntwo\nthree\n"), ("fix.py", "fix\n"):
        repo.write(name, text)
        repo.commit()
    repo.git("switch", "-q", "main")
    repo.git("cherry-pick", "-x", "feature")
    assert is_used(repo)


def test_a_withheld_rule_is_live_again_once_the_trunk_has_it(repo, forge):
    propose(repo, PNPM)
    repo.git("switch", "-q", "main")
    repo.run("learn")
    repo.git("restore", "AGENTS.md")
    for branch in "main", "feature":
        repo.git("switch", "-q", branch)
        assert topics(repo) == {PNPM: "rolled back"}
    forge.review("feature")
    forge.merge("feature")
    repo.git("fetch", "-q")
    assert topics(repo) == {} and PNPM in repo.cards("live")


def test_a_wiped_file_is_not_overruled_by_a_new_worktree(repo):
    repo.agents_md.unlink()
    repo.run("sync")
    worktree(repo).run("sync")
    assert start(repo) == ""


def test_a_soft_reset_in_another_worktree_takes_nothing_out(repo):
    teach(tree := worktree(repo), PNPM)
    tree.commit()
    repo.run("sync")
    tree.git("reset", "-q", "--soft", "HEAD~")
    assert topics(repo) == {}


def test_a_deletion_after_a_stash_was_applied(repo):
    teach(repo, PNPM, VAR)
    repo.git("stash", "-q")
    repo.git("stash", "apply", "-q")
    delete(repo, PNPM)
    assert not is_used(repo)


def test_a_worktree_whose_work_was_committed_without_the_bullet(repo):
    teach(tree := worktree(repo), PNPM)
    delete(tree, PNPM)
    tree.commit()
    repo.git("worktree", "remove", str(tree.root))
    assert not is_used(repo)


def test_a_discarded_worktree_takes_nothing_out(repo):
    teach(tree := worktree(repo), PNPM, VAR)
    repo.git("worktree", "remove", "--force", str(tree.root))
    assert is_used(repo)
