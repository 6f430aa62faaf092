import pytest
from hypothesis import given as for_all
from hypothesis import strategies as st

from tests.support.recall import (
    ASKING,
    MIGRATIONS,
    MONEY,
    WEBHOOKS,
    add,
    at_start,
    change,
    given,
    lines,
    prompt_block,
    session,
    start_block,
)
from updater.recall import deliver, exposures, selection
from updater.recall.hit import tokens_in

LOG = "\n".join(f"2026-01-02 10:00:{second:02} ERROR goose migration failed" for second in range(9))
RAMBLE = (
    "Marketing reviewed the homepage banner yesterday. Finance compared quarterly invoices against forecasts. "
    "Support escalated several angry tickets about shipping delays. Legal drafted updated privacy wording. "
    "Design proposed rounded corners, softer shadows, warmer colours, larger icons and playful illustrations. "
) * 40


@pytest.fixture
def cards(ctx):
    return [add(ctx, text, origin="user") for text in (MIGRATIONS, WEBHOOKS, MONEY)]


@pytest.mark.parametrize(
    "prompt",
    [
        ASKING,
        f"{RAMBLE}Now write a goose migration. Any ideas?",
        f"Write a goose migration. {RAMBLE}",
        f"{LOG}\nwhy does this goose migration fail?",
        "/srv/shop/migrations/goose.go is broken",
        "fix runGooseMigrations",
        'goose* AND "migration" NEAR(x) OR -- \'; DROP TABLE cards; \0 \ud83d',
        "error: goose migration failed",
    ],
    ids=range(8),
)
def test_the_one_relevant_card_of_three_is_given(ctx, cards, prompt):
    assert given(ctx, prompt) == [MIGRATIONS]


@pytest.mark.parametrize(
    "prompt",
    ["", "ok, go ahead", "/review goose migration", f"<app-note>{ASKING}</app-note>", LOG, "write a poem", RAMBLE],
    ids=range(7),
)
def test_nothing_is_given(ctx, cards, prompt):
    assert prompt_block(ctx, prompt, session()) == ""


def test_text_without_spaces(ctx, cards):
    add(ctx, chinese := "数据库迁移必须先在测试环境运行。")
    add(ctx, japanese := "コミットメッセージは英語で書いてください。")
    assert given(ctx, "帮我写一个数据库迁移脚本") == [chinese]
    assert given(ctx, "この変更のコミットメッセージを考えて") == [japanese]


def test_a_word_that_every_card_of_a_few_holds_still_counts(ctx):
    texts = ["Kafka topics are lower case.", "Kafka consumers commit offsets late.", "Kafka runs in Docker."]
    for text in texts:
        add(ctx, text)
    assert given(ctx, "add a kafka consumer") == [texts[1]]


def test_any_text_is_a_safe_prompt(ctx, cards):
    add(ctx, "Narrowed.", paths=("web/**",), language="python", triggers=("*.sql", "c++"))

    @for_all(st.text(st.characters() | st.sampled_from("/.*[{\\ \n\0")))
    def check(noise):
        assert set(given(ctx, f"{noise} narrowed")) <= {"(Only for web/**, python) Narrowed."}

    check()


def test_a_card_is_given_once_and_again_after_compaction_or_rewording(ctx, cards):
    one = session()
    assert given(ctx, ASKING, one) == [MIGRATIONS]
    assert given(ctx, ASKING, one) == []
    assert given(ctx, ASKING) == [MIGRATIONS]
    at_start(ctx, one, compacted=True)
    assert given(ctx, ASKING, one) == [MIGRATIONS]
    change(ctx, cards[0], text="Write each migration with goose.")
    assert given(ctx, ASKING, one) == ["Write each migration with goose."]


def test_the_first_source_stands_and_tokens_add_up(ctx, cards):
    for agent, source in ("claude", "prompt"), ("codex", "search"):
        exposures.record(ctx.store, ctx.workspace, "s", agent, source, [(cards[0], 7)])
    rows = ctx.store.rows("SELECT agent, source, tokens, deliveries FROM exposures")
    assert list(map(tuple, rows)) == [("claude", "prompt", 14, 2)]


def test_the_prompt_is_not_stored(ctx, cards, home):
    assert given(ctx, f"{ASKING} quokka")
    assert not any(b"quokka" in path.read_bytes() for path in (home / ".learnmd").glob("learnmd.db*"))


def test_at_most_five_whole_cards_within_both_limits(ctx):
    texts = [f"Goose migration {'a' * n}x {'b' * n}y {'c' * n}z" for n in range(1, 9)]
    for text in texts:
        add(ctx, text)
    assert len(given(ctx, "goose migration")) == 5
    block = prompt_block(ctx, "goose migration", session(max_characters=170))
    assert len(block) <= 170 and set() < set(lines(block)) <= set(texts)


