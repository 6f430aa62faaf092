import random

from tests.support.recall import ASKING, MIGRATIONS, WEBHOOKS, add, change, given
from tests.support.repo import Repo
from updater.app.curate.opening import open_context
from updater.app.report.recall import search
from updater.cards.operations import CARD_FILE, Erase, apply
from updater.recall.terms import terms
from updater.workspace.context import Context


def test_the_index_follows_every_change(ctx):
    card = add(ctx, "Ask Sam first.", status="candidate")
    change(ctx, card, status="live", cues=("a goose migration",))
    assert given(ctx, ASKING) == ["Ask Sam first."]
    change(ctx, card, cues=())
    assert given(ctx, ASKING) == []
    change(ctx, card, text=MIGRATIONS, scope="global")
    assert given(ctx, ASKING) == [MIGRATIONS]
    assert ctx.store.value("SELECT sum(size) FROM collections") == 1
    apply(ctx.store, [Erase(card)], CARD_FILE)
    assert ctx.store.value("SELECT sum(size) FROM collections") == ctx.store.value("SELECT count(*) FROM postings") == 0


def test_other_workspaces_leave_scores_alone(ctx, home):
    add(ctx, MIGRATIONS)
    before = search(ctx, ASKING)[0].score
    other = Context(ctx.store, str(Repo.create(home / "other").root))
    for number in range(100):
        add(other, f"Goose migration {number}.")
    assert [hit.score for hit in search(ctx, ASKING)] == [before]


def test_cards_are_found_after_two_workspaces_become_one(repo, ctx, home):
    clone = Context(ctx.store, str(Repo.create(home / "clone", origin="git@example.com:team/shop.git").root))
    add(ctx, MIGRATIONS)
    add(clone, second := "A goose migration needs a down step.")
    repo.git("remote", "add", "origin", "git@example.com:team/shop.git")
    assert {hit.text for hit in search(open_context(ctx.store, ctx.cwd), ASKING)} == {MIGRATIONS, second}


def test_forgetting_leaves_no_term_in_a_large_index(repo, ctx, home):
    chance = random.Random(1)
    names = [f"quokka{number:03}x" for number in range(0, 400, 10)]
    with ctx.store.transaction():
        for number in chance.sample(range(400), 400):
            filler = " ".join(f"w{chance.randrange(999)}" for _ in range(20))
            add(ctx, f"Note {number}.", id=f"{number:08x}", cues=(f"quokka{number:03}x {filler}",))
    for name in names:
        repo.run("forget", f"{int(name[6:9]):08x}")
    stored = b"".join(path.read_bytes() for path in (home / ".learnmd").glob("learnmd.db*"))
    assert b"quokka001x" in stored
    assert [name for name in names if name.encode() in stored] == []


def test_a_rare_word_outweighs_a_common_one_and_that_an_everyday_one(ctx):
    add(ctx, "Changing the tables needs goose.")
    (hit,) = search(ctx, "change a table with goose")
    assert sorted(hit.terms, key=hit.terms.get) == terms("change table goose")


def test_among_few_cards_a_passing_mention_is_not_enough(ctx):
    add(ctx, WEBHOOKS)
    passing = "add my signature to the goodbye note for Sam"
    assert given(ctx, "the webhook signature is rejected") == given(ctx, "add a webhook") == [WEBHOOKS]
    assert given(ctx, passing) == given(ctx, "write a poem on webhooks for the team") == []


def test_a_task_asked_for_in_one_word_finds_the_only_card(ctx):
    add(ctx, text := "Commit subjects begin with the ticket.")
    assert given(ctx, "commit this") == [text]
