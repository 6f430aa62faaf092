"""What a user of Gemini CLI or OpenCode gets after `learnmd init`."""

from dataclasses import replace

import pytest

from tests.e2e import test_sessions
from tests.e2e.gemini_and_opencode import LIMIT, VARIANTS, OpenCode1
from tests.e2e.programs import PROGRAMS
from tests.e2e.test_sessions import BULLET, RULES, TAUGHT, chat, install, no_errors, obeying_the_skill  # noqa: F401
from tests.support.hooks import settle
from tests.support.mock_model import Fail, Say
from updater.agents_md.finding import guide_names, read_layout
from updater.app.setup.guide_loading import reasons_not_loaded
from updater.workspace import cadence

CARD = "Refunds go through the ledger service, which rounds half to even."
ASKING = "Why is the refund rounding wrong in the ledger?"
SUMMARY = "## Objective\n- Tidy the shop\n\n## Next Move\n- Go on"
OPENCODE = "opencode-1", "opencode-2"
# Each teaches and learns from itself, another of these and one of the others.
PAIRS = [
    *((name, name) for name in VARIANTS),
    *(("gemini", "opencode-1"), ("opencode-1", "opencode-2"), ("opencode-2", "gemini")),
    *(("gemini", "claude"), ("opencode-1", "codex"), ("opencode-2", "pi")),
    *(("codex", "gemini"), ("pi", "opencode-1"), ("claude", "opencode-2")),
]


@pytest.fixture(params=VARIANTS)
def program(request, model):
    return VARIANTS[request.param](model)


test_the_cadence = test_sessions.test_the_cadence_mines_with_the_sessions_own_agent


def add_card(repo):
    repo.write(".agents/cards/refunds.md", f"---\ncues: [refund rounding, ledger totals]\n---\n{CARD}\n")
    repo.run("sync")


def as_call(program, step):
    """A step of a script, with the name that this program gives its shell."""
    return (lambda request: replace(step(request), tool=program.shell)) if callable(step) else step


@pytest.mark.parametrize(("teacher", "learner"), PAIRS)
def test_what_one_session_was_told_reaches_the_next(teacher, learner, model, repo, monkeypatch):
    monkeypatch.delenv("LEARNMD_BACKEND")
    for name, prompt in (teacher, " ".join(RULES)), (learner, "Rename the cart module."):
        program = (PROGRAMS | VARIANTS)[name](model)
        install(repo, program)
        (request,) = chat(program, repo, prompt)
    assert all(rule in request.text for rule in RULES)
    assert len(model.requests) == 2
    assert not repo.agents_md.exists()


def test_a_card_reaches_the_model_once_and_never_teaches(program, repo):
    install(repo, program)
    add_card(repo)
    assert CARD not in chat(program, repo, "Make the header blue.")[0].text
    assert chat(program, repo, ASKING)[0].text.count(CARD) == 1
    assert chat(program, repo, f"Again: {ASKING}", flags=program.resume)[0].text.count(CARD) == 1
    assert [each["text"] for each in repo.json("excerpts")] == ["Make the header blue.", ASKING, f"Again: {ASKING}"]


def test_a_subagent_neither_counts_nor_teaches(program, repo, ctx):
    install(repo, program)
    tool, naming = program.subagent
    call = Say(tool=tool, arguments={"description": "Look", "prompt": RULES[0], **naming})
    finish = (
        Say(tool="complete_task", arguments={"result": {"response": "Found."}}) if program.name == "gemini" else "."
    )
    requests = chat(program, repo, "Delegate a file listing.", replies=(call, finish, "Done."))
    assert (len(requests), cadence.of(ctx).total) == (3, 1)
    assert [each["text"] for each in repo.json("excerpts")] == ["Delegate a file listing."]


def test_a_failed_turn_does_not_count(program, repo, ctx):
    install(repo, program)
    with pytest.raises(AssertionError, match="Refused"):
        chat(program, repo, TAUGHT, replies=(Fail(400),))
    assert cadence.of(ctx).total == 0


