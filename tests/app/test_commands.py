import pytest

from tests.support.files import PUSH, RULES, TABS, VERIFY, delete, edit, learn_automatically, teach, topics
from tests.support.repo import Repo
from updater.app.curate import changes
from updater.cards.model import Card
from updater.cards.operations import Actor, Add, StaleRevisionError, apply
from updater.store import locks


def test_why_outlives_the_transcript(repo):
    transcript = repo.say("From now on, always use tabs.")
    repo.run("learn")
    transcript.unlink()
    repo.run("learn")
    for name in "use tabs", "tabs or spaces", repo.cards()[TABS]["id"][:5]:
        story = repo.run("why", name).stdout
        assert "always use tabs" in story and "claude" in story and "added by local" in story
    assert "No card" in repo.run("why", "quokka", status=1).stderr


def test_log_names_who_did_what(repo):
    teach(repo, *RULES)
    delete(repo, PUSH)
    repo.run("sync")
    last = repo.json("log")[-1]
    assert (last["actor"], last["action"], last["text"]) == ("hand edit", "rejected", PUSH)
    assert "learn by local" in repo.run("log").stdout


@pytest.mark.parametrize(
    "original", [None, b"\xef\xbb\xbf# Shop\r\nno newline", b"## Learned User Preferences\n* never use\n  tabs\n"]
)
def test_undo_restores_the_exact_bytes_and_the_rules_stay_out(repo, original):
    if original:
        repo.agents_md.write_bytes(original)
        repo.commit(ago=86400)
    teach(repo, *RULES)
    repo.run("undo")
    for _ in "now", "after another run":
        assert (repo.agents_md.read_bytes() if repo.agents_md.exists() else None) == original
        repo.run("learn", "--all")
    assert topics(repo) == {} and "nothing to undo" in repo.run("undo", status=1).stderr


def test_undo_keeps_later_hand_edits_and_goes_back_run_by_run(repo):
    teach(repo, TABS)
    teach(repo, PUSH, VERIFY)
    edit(repo, PUSH, "Never push to main, ever.")
    edit(repo, "## Learned", "Mine.\n\n## Learned")
    repo.run("undo")
    assert sorted(repo.bullets()) == [TABS, "Never push to main, ever."]
    repo.run("undo")
    assert repo.bullets() == list(repo.cards("live")) == ["Never push to main, ever."]
    assert repo.agents_md.read_text().startswith("Mine.")


def test_undo_of_a_fill_in_keeps_the_card(repo):
    repo.git("branch", "topic")
    teach(repo, TABS)
    repo.commit()
    repo.git("switch", "-q", "topic")
    repo.run("learn")
    repo.run("undo")
    learn_automatically(repo)
    assert not repo.agents_md.exists() and TABS in repo.cards("live")


def test_edit_revert_reject_restore(repo):
    teach(repo, *RULES)
    repo.run("cards", "edit", "tabs", "Indent with tabs.")
    assert repo.bullets() == ["Indent with tabs.", PUSH, VERIFY]
    repo.run("cards", "revert", "tabs")
    assert repo.bullets() == RULES
    repo.run("cards", "reject", "tabs")
    repo.run("cards", "retire", "push")
    assert repo.bullets() == [VERIFY]
    repo.run("cards", "restore", "tabs", "push")
    assert sorted(repo.bullets()) == sorted(RULES)
    assert "2 cards match" in repo.run("cards", "reject", "Always", status=1).stderr


@pytest.mark.parametrize("command", ["restore", "revert", "approve"])
def test_bringing_back_a_replaced_card_retires_its_successor(repo, command):
    teach(repo, TABS)
    teach(repo, "Never use tabs.", ago=0)
    repo.run("cards", command, repo.cards()[TABS]["id"])
    assert repo.bullets() == list(repo.cards("live")) == [TABS]


def test_an_edit_never_makes_a_duplicate(repo):
    teach(repo, TABS, PUSH)
    assert "already says that" in repo.run("cards", "edit", "tabs", PUSH, status=1).stderr


