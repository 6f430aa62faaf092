"""Learned cards fill what the always-cards leave of a session's budget."""

from tests.support.hooks import Chat, context_of
from tests.support.recall import ASKING, MIGRATIONS, MONEY, WEBHOOKS, add, at_start, change, given, lines, session
from updater.recall.deliver import START_TOKENS
from updater.recall.hit import tokens_in
from updater.recall.snapshot import Snapshot

FRENCH = "Reply in French."


def crowd(ctx, name="Service", **fields):
    with ctx.store.transaction():
        for number in range(250):
            add(ctx, f"{name} {number} has a dashboard, a runbook and an owner of its own.", **fields)


def test_only_learned_cards_fill_after_the_always_cards_and_best_first(repo, ctx):
    approved, reworded, voted = add(ctx, MONEY, status="candidate"), add(ctx, "Ask Sam."), add(ctx, WEBHOOKS)
    for origin in "user", "imported", "file":
        add(ctx, f"Not for {origin}.", origin=origin)
    repo.run("config", "set", "write", "never")
    repo.run("cards", "approve", approved)
    repo.run("cards", "edit", reworded, "Ask Kim.")
    repo.run("cards", "up", voted)
    add(ctx, FRENCH, always=True, said_at=1)
    assert at_start(ctx) == [FRENCH, WEBHOOKS, "Ask Kim.", MONEY]


def test_scope_holds(repo, ctx):
    repo.write("web/index.html", "")
    repo.write("api/main.py", "")
    add(ctx, "Web.", paths=("web/**",))
    add(ctx, "Api.", paths=("api/**",))
    add(ctx, "Release.", branch="release/*")
    add(ctx, "Stale.", flag="stale")
    add(ctx, "Waiting.", status="candidate")
    add(ctx, "Rust.", scope="global", language="rust")
    add(ctx, "Global.", scope="global")
    add(ctx, "Successor.", replaces=add(ctx, "Overridden.", scope="global"))
    ctx.cwd = str(repo.root / "web")
    assert set(at_start(ctx)) == {"(Only for web/**) Web.", "Global.", "Successor."}


def test_not_what_the_agent_reads_in_a_guide(repo, ctx):
    add(ctx, MONEY)
    repo.run("learn")
    assert (repo.bullets(), at_start(ctx), at_start(ctx, session(loads_agents_md=False))) == ([MONEY], [], [MONEY])


def test_the_overflow_is_searched_and_stays_out_of_the_snapshot(ctx):
    add(ctx, MIGRATIONS, said_at=1)
    crowd(ctx)
    one, small = session(), session(max_characters=500)
    cards = at_start(ctx, one)
    assert MIGRATIONS not in cards and given(ctx, ASKING, one) == [MIGRATIONS]
    assert len(Snapshot.read(ctx.checkout.root).standing()["fillers"]) == len(cards)
    assert at_start(ctx, small) == cards[:6] and small.room >= 0


def test_one_budget_until_compaction_and_a_later_always_card_still_comes(repo, ctx):
    crowd(ctx, private=True)
    repo.run("sync")
    chat = Chat(repo)
    block = context_of(chat.start())
    assert START_TOKENS - 50 < tokens_in(block) <= START_TOKENS
    assert lines(context_of(chat.fire("SubagentStart", agent_id="a"))) == lines(block)
    crowd(ctx, "Queue", private=True)
    assert chat.start("resume") == chat.prompt("ok") == {}
    add(ctx, FRENCH, always=True)
    assert lines(context_of(chat.prompt("ok"))) == [FRENCH]
    first, *rest = lines(context_of(chat.start("compact")))
    assert first == FRENCH and len(rest) > 50


def test_a_card_that_is_learned_later_comes_if_there_is_room(ctx):
    one = session()
    card = add(ctx, MONEY, status="candidate")
    add(ctx, WEBHOOKS)
    assert at_start(ctx, one) == [WEBHOOKS]
    change(ctx, card, status="live")
    assert at_start(ctx, one) == [MONEY]
