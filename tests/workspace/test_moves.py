"""A checkout that is renamed or moved keeps what is its own, and no other gets it."""

import os
import shutil
import subprocess

import pytest

from tests.support.hooks import Chat, context_of, settle
from tests.support.repo import Repo
from tests.support.transcripts import texts

GERMAN, TABS, PNPM = "Answer in German.", "Always use tabs.", "Always use pnpm."
ORIGIN = "https://example.com/acme/shop"


def make(root, kind="no remote"):
    if kind in ("no remote", "a remote"):
        return Repo.create(root, ORIGIN if kind == "a remote" else None)
    root.mkdir(parents=True)
    if kind == "no commit":
        Repo(root).git("init", "-q")
    return Repo(root)


def furnish(repo):
    repo.run("cards", "add", "--private", GERMAN)
    repo.run("config", "set", "write", "never", "--workspace")
    repo.run("autolearn", "off")
    return repo


def things(repo):
    return list(repo.cards()), repo.json("config", "get", "write"), repo.json("autolearn", "status")["enabled"]


OURS, NOTHING = ([GERMAN], "never", False), ([], "auto", True)


def rename(repo, to):
    to.parent.mkdir(exist_ok=True)
    return Repo(repo.root.rename(to))


def copy(repo, to, option="-a"):
    to.parent.mkdir(exist_ok=True)
    subprocess.run(["cp", option, repo.root, to], check=True)
    return Repo(to)


def to_another_disk(repo, to):
    moved = copy(repo, to)
    shutil.rmtree(repo.root)
    return moved


@pytest.mark.parametrize("kind", ["no remote", "a remote", "no commit", "plain"])
def test_the_first_hook_event_after_a_rename_delivers(home, kind):
    old = furnish(make(home / "shop", kind))
    assert GERMAN in context_of(Chat(old).start())
    settle()
    for name in "store", "shop":
        old = rename(old, home / name)
        assert GERMAN in context_of(Chat(old).start())
        settle()
        assert things(old) == OURS


@pytest.mark.parametrize("kind", ["no remote", "a remote", "no commit"])
def test_a_move_to_another_disk_keeps_the_id_and_the_sessions(home, kind):
    old = furnish(make(home / "shop", kind))
    old.run("link", "/gone/box")
    old.say(TABS, cwd=old.root / "src", ago=60)
    old.say(PNPM, cwd="/gone/box")
    workspace = old.json("status")["workspace"]
    new = to_another_disk(old, home / "disk/store")
    assert (things(new), new.json("status")["workspace"], texts(new.context())) == (OURS, workspace, [TABS, PNPM])


@pytest.mark.parametrize("kind", ["no remote", "a remote"])
@pytest.mark.parametrize("replaced", [False, True])
def test_a_bullet_deleted_just_before_the_rename_stays_deleted(home, kind, replaced):
    old = make(home / "shop", kind)
    for rule in TABS, PNPM:
        old.run("cards", "add", rule)
    old.commit()
    old.run("sync")
    old.write("AGENTS.md", old.agents_md.read_text().replace(f"- {TABS}\n", ""))
    new = rename(old, home / "store")
    if replaced:
        make(old.root, kind).run("sync")
    new.run("sync")
    assert (new.bullets(), list(new.cards("rejected"))) == ([PNPM], [TABS])


def test_a_run_can_be_undone_and_an_unlinked_subfolder_stays_so(repo, home):
    repo.run("unlink", repo.write("client/notes", "").parent)
    repo.run("cards", "add", TABS)
    new = rename(repo, home / "store")
    new.say(PNPM, cwd=new.root / "client")
    new.run("undo")
    assert (new.bullets(), texts(new.context())) == ([], [])


def test_a_card_file_keeps_its_verdict_and_a_newcomer_has_its_own(repo, home):
    def with_files(repo):
        repo.write(".agents/cards/tabs.md", TABS)
        repo.write(".agents/cards/pnpm.md", PNPM)
        repo.run("sync")
        return repo

    with_files(repo).run("cards", "reject", "tabs")
    new = rename(repo, home / "store")
    new.run("sync")
    assert sorted(with_files(make(repo.root)).cards("live")) == [PNPM, TABS]
    assert (list(new.cards("live")), list(new.cards("rejected"))) == ([PNPM], [TABS])
    assert PNPM in new.run("query", "use pnpm").stdout