def test_the_commands(program, repo, ctx):
    install(repo, program)
    requests = program.command(repo.root, "autolearn", "off")
    assert repo.json("autolearn")["enabled"] is False
    requests += program.command(repo.root, "learn", RULES[1])
    assert repo.bullets() == [RULES[1]]
    repo.say(RULES[0])
    requests += program.command(repo.root, "learn")
    settle()
    assert sorted(repo.bullets()) == sorted(RULES)
    assert (len(requests), cadence.of(ctx).total) == (3 if type(program) is OpenCode1 else 0, 0)
    assert repo.json("excerpts") == []


def test_bullets_arrive_once_whether_or_not_the_agent_reads_the_file(program, repo):
    repo.write("AGENTS.md", f"## Learned Workspace Facts\n\n- {BULLET}\n")
    folder = repo.write("src/main.py", "").parent

    def check():
        root = str(repo.root)
        _, reason = next(reasons_not_loaded(program.name, str(folder), root, read_layout(root, guide_names(root))))
        (request,) = program.chat(folder, "Rename the cart module.")
        assert ("## Learned Workspace Facts" in request.text) == (not reason)
        return request.text.count(BULLET)

    assert check() == (program.name != "gemini")
    install(repo, program)
    assert check() == 1


def test_the_mcp_tools_are_offered_and_uninstall_restores_the_settings(program, repo):
    program.chat(repo.root, "Hello there.")
    before = {path: path.read_bytes() for path in program.home.glob("*.json") if path.name != "projects.json"}
    install(repo, program)
    program.allow_shell()

    def until_offered(request):  # OpenCode 2.x does not wait for its servers
        if "search_context" not in request.text and len(program.model.requests) < 30:
            program.model.script.append(until_offered)
            return Say(tool=program.shell, arguments={"command": "sleep 1"})
        return "Done."

    assert "search_context" in chat(program, repo, "Look around.", replies=[until_offered])[-1].text

    repo.run("uninstall", "--yes")

    assert {path: path.read_bytes() for path in before} == before
    assert not list(program.home.glob("*/*learn*"))


@pytest.mark.parametrize("name", OPENCODE)
def test_rules_return_after_opencode_compacts_in_mid_turn(name, model, repo):
    program = VARIANTS[name](model)
    install(repo, program)
    repo.run("cards", "add", "--global", RULES[0])
    overflow = Say(tool=program.shell, arguments={"command": "true"}, tokens=(LIMIT["context"], 10))
    model.default = SUMMARY

    first, *_, last = chat(program, repo, "Rename the cart module.", replies=[overflow])

    assert RULES[0] in first.text
    assert "Tidy the shop" in last.text and RULES[0] in last.text


@pytest.fixture
def agent_backend(monkeypatch):
    monkeypatch.setenv("LEARNMD_BACKEND", "agent")
    monkeypatch.setenv("CONTINUAL_LEARNING_MIN_TURNS", "1")


def test_the_agent_backend_sends_gemini_one_follow_up(model, repo, ctx, agent_backend):
    """It ends there: without a terminal, Gemini's policy refuses the command that hands the answer back."""
    program = VARIANTS["gemini"](model)
    install(repo, program)
    _, follow_up = chat(program, repo, TAUGHT, replies=["Done.", "Not now."])
    assert "Trigger: auto (cadence)." in follow_up.text
    assert (cadence.of(ctx).total, [each["text"] for each in repo.json("excerpts")]) == (1, [TAUGHT])


@pytest.mark.parametrize("name", OPENCODE)
def test_the_agent_backend_learns_in_opencodes_session(name, model, repo, agent_backend):
    program = VARIANTS[name](model)
    install(repo, program)
    steps = [as_call(program, step) for step in obeying_the_skill(program)]
    if type(program) is OpenCode1:  # its `run` is gone before a follow-up could start
        repo.say(TAUGHT)
        program.command(repo.root, "learn", replies=steps)
    else:
        chat(program, repo, TAUGHT, replies=["Done.", *steps])
    assert (repo.bullets(), repo.json("excerpts")) == ([BULLET], [])