def test_personal_text_stays_private_through_a_revert_or_a_change_of_mind(repo):
    repo.run("cards", "add", "Run the tests on my laptop.")
    repo.run("cards", "edit", "tests", "Run the tests.")
    repo.run("cards", "share", "tests")
    repo.run("cards", "revert", "tests")
    repo.run("cards", "add", "--private", TABS)
    teach(repo, "Never use tabs.", ago=-1)
    assert repo.bullets() == [] and list(repo.cards("live")) == ["Run the tests on my laptop.", "Never use tabs."]


def test_a_private_card_leaves_the_file_and_its_children_stay(repo):
    teach(repo, TABS, PUSH)
    edit(repo, f"- {TABS}\n", f"- {TABS}\n  - even in Makefiles\n")
    repo.run("cards", "private", "tabs")
    assert TABS not in repo.agents_md.read_text() and "even in Makefiles" in repo.agents_md.read_text()


def test_undo_still_works_after_a_forget_or_when_the_worktree_is_gone(repo, home):
    teach(repo, TABS, PUSH)
    repo.git("worktree", "add", "-q", str(home / "tree"))
    teach(Repo(home / "tree"), VERIFY)
    repo.git("worktree", "remove", "--force", str(home / "tree"))
    repo.run("forget", "tabs")
    repo.run("undo")
    assert list(repo.cards("live")) == [PUSH]
    repo.run("undo")
    assert repo.bullets() == [] and not repo.cards("live")


def test_a_turn_dated_in_the_far_future_is_taken_as_now(repo):
    teach(repo, TABS, ago=-250_000_000_000)
    assert repo.cards()[TABS]["evidence"][0]["at"] < "2200"


def test_a_stale_revision_never_overwrites_a_newer_edit(repo, ctx):
    card = changes.add(ctx, TABS).cards[0]
    changes.edit(ctx, card.id, "Newer.")
    with pytest.raises(StaleRevisionError):
        changes.edit(ctx, card.id, "Older.", card.revision)
    assert repo.bullets() == ["Newer."]


@pytest.mark.parametrize("text", ["", "x" * 241, "# Heading", "The password is hunter2!x"])
def test_add_refuses_what_cannot_be_a_bullet(repo, text):
    assert "cannot be a card" in repo.run("cards", "add", text, status=1).stderr
    assert repo.cards() == {}


def test_add_merges_replaces_and_names_its_scope(repo):
    repo.run("cards", "add", TABS)
    repo.run("cards", "add", "always use tabs")
    repo.run("cards", "add", "Never use tabs.")
    repo.run("cards", "add", "Use React.", "--path", "apps/web/**")
    repo.run("cards", "add", "Bump the version.", "--branch", "release/*")
    assert sorted(repo.bullets()) == ["In `apps/web`: Use React.", "Never use tabs."]
    assert len(repo.cards()) == 4


def test_private_share_and_global(repo, home):
    teach(repo, *RULES)
    repo.run("cards", "private", "tabs")
    repo.run("cards", "global", "push")
    repo.run("learn")
    assert repo.bullets() == [VERIFY] and len(repo.cards("live")) == 3
    assert list(Repo.create(home / "other").cards()) == [PUSH]
    repo.run("cards", "share", "tabs")
    assert sorted(repo.bullets()) == [VERIFY, TABS]


def test_a_preference_seen_in_two_workspaces_is_offered_as_global(repo, home):
    other = Repo.create(home / "other")
    teach(repo, TABS, PUSH)
    teach(other, TABS, PUSH, VERIFY)
    assert len(repo.json("review", "--all")) == 4
    repo.run("review", "--approve", "tabs", "--reject", "push")
    assert [card["scope"] for card in repo.cards("live").values()] == ["global", "workspace"]
    assert topics(repo) == {} and TABS not in topics(other)


@pytest.mark.parametrize("what", [("quokka",), ("--workspace", "--yes")])
def test_forget_leaves_no_trace_in_the_home(repo, home, what):
    teach(repo, "Always spell quokka in lower case.", TABS)
    repo.run("cards", "edit", "quokka", "Spell quokka in lower case.")
    teach(repo, PUSH)
    repo.run("forget", *what)
    assert [path for path in (home / ".learnmd").rglob("*") if path.is_file() and b"quokka" in path.read_bytes()] == []
    repo.run("learn")
    assert not any("quokka" in each["quote"] for card in repo.cards().values() for each in card["evidence"])
    assert ("quokka" in repo.agents_md.read_text()) == ("--workspace" in what)