@pytest.mark.parametrize("first", ["shop", "tree", "later"])
def test_a_renamed_parent_keeps_a_repository_and_its_worktrees_together(home, first):
    old = make(home / "old/shop")
    old.git("worktree", "add", "-q", "../tree")
    furnish(Repo(home / "old/tree"))
    (home / "old").rename(home / "new")
    main = Repo(home / "new/shop")
    main.git("worktree", "repair", "../tree")
    main.git("worktree", "add", "-q", "../later")
    assert [things(Repo(home / "new" / name)) for name in (first, "shop", "tree", "later")] == [OURS] * 4


def test_a_moved_worktree_keeps_its_baseline_and_a_new_one_of_its_name_does_not_get_it(repo, home):
    repo.git("worktree", "add", "-q", "../tree")
    tree = Repo(home / "tree")
    tree.run("cards", "add", TABS)
    repo.git("worktree", "move", "../tree", "../moved")
    Repo(home / "moved").run("undo")
    assert Repo(home / "moved").bullets() == []
    Repo(home / "moved").run("cards", "add", PNPM)
    repo.git("worktree", "remove", "--force", "../moved")
    repo.git("worktree", "add", "-q", "--detach", "../other/tree")
    Repo(home / "other/tree").run("sync")
    assert list(repo.cards("live")) == [PNPM] and repo.json("review") == []


def test_the_folder_and_the_remote_may_be_renamed_together(home):
    new = rename(furnish(make(home / "shop", "a remote")), home / "store")
    new.git("remote", "set-url", "origin", "https://example.com/acme/store")
    assert things(new) == OURS


@pytest.mark.parametrize("kind", ["no remote", "no commit", "plain"])
@pytest.mark.parametrize("newcomer_first", [False, True])
def test_a_newcomer_in_the_old_path_gets_nothing(home, kind, newcomer_first):
    new = rename(furnish(make(home / "shop", kind)), home / ("store" if kind == "plain" else "far/store"))
    newcomer = make(home / "shop", kind)
    if newcomer_first:
        assert things(newcomer) == NOTHING
    assert (things(new), things(newcomer)) == (OURS, NOTHING)
    newcomer.run("cards", "add", "--private", TABS)
    assert list(rename(newcomer, home / "third").cards()) == [TABS]


@pytest.mark.parametrize("order", [1, -1])
def test_a_copy_that_is_left_in_the_old_path_gets_nothing(repo, home, order):
    new = rename(furnish(repo), home / "store")
    both = [new, copy(new, repo.root)]
    assert [things(each) for each in both[::order]] == [OURS, NOTHING][::order]


def test_two_repositories_may_swap_names(home):
    ours, theirs = furnish(make(home / "a")), make(home / "b")
    theirs.run("status")
    spare = rename(ours, home / "spare")
    assert (things(rename(theirs, home / "a")), things(rename(spare, home / "b"))) == (NOTHING, OURS)


@pytest.mark.parametrize("kind", ["no remote", "plain"])
@pytest.mark.parametrize("option", ["-r", "-a"])
@pytest.mark.parametrize("original", ["shop", "renamed"])
def test_a_copy_gets_nothing(home, kind, option, original):
    old = furnish(make(home / "shop", kind))
    twin = copy(old, home / "far/shop", option)
    old = rename(old, home / original)
    assert (things(twin), things(old)) == (NOTHING, OURS)


def test_a_copy_that_was_taken_for_the_moved_checkout_costs_the_original_nothing(repo, home):
    twin = copy(furnish(repo), home / "backup/shop")
    away = rename(repo, home / "unplugged/shop")
    twin.run("status")
    assert things(rename(away, repo.root)) == OURS


@pytest.mark.parametrize("place", ["shop", "far/shop"])
@pytest.mark.parametrize("way", ["-r", "-a", "clone"])
def test_a_second_project_from_one_template_gets_nothing(home, place, way):
    template = make(home / "template")

    def project(root):
        if way != "clone":
            return copy(template, root, way)
        template.git("clone", "-q", ".", str(root))
        Repo(root).git("remote", "remove", "origin")
        return Repo(root)

    shutil.rmtree(furnish(project(home / "shop")).root)
    assert things(project(home / place)) == NOTHING