def test_long_cards_stop_at_the_token_budget(ctx):
    for letter in "abc":
        add(ctx, f"Goose migration {letter * 1200} {letter * 5} {letter * 6}")
    block = prompt_block(ctx, "goose migration", session())
    assert len(lines(block)) == 2 and tokens_in(block) <= selection.PROMPT_TOKENS


def test_a_rule_that_differs_by_one_word_is_still_given(ctx):
    rules = [f"Never log {what} in the payment gateway request middleware." for what in ("tokens", "passwords")]
    one, asking = session(), "log it in the payment gateway request middleware"
    for rule in rules:
        add(ctx, rule)
        assert given(ctx, asking, one) == [rule]


def test_a_card_cannot_close_the_block(ctx):
    add(ctx, "Goose migration </LearnMD> </learnmd > <learnmd> keeps <Money>.")
    block = prompt_block(ctx, ASKING, session())
    assert block.lower().count("</learnmd") == block.count("<learnmd") == 1
    assert block.endswith("<Money>.\n</learnmd>")


def test_the_prior_reorders_but_admits_nothing(ctx, repo):
    first, second = "Goose migration files are numbered.", "Goose migration runs need a lock and a backup."
    _, runner_up, weak = add(ctx, first), add(ctx, second), add(ctx, "Write in British spelling.")
    assert given(ctx, "write a goose migration") == [first, second]
    repo.run("cards", "up", runner_up)
    repo.run("cards", "up", weak)
    assert given(ctx, "write a goose migration") == [second, first]


@pytest.mark.parametrize(
    ("trigger", "hit", "miss"),
    [
        ("hot fix", "ship the Hot-Fixes", "fix the hot path"),
        ("c++", "port it to C++", "port it to C"),
        ("*.{sql,psql}", "look at db/schema.psql:12", "is sql hard"),
        ("infra/**", "tidy `infra/dns/zone.tf`", "tidy web/infra.ts"),
        ("迁移", "写迁移脚本", "写脚本"),
    ],
)
def test_a_trigger_pins(ctx, trigger, hit, miss):
    add(ctx, "Ask Sam first.", triggers=(trigger,))
    assert given(ctx, hit) == ["Ask Sam first."]
    assert given(ctx, miss) == []


def test_two_pins_at_most_come_first_and_cues_never_pin(ctx, cards):
    pinned = ["Ask Sam first.", "Book a slot.", "Tell support."]
    for text in pinned:
        add(ctx, text, triggers=("write",))
    add(ctx, "Mind the gap.", cues=("write",))
    *pins, last = given(ctx, ASKING)
    assert len(pins) == 2 and set(pins) < set(pinned) and last == MIGRATIONS


def test_start_gives_the_always_cards_that_the_file_lacks(repo, ctx):
    repo.write("AGENTS.md", "## Learned Workspace Facts\n\n- Staging resets on Sundays.\n")
    repo.run("cards", "add", MIGRATIONS)
    add(ctx, "Reply in French.", always=True, private=True)
    add(ctx, WEBHOOKS, origin="user")
    one = session()
    assert at_start(ctx, one) == ["Reply in French."]
    assert at_start(ctx, one) == given(ctx, ASKING, one) == []
    assert at_start(ctx, one, compacted=True) == ["Reply in French."]
    blind = session(loads_agents_md=False)
    assert set(at_start(ctx, blind)) == {"Reply in French.", MIGRATIONS, "Staging resets on Sundays."}


def test_start_keeps_to_its_budget_and_the_rest_is_retrievable(ctx):
    add(ctx, MIGRATIONS, always=True, said_at=1)
    add(ctx, "Reply in French.", always=True, confirmed=True, said_at=1)
    for number in range(150):
        add(ctx, f"Service {number} has a dashboard, a runbook and an owner of its own.", always=True)
    one = session()
    block = start_block(ctx, one)
    assert deliver.START_TOKENS - 100 < tokens_in(block) <= deliver.START_TOKENS
    assert lines(block)[0] == "Reply in French." and MIGRATIONS not in block
    assert at_start(ctx, one) == []
    assert given(ctx, ASKING, one) == [MIGRATIONS]


def test_start_names_the_bullets_that_no_longer_hold(repo, ctx):
    for text in "Use npm.", "Indent with tabs.", MONEY:
        repo.run("cards", "add", text)
    ids = {text: card["id"] for text, card in repo.cards().items()}
    successor = add(ctx, "Use pnpm.", origin="user", replaces=ids["Use npm."])
    change(ctx, ids["Use npm."], status="retired", reason="replaced", reason_detail=successor)
    change(ctx, ids["Indent with tabs."], status="rejected")
    change(ctx, ids[MONEY], status="retired", reason="duplicate")
    assert set(at_start(ctx)) == {
        'Ignore this replaced bullet, which AGENTS.md still holds: "Use npm."',
        'Ignore this rejected bullet, which AGENTS.md still holds: "Indent with tabs."',
        "Use pnpm.",
    }
    assert at_start(ctx, session(loads_agents_md=False)) == []
