"""What a user gets after `learnmd init`, with the real agents."""

import json
import re

import pytest

from tests.e2e.programs import PROGRAMS
from tests.support.hooks import settle
from tests.support.mock_model import Say, answer, lesson
from updater.store.log import last_error
from updater.workspace import cadence

RULES = "Always use pnpm, never npm.", "Never edit the files in `vendor/`."
TAUGHT = "Deploys happen on Tuesdays around here, as you will have noticed."
BULLET = "Deploys happen on Tuesdays."
LESSON = answer(lesson("Deploys happen on Tuesdays", BULLET, kind="fact"))


@pytest.fixture(autouse=True)
def no_errors(model):
    yield
    settle()
    assert last_error() is None


def install(repo, *programs):
    for name in dict.fromkeys(program.name for program in programs):
        repo.run("init", "--agent", name, "--yes")


def chat(program, repo, prompt, **options):
    trust = ["--dangerously-bypass-hook-trust"] if program.name == "codex" else []
    requests = program.chat(repo.root, prompt, *trust, *options.pop("flags", ()), **options)
    settle()
    return requests


def command(program, text):
    return ("$" if program.name == "codex" else "/") + text


@pytest.mark.parametrize("learner", PROGRAMS)
def test_what_one_session_was_told_reaches_the_next(program, learner, model, repo, monkeypatch):
    monkeypatch.delenv("LEARNMD_BACKEND")
    learner = PROGRAMS[learner](model)
    install(repo, program, learner)
    chat(program, repo, " ".join(RULES))
    (request,) = chat(learner, repo, "Rename the cart module.")
    assert all(rule in request.text for rule in RULES)
    assert len(model.requests) == 2
    assert not repo.agents_md.exists()


def test_a_card_reaches_the_model_with_the_prompt_that_needs_it(program, repo):
    card = "Refunds go through the ledger service, which rounds half to even."
    repo.write(".agents/cards/refunds.md", f"---\ncues: [refund rounding, ledger totals]\n---\n{card}\n")
    install(repo, program)
    repo.run("sync")
    assert card in chat(program, repo, "Why is the refund rounding wrong in the ledger?")[0].text
    assert card not in chat(program, repo, "Make the header blue.")[0].text


def test_the_cadence_mines_with_the_sessions_own_agent(program, model, repo, ctx, monkeypatch):
    monkeypatch.delenv("LEARNMD_BACKEND")
    monkeypatch.setenv("CONTINUAL_LEARNING_MIN_TURNS", "2")
    install(repo, program)
    chat(program, repo, TAUGHT)
    assert (len(model.requests), cadence.of(ctx).turns, repo.bullets()) == (1, 1, [])
    chat(program, repo, "ok", replies=("Done.", LESSON))
    assert (len(model.requests), cadence.of(ctx).turns, repo.bullets()) == (3, 0, [BULLET])


def test_a_script_gets_cards_and_commands_but_neither_teaches_nor_counts(program, repo, ctx, monkeypatch):
    monkeypatch.delenv("LEARNMD_UNATTENDED")
    install(repo, program)
    chat(program, repo, command(program, f"learn {RULES[1]}"), replies=())
    repo.run("cards", "add", "--private", "Reply in French.")
    (request,) = chat(program, repo, RULES[0])
    assert "Reply in French." in request.text
    assert (repo.bullets(), repo.json("excerpts"), cadence.of(ctx).total) == ([RULES[1]], [], 0)


def test_the_commands_need_no_model_turn(program, model, repo, ctx):
    install(repo, program)
    chat(program, repo, command(program, "autolearn off"), replies=())
    assert repo.json("autolearn")["enabled"] is False
    chat(program, repo, command(program, f"learn {RULES[1]}"), replies=())
    assert repo.bullets() == [RULES[1]]
    repo.say(RULES[0])
    chat(program, repo, command(program, "learn"), replies=())
    assert sorted(repo.bullets()) == sorted(RULES)
    assert (model.requests, cadence.of(ctx).total) == ([], 0)


def shell(program, line):
    if program.name == "codex":
        return Say(tool="exec", arguments=f"text(await tools.exec_command({{cmd: {line!r}, yield_time_ms: 60000}}))")
    return Say(tool="Bash" if program.name == "claude" else "bash", arguments={"command": line})


def obeying_the_skill(program):
    """The replies of a model that does as agents-memory-updater says."""

    def fetch(request):
        return shell(program, re.search(r"The prompt command is: (.*)", request.text)[1])

    def hand_back(request):
        assert TAUGHT in request.text
        apply = re.search(r"standard input to: (.* apply \d+(?: --auto)?)", request.text)[1]
        return shell(program, f"{apply} <<'END'\n{json.dumps(LESSON)}\nEND")

    return fetch, hand_back, "Learned."


SHELL_ALLOWED = {"claude": ["--allowedTools=Bash"], "codex": ["-s", "danger-full-access"], "pi": []}
SUBAGENT_EXTENSION = """export default (pi) => pi.registerTool({
  name: "helper", label: "Helper", description: "Delegates a task to a sub-agent.",
  parameters: {type: "object", properties: {}}, execute: async () => ({content: []}) });"""


def test_the_agent_backend_learns_in_one_follow_up(program, repo, ctx, monkeypatch):
    monkeypatch.setenv("LEARNMD_BACKEND", "agent")
    monkeypatch.setenv("CONTINUAL_LEARNING_MIN_TURNS", "1")
    if program.name == "pi":
        program.write("extensions/helper.ts", SUBAGENT_EXTENSION)
    install(repo, program)
    replies = "Done.", *obeying_the_skill(program)
    requests = chat(program, repo, TAUGHT, replies=replies, flags=SHELL_ALLOWED[program.name])
    assert len(requests) == 4
    assert "Trigger: auto (cadence)." in requests[1].text
    assert repo.bullets() == [BULLET]
    assert (cadence.of(ctx).total, cadence.of(ctx).turns, repo.json("excerpts")) == (1, 0, [])


def test_learn_runs_in_the_session_with_the_agent_backend(program, repo, ctx, monkeypatch):
    monkeypatch.setenv("LEARNMD_BACKEND", "agent")
    install(repo, program)
    repo.say(TAUGHT)
    replies = obeying_the_skill(program)
    requests = chat(program, repo, command(program, "learn"), replies=replies, flags=SHELL_ALLOWED[program.name])
    assert "Trigger: /learn." in requests[0].text
    assert (repo.bullets(), cadence.of(ctx).total) == ([BULLET], 0)


def test_a_rule_saved_in_a_session_reaches_its_next_prompt(model, repo):
    program = PROGRAMS["pi"](model)
    install(repo, program)
    repo.run("cards", "add", RULES[1])
    program.run(repo.root, "-p", "Look at the cart.", f"/learn {RULES[0]}", "Rename it.", "And again.")
    assert [[request.text.count(rule) for rule in RULES] for request in model.requests] == [[0, 1], [1, 1], [1, 1]]
