"""`auto`, with a stand-in for each agent's program that keeps what it is given. tests/e2e runs the real ones."""

import pytest

from tests.support.queued import backlog, cards, enqueue, run_mining
from updater import agents
from updater.app.learn.routes import named_backend
from updater.cards import operations
from updater.cards.model import Card, Evidence
from updater.cards.operations import Actor, Add
from updater.mining.model.audience import Audience, Source
from updater.mining.model.backend import BackendError
from updater.mining.model.gateway import Gateway, Request
from updater.mining.model.ledger import Budget
from updater.workspace.settings import BACKENDS

RULE = "Always run the linter before you commit."


def test_each_agent_mines_its_own_turns_without_stray_keys(ctx, calls, monkeypatch):
    for name in "ANTHROPIC_API_KEY", "OPENAI_API_KEY":
        monkeypatch.setenv(name, "stray")
    for agent, provider in ("claude", ""), ("codex", "openai"), ("pi", "anthropic/claude-opus-5-6"):
        enqueue(ctx, agent, agent=agent, provider=provider)
    run_mining(ctx)
    claude, codex, pi = sorted(calls(), key=lambda call: call["program"])
    assert [call["turns"][0]["human"] for call in (claude, codex, pi)] == ["claude", "codex", "pi"]
    assert "ANTHROPIC_API_KEY" not in claude["env"] | pi["env"]
    assert "OPENAI_API_KEY" not in codex["env"] | pi["env"]
    assert "claude-haiku-5-5" in pi["argv"]


def test_an_automatic_run_leaves_other_agents_turns_queued(ctx, calls):
    enqueue(ctx, "mine", agent="codex")
    enqueue(ctx, RULE, agent="claude")
    run_mining(ctx, automatic=True, agent="codex")
    assert ([call["program"] for call in calls()], backlog(ctx), len(cards(ctx))) == (["codex"], (1, 0), 1)


@pytest.mark.parametrize(
    ("agent", "provider", "variables"),
    [
        ("claude", "customEndpoint", {}),
        ("claude", "bedrock", {}),
        ("claude", "customEndpoint/qwen3", {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9", "ANTHROPIC_MODEL": "glm"}),
        ("claude", "", {"CLAUDE_CODE_USE_VERTEX": "1"}),
        ("claude", "firstParty", {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}),
        ("claude", "", {"PATH": "/nonexistent"}),
        ("codex", "ollama", {}),
        ("pi", "", {}),
        ("an agent with no backend", "", {}),
    ],
)
def test_without_a_safe_route_the_local_miner_finishes(ctx, calls, monkeypatch, agent, provider, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    enqueue(ctx, RULE, agent=agent, provider=provider)
    assert "without a model" in run_mining(ctx).notes[0]
    assert (calls(), backlog(ctx), len(cards(ctx))) == ([], (0, 0), 1)


def test_a_custom_endpoint_is_asked_for_the_model_that_it_serves(ctx, calls, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("ANTHROPIC_MODEL", "qwen3")
    enqueue(ctx, "hello", provider="customEndpoint/qwen3")
    run_mining(ctx)
    assert "qwen3" in calls()[0]["argv"]


def test_every_agents_backend_can_be_named():
    assert {each.name for each in agents.backends().values()} == {b for b in BACKENDS if b.endswith("-cli")}


def test_a_providers_secret_is_not_on_the_command_line(ctx, calls, home):
    (home / ".codex").mkdir()
    server = 'experimental_bearer_token = "hush-1"\r\nhttp_headers = { X-Key = "hush-2" }'
    (home / ".codex/config.toml").write_text(f'\ufeffmodel_provider = "corp"\r\n[model_providers.corp]\r\n{server}')
    enqueue(ctx, "hello", agent="codex", provider="corp")
    run_mining(ctx)
    (call,) = calls()
    assert "hush" not in str(call["argv"])
    assert {"hush-1", "hush-2"} <= set(call["env"].values())


@pytest.mark.parametrize(
    ("source", "private", "shown"),
    [
        (("claude", "firstParty"), True, True),
        (("claude", "bedrock"), True, False),
        (("codex", "openai"), True, False),
        (None, True, False),
        (("codex", "openai"), False, True),
        (("pi", "ollama/qwen3"), False, False),
        (None, False, True),
    ],
)
@pytest.mark.parametrize("backend", ["auto", "claude-cli"])
def test_which_cards_a_backend_sees(ctx, calls, backend, source, private, shown):
    evidence = ()
    if source:
        enqueue(ctx, "q", agent=source[0], provider=source[1])
        turn = ctx.store.value("SELECT id FROM excerpts")
        run_mining(ctx, "local")
        evidence = (Evidence(turn=turn, quote="q", at=0, agent=source[0], provider=source[1]),)
    card = Card(workspace=ctx.workspace, text="Answer in Welsh.", kind="preference", private=private)
    operations.apply(ctx.store, [Add(card, evidence)], Actor("user", None))
    enqueue(ctx, "hello")
    run_mining(ctx, backend)
    assert bool(calls()[0]["cards"]) == (shown or backend != "auto")


def test_the_gateway_refuses_text_from_elsewhere(ctx, calls):
    audience = Audience(own=frozenset({Source("claude", "", "")}))
    gateway = Gateway(named_backend(ctx, "claude-cli"), audience, Budget(ctx.store, ctx.settings))
    with pytest.raises(BackendError, match="never been sent"):
        gateway.ask(Request("", {}, {}, frozenset({Source("codex", "openai", "")})))
    assert not calls()
