"""The commands after `/learn`, typed into one session of each real agent."""

import pytest

from tests.e2e.gemini_and_opencode import VARIANTS
from tests.e2e.test_sessions import chat, command, install, no_errors  # noqa: F401
from tests.support.feedback import card
from updater.cards.model import Evidence

RULE, QUOTE = "Always use pnpm, never npm.", "pnpm or bust, as I told another vendor"
WAITING = "Name branches after tickets.", "Sort imports by length.", "Deploy on Tuesdays."
RESUME = {"claude": ["--continue"], "codex": ["resume", "--last"], "pi": ["--continue"]}


@pytest.fixture
def rule(ctx):
    return card(ctx, RULE, [Evidence(turn="t", quote=QUOTE, at=1e9, session="s", agent="cursor")])


def test_the_commands_reach_no_model(program, model, repo, ctx, rule):
    install(repo, program)
    for number, text in enumerate(WAITING):
        card(ctx, text, status="candidate", reason="unsure", said_at=100 - number)
    chat(program, repo, "Look at the cart.")
    trust = ["--dangerously-bypass-hook-trust"] if program.name == "codex" else []

    def learn(text, *shown):
        done = program.run(
            repo.root, *program.one_turn, *trust, *RESUME[program.name], command(program, f"learn {text}")
        )
        assert len(model.requests) == 1
        # `codex exec` prints no answer of a hook, so there the numbers that follow show that it was given.
        assert program.name == "codex" or all(part in done.stdout + done.stderr for part in shown)

    learn("why pnpm", QUOTE, "2001-09-", "Cursor", "1 session")
    learn("forget the rule about pnpm", "Forgot", RULE)
    assert list(repo.cards("rejected")) == [RULE]
    learn("undo", "Took back", RULE)
    assert list(repo.cards("live")) == [RULE]
    learn("list", f"1. “{RULE}”")
    learn("forget 1", "Forgot")
    learn("review", f"3. “{WAITING[2]}”")
    learn("yes 1 3", WAITING[0])
    learn("no 2", WAITING[1])
    learn("what did you learn?", "Nothing was saved")
    assert sorted(repo.cards("live")) == sorted(WAITING[::2])
    assert sorted(repo.cards("rejected")) == [RULE, WAITING[1]]

    (request,) = chat(program, repo, "Rename the cart.", flags=RESUME[program.name])
    assert "Look at the cart." in request.text and QUOTE not in request.text
    assert [each["text"] for each in repo.json("excerpts")] == ["Look at the cart.", "Rename the cart."]


@pytest.mark.parametrize("name", VARIANTS)
def test_no_quote_reaches_the_model_of_gemini_or_opencode(name, model, repo, rule):
    program = VARIANTS[name](model)
    install(repo, program)
    program.command(repo.root, "learn", "forget the rule about pnpm")
    assert list(repo.cards("rejected")) == [RULE]
    if name == "gemini":
        chat(program, repo, "Look at the cart.")
        done = program.run(repo.root, *program.resume, "-p", "/learn why pnpm")
        assert QUOTE in done.stdout + done.stderr
    else:
        program.command(repo.root, "learn", "why pnpm")
    requests = chat(program, repo, "Rename the cart.", flags=program.resume)
    (request,) = (each for each in requests if each.tools)  # another may ask for the session's title
    assert ("Said in 1 session" in request.text) == (name != "gemini")
    assert not any(QUOTE in each.text for each in model.requests)
    assert not any("pnpm" in each["text"] for each in repo.json("excerpts"))