def test_forgetting_a_workspace_needs_consent(repo):
    teach(repo, TABS)
    assert "--yes" in repo.run("forget", "--workspace", status=1).stderr and repo.cards()


def test_dupes_keep_one_a_cluster_and_respect_scope(repo, ctx):
    texts = [
        "Wrap errors with the operation name.",
        "wrap errors with the operation name",
        "Wrap all errors with the failing operation name.",
    ]
    cards = [Card(workspace=ctx.workspace, text=text, kind="fact") for text in texts]
    cards.append(Card(workspace=ctx.workspace, text=texts[0], kind="fact", branch="release/*"))
    apply(ctx.store, map(Add, cards), Actor("user"))
    assert len(repo.json("cards", "dupes")["clusters"]) == 1
    assert any(cluster["near"] for cluster in repo.json("cards", "dupes", "--near")["clusters"])
    repo.run("cards", "dupes", "--near", "--retire")
    assert [card["status"] for card in repo.json("cards", "list")] == ["live", "retired", "live", "live"]


def test_a_fact_about_a_deleted_path_is_flagged_until_it_is_back_or_overruled(repo):
    repo.write("scripts/seed.py", "print(1)\n")
    repo.commit()
    fact = "Seed the database with `scripts/seed.py`."
    repo.run("cards", "add", "--kind", "fact", fact)
    repo.git("rm", "-q", "scripts/seed.py")
    repo.commit()
    assert topics(repo) == {fact: "stale"}
    repo.write("scripts/seed.py", "print(1)\n")
    assert topics(repo) == {}
    (repo.root / "scripts/seed.py").unlink()
    repo.run("review", "--approve", "seed")
    assert topics(repo) == {} and repo.bullets() == [fact]


def test_our_own_fact_follows_a_rename(repo, ctx):
    repo.write("scripts/seed.py", "print(1)\n")
    repo.commit()
    apply(
        ctx.store, [Add(Card(workspace=ctx.workspace, text="Seed with `scripts/seed.py`.", kind="fact"))], Actor("user")
    )
    repo.run("learn")
    repo.git("mv", "scripts/seed.py", "scripts/fill.py")
    repo.commit()
    repo.run("learn")
    assert repo.bullets() == ["Seed with `scripts/fill.py`."]


def test_a_rule_repeated_although_delivered_is_reported(repo):
    teach(repo, TABS, PUSH)
    teach(repo, PUSH)
    teach(repo, TABS, ago=-1)
    assert [card["text"] for card in repo.json("status")["not_working"]] == [TABS]
    assert "Not working" in repo.run("why", "tabs").stdout


def test_candidates_expire_and_fresh_evidence_brings_them_back(repo, ctx):
    teach(repo, TABS, ago=100 * 86400)
    ctx.store.run("UPDATE evidence SET seen_at = seen_at - 31 * 86400")
    repo.run("sync")
    assert repo.cards("retired")[TABS]["reason"] == "expired"
    teach(repo, TABS)
    assert repo.bullets() == [TABS]


def test_status_counts_what_review_lists(repo, home):
    Repo.create(home / "other").run("cards", "add", TABS)
    repo.run("cards", "add", TABS)
    assert repo.json("status")["to_review"] == len(repo.json("review")) == 1
    repo.run("cards", "global", TABS)
    assert repo.json("status")["to_review"] == len(repo.json("review")) == 0


def test_forgetting_another_workspace_takes_that_workspaces_lock(repo, ctx, home):
    other = Repo.create(home / "other").context()
    with locks.learner_lock(other.workspace, None):
        assert "Another" in repo.run("forget", "--workspace", other.checkout.alias, "--yes", status=1).stderr
    with locks.learner_lock(ctx.workspace, None):
        repo.run("forget", "--workspace", other.checkout.alias, "--yes")


@pytest.mark.parametrize("name", ["none", "None", " NONE "])
def test_no_spelling_of_the_none_backend_writes(repo, name):
    repo.run("cards", "add", TABS)
    repo.git("worktree", "add", "-q", "../tree")
    tree = Repo(repo.root.with_name("tree"))
    tree.run("learn", "--backend", name)
    assert not tree.agents_md.exists()
