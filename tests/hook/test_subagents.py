"""A subagent gets its session's cards, and changes nothing."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.hooks import Chat, context_of, fire
from updater.workspace import cadence, notices

FRENCH, BULLET = "Reply in French.", "Deploys happen on Tuesdays."
CARD, ASKING = "Refunds go through the ledger service.", "Why do refunds skip the ledger service?"


@pytest.fixture(autouse=True)
def cards(repo):
    repo.write("AGENTS.md", f"## Learned Workspace Facts\n\n- {BULLET}\n")
    repo.run("cards", "add", "--private", FRENCH)
    repo.run("cards", "add", "--private", "--when-relevant", CARD)


def subagent(chat, kind="general-purpose", **fields):
    reply = chat.fire("SubagentStart", agent_id="a1", agent_type=kind, **fields)
    assert not reply or (list(reply), reply["hookSpecificOutput"]["hookEventName"]) == (
        ["hookSpecificOutput"],
        "SubagentStart",
    )
    return [text for text in (FRENCH, BULLET, CARD) for _ in range(context_of(reply).count(text))]


def test_it_gets_what_its_own_session_was_given_and_is_still_live(chat, repo):
    chat.start()
    assert subagent(chat) == [FRENCH]
    chat.prompt(ASKING)
    assert (subagent(chat), subagent(Chat(repo))) == ([FRENCH, CARD], [FRENCH])
    chat.start("compact")
    assert subagent(chat) == [FRENCH, CARD]
    repo.run("cards", "reject", CARD)
    assert subagent(chat) == [FRENCH]
    repo.run("cards", "reject", FRENCH)
    assert subagent(chat) == []


@pytest.mark.parametrize("kind", ["Explore", "Plan", "reviewer", None, []])
def test_one_that_may_not_load_the_guide_gets_its_bullets(chat, repo, kind):
    chat.start()
    assert subagent(chat, kind) == [FRENCH, BULLET]
    repo.write("AGENTS.md", "## Learned Workspace Facts\n")
    assert subagent(chat, kind) == [FRENCH]


def test_bullets_take_no_room_from_the_sessions_cards(chat, repo):
    bullets = "".join(f"- Shelf {n} holds {f'crate{n} ' * 45}only.\n" for n in range(12))
    repo.write("AGENTS.md", f"## Learned Workspace Facts\n\n{bullets}")
    rules = [f"Greet visitor{n} with {f'bow{n} ' * 40}first." for n in range(8)]
    for rule in rules:
        repo.run("cards", "add", "--private", rule)
    given = context_of(chat.start())
    passed_on = context_of(chat.fire("SubagentStart", agent_id="a1", agent_type="Explore"))
    assert all(rule in given and rule in passed_on for rule in rules)
    assert "Shelf" in passed_on and len(passed_on) <= 10_000


def test_parallel_subagents_each_get_them_and_leave_the_session_as_it_was(chat, repo, ctx, home):
    chat.start()
    chat.prompt(ASKING)
    repo.run("cards", "add", "--private", "Use tabs.")
    notices.post(ctx.checkout, "Some news.")
    (state,) = (home / ".learnmd/sessions").iterdir()
    before = state.read_bytes()
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(subagent, [chat] * 4)) == [[FRENCH, CARD]] * 4
    assert (state.read_bytes(), cadence.of(ctx).total) == (before, 0)
    reply = chat.prompt("Go on with the cart.")
    assert "Use tabs." in context_of(reply) and "Some news." in reply["systemMessage"]


def test_they_arrive_while_the_store_is_locked(chat, home):
    chat.prompt(ASKING)
    with closing(sqlite3.connect(home / ".learnmd/learnmd.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert subagent(chat) == [FRENCH, CARD]


def test_nothing_goes_to_an_excluded_folder_or_another_workspace(chat, repo, home):
    secret = repo.write("secret/plan", "").parent
    (home / "notes").mkdir()
    repo.run("config", "set", "exclude", secret)
    chat.prompt(ASKING)
    assert subagent(chat, cwd=str(secret)) == subagent(chat, cwd=str(home / "notes")) == []
    assert subagent(chat) == [FRENCH, CARD]


@pytest.mark.parametrize(
    ("name", "definition", "is_local"),
    [
        ("generalist", "", True),
        ("helper", "---\r\nname: 'helper'\r\n---\r\nFind the agent_card.", True),
        ("helper", "", False),
        ("helper", "---\nkind: remote\nname: helper\nagent_card_url: http://127.0.0.1:1/\n---\n", False),
        ("generalist", "---\n- name: generalist\n  kind: remote\n  agent_card_json: '{}'\n---\n", False),
    ],
)
def test_gemini_passes_cards_only_to_an_agent_that_runs_here(repo, name, definition, is_local):
    repo.write(".gemini/agents/one.md", definition)
    arguments = {"agent_name": name, "prompt": "Look."}
    call = {"hook_event_name": "BeforeTool", "session_id": "s", "cwd": str(repo.root), "tool_input": arguments}
    reply = fire("gemini", call | {"tool_name": "invoke_agent"})
    assert (FRENCH in json.dumps(reply), bool(reply)) == (is_local, is_local)
    assert fire("gemini", call | {"tool_name": "web_fetch"}) == {}