@pytest.mark.parametrize("option", ["-r", "-a"])
def test_a_backup_that_is_put_back_is_the_same_checkout(repo, home, option):
    repo.commit()
    backup = copy(furnish(repo), home / "backup/shop", option)
    shutil.rmtree(repo.root)
    assert things(copy(backup, repo.root, option)) == OURS


def test_a_checkout_from_before_there_were_marks_is_followed(repo, ctx, home):
    furnish(repo)
    ctx.store.run("UPDATE checkouts SET mark = '', stamp = ?", ctx.checkout.stamp.rpartition(" ")[0])
    assert things(rename(repo, home / "store")) == OURS


def test_nothing_is_written_into_the_checkout(repo, home):
    def files(root):
        return {path.relative_to(root): os.stat(path).st_mtime_ns for path in root.rglob("*")}

    before = files(repo.root)
    new = rename(furnish(repo), home / "store")
    assert (things(new), files(new.root)) == (OURS, before)


@pytest.mark.parametrize("was_read", [False, True])
@pytest.mark.parametrize("newcomer_first", [False, True])
def test_sessions_go_with_the_moved_checkout_when_a_newcomer_has_its_path(repo, home, was_read, newcomer_first):
    repo.say(TABS, ago=60)
    repo.run("excerpts" if was_read else "status")
    new, newcomer = rename(repo, home / "store"), make(repo.root)
    newcomer.say(PNPM)
    if newcomer_first:
        newcomer.run("excerpts")
    assert (texts(new.context()), texts(newcomer.context())) == ([TABS], [PNPM])


@pytest.mark.parametrize("kind", ["no remote", "a remote", "plain"])
@pytest.mark.parametrize("moved", ["code/shop", "code"])
def test_a_link_may_be_left_in_the_old_place(home, kind, moved):
    repo = furnish(make(home / "code/shop", kind))
    repo.say(TABS, ago=60)
    (home / moved).rename(home / "disk")
    (home / moved).symlink_to(home / "disk")
    repo.say(PNPM)
    assert (things(repo), texts(repo.context())) == (OURS, [TABS, PNPM])


@pytest.mark.parametrize("is_seen_between", [False, True])
def test_a_history_that_is_started_afresh_is_the_same_checkout(repo, is_seen_between):
    furnish(repo).say(TABS)
    shutil.rmtree(repo.root / ".git")
    if is_seen_between:
        assert things(repo) == OURS
    repo.git("init", "-q")
    repo.commit()
    assert (things(repo), texts(repo.context())) == (OURS, [TABS])


def test_a_clone_after_the_first_push_is_the_same_checkout(repo, home):
    repo.commit()
    furnish(repo).git("clone", "-q", ".", "../pushed")
    shutil.rmtree(repo.root)
    Repo(home).git("clone", "-q", "pushed", str(repo.root))
    repo.git("remote", "set-url", "origin", ORIGIN)
    assert things(repo) == OURS


def test_a_checkout_that_becomes_another_workspace_keeps_its_restrictions(home):
    repo, second = furnish(make(home / "shop", "a remote")), make(home / "second", "a remote")
    second.run("config", "set", "exclude", repo.root / "vendor", "--workspace")
    repo.git("remote", "set-url", "origin", f"{ORIGIN}-fork")
    assert things(repo) == ([], "never", False)
    assert repo.json("config", "get", "exclude") == [str(repo.root / "vendor")]
    repo.run("config", "unset", "write", "--workspace")
    repo.run("autolearn", "on")
    assert (things(repo), things(second)) == (NOTHING, OURS)


def test_a_plain_folder_that_is_made_again_gets_nothing(home):
    folder = furnish(make(home / "shop", "plain"))
    assert GERMAN in context_of(Chat(folder).start())
    settle()
    shutil.rmtree(folder.root)
    folder.root.mkdir()
    assert GERMAN not in context_of(Chat(folder).start())
    settle()
    assert things(folder) == NOTHING
