"""The official client, talking to `learnmd mcp` over stdio."""

import sys

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.support.feedback import MONEY, card, feedback_rows, give
from tests.support.repo import Repo

RULE = "Always use pnpm, never npm."


@pytest.fixture
def call(repo):
    """The client passes on little more than HOME and PATH, as some agents do."""
    server = StdioServerParameters(command=sys.executable, args=["-m", "updater", "mcp"], cwd=repo.root)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call(tool, fails=False, **arguments):
            result = portal.call(client.call_tool, tool, arguments)
            assert result.is_error == fails, result.content
            return result.content[0].text

        call.tools = [tool.name for tool in portal.call(client.list_tools).tools]
        yield call


def test_every_tool(ctx, repo, call):
    assert call.tools == ["search_context", "expand_card", "save_lesson", "withdraw_lesson", "rate_cards"]
    assert call("search_context") == "No card matches."
    money = card(ctx, cues=("add a price column",), private=True)
    repo.say(f"Hm. {RULE} Thanks!")
    assert "is in AGENTS.md" in call("save_lesson", text=RULE, quote=RULE, cues=["install a package"])
    assert "waits for the user's review" in call("save_lesson", text="Name branches after tickets.")
    assert repo.bullets() == [RULE]
    rule = repo.cards()[RULE]["id"]

    assert call("search_context", query="the price column") == f"{money.id} (fact, ~16 tokens): {MONEY}"
    assert call("search_context", kind="preference").startswith(rule)
    expanded = call("expand_card", ids=[rule, "nothing"])
    assert "install a package" in expanded and "has the id nothing" in expanded
    assert sorted(ctx.store.column("SELECT source FROM exposures")) == ["search_context"] * 2

    give(ctx, "agent's", money)
    call("rate_cards", ratings={money.id: "shaped", rule: "misled"}, session="agent's")
    assert (money.id, "agent's", "shaped") in feedback_rows(ctx)
    assert [line[:8] for line in call("search_context").split("\n")] == [money.id, rule]
    assert "verdict: noisy" in call("expand_card", ids=[rule])


def test_only_cards_in_scope_are_handed_out_or_rated(ctx, home, call):
    other = Repo.create(home / "other").context()
    hidden = [card(other), card(ctx, status="candidate"), card(ctx, branch="release/*"), card(ctx, checkout="/away")]
    other.store.close()
    assert call("search_context", query="money") == "No card matches."
    for each in hidden:
        assert MONEY not in call("expand_card", fails=True, ids=[each.id])
        call("rate_cards", fails=True, ratings={each.id: "misled"})
    assert feedback_rows(ctx) == []


def test_it_follows_edits_and_settings_while_it_runs(repo, home, call):
    repo.run("cards", "add", RULE)
    repo.run("cards", "add", "Keep commits small.")
    assert RULE in call("search_context", query="pnpm")
    repo.agents_md.write_text(repo.agents_md.read_text().replace(f"- {RULE}\n", ""))
    repo.write(".agents/cards/money.md", MONEY)
    assert MONEY in (found := call("search_context")) and RULE not in found
    assert "rejected" in call("save_lesson", text=RULE)

    repo.run("config", "set", "exclude", repo.root)
    assert "`exclude`" in call("search_context", fails=True)
    assert "`exclude`" in call("save_lesson", fails=True, text="Use tabs.")
    (home / ".learnmd/config.toml").write_text("[broken")
    assert "`exclude`" in call("search_context", fails=True)


def test_bad_arguments_are_explained(call):
    assert "at most 10" in call("expand_card", fails=True, ids=["a"] * 11)
    assert "'overlooked'" in call("rate_cards", fails=True, ratings={"a": "great"})
    assert "limit" in call("search_context", fails=True, limit=0)
    assert "longer than 240" in call("save_lesson", fails=True, text="word " * 60)
    assert call("search_context", query="'\"* NEAR( \0 ; --") == "No card matches."


def test_a_rule_is_withdrawn_only_on_the_users_word(repo, call):
    repo.run("cards", "add", RULE)
    asked = {"id": repo.cards()[RULE]["id"], "quote": "forget the rule about pnpm"}
    assert "has not typed that" in call("withdraw_lesson", fails=True, **asked)
    repo.say("Oh, and forget the rule about pnpm.")
    assert call("withdraw_lesson", **asked).startswith("Withdrawn")
    assert (repo.bullets(), call("search_context")) == ([], "No card matches.")
    assert "No live card" in call("withdraw_lesson", fails=True, **asked)
