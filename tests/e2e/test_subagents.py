"""What reaches a subagent's model, with the real agents."""

import pytest

from tests.e2e.gemini_and_opencode import VARIANTS
from tests.e2e.programs import PROGRAMS
from tests.e2e.test_gemini_and_opencode_sessions import ASKING, CARD, add_card
from tests.e2e.test_sessions import BULLET, chat, install, no_errors  # noqa: F401
from tests.support.mock_model import Say
from updater.workspace import cadence

PRIVATE = "Reply in French, and spell the home folder ${HOME}."
UNASKED = "Invoices are numbered by the billing daemon."
TASKS = "Count the ostriches.", "Count the walruses."
KINDS = [
    *(("claude", kind) for kind in ("general-purpose", "Explore", "Plan", "bare", "fork")),
    *(("codex", turns) for turns in ("none", "all")),
    *(("gemini", kind) for kind in ("generalist", "codebase_investigator", "own")),
    *((name, kind) for name in ("opencode-1", "opencode-2") for kind in ("general", "explore")),
]
REPORT = {"SummaryOfFindings": "None.", "ExplorationTrace": [], "RelevantLocations": []}


def call(program, kind, task):
    if program.name == "claude":
        return Say(tool="Agent", arguments={"description": "Count", "prompt": task, "subagent_type": kind})
    if program.name == "codex":
        arguments = {"message": task, "task_name": task.split()[-1][:-1], "fork_turns": kind}
        return Say(tool="collaboration.spawn_agent", arguments=arguments)
    tool, naming = program.subagent
    return Say(tool=tool, arguments={"description": "Count", "prompt": task, **dict.fromkeys(naming, kind)})


def delegate(program, repo, kind):
    """Have a session start a subagent for each task. Returns the session's last request, and the first of each."""
    calls, first, own = [call(program, kind, task) for task in TASKS], {}, []

    def reply(request):
        messages = request.body.get("messages") or request.body.get("input") or request.body["contents"]
        # A fork has its session's history too, where a task is only an argument of a call.
        said = [each for each in messages if each.get("role") not in ("assistant", "model") and "name" not in each]
        if task := next((task for task in TASKS if task in str(said)), None):
            first.setdefault(task, request)
            if program.name != "gemini":
                return "Seven."
            result = {"generalist": {"result": {"response": "Seven."}}, "own": {"result": "Seven."}}
            return Say(tool="complete_task", arguments=result.get(kind, {"report": REPORT}))
        own.append(request)
        is_early = program.name == "codex" and len(first) < len(TASKS) and len(own) < 10
        return calls.pop(0) if calls else Say(tool="collaboration.wait_agent") if is_early else "Done."

    program.model.default = reply
    chat(program, repo, ASKING, replies=(), **{"CLAUDE_CODE_FORK_SUBAGENT": "1"} if kind == "fork" else {})
    return own[-1], [first[task] for task in TASKS]


def prepare(name, model, repo):
    program = (PROGRAMS | VARIANTS)[name](model)
    repo.write(".claude/agents/bare.md", "---\nname: bare\ndescription: Counts.\nomitClaudeMd: true\n---\nCount.\n")
    if name == "gemini":
        program.write("agents/counter.md", "---\nname: own\ndescription: Counts.\n---\nCount.\n")
    repo.write("AGENTS.md", f"## Learned Workspace Facts\n\n- {BULLET}\n")
    install(repo, program)
    add_card(repo)
    repo.run("cards", "add", "--private", PRIVATE)
    repo.run("cards", "add", "--private", "--when-relevant", UNASKED)
    return program


@pytest.mark.parametrize(("name", "kind"), KINDS)
def test_each_subagent_has_the_sessions_cards_and_the_bullets_once(name, kind, model, repo, ctx):
    session, subagents = delegate(prepare(name, model, repo), repo, kind)
    for request in session, *subagents:
        assert [request.text.count(text) for text in (PRIVATE, CARD, BULLET, UNASKED)] == [1, 1, 1, 0]
    assert cadence.of(ctx).total == 1
    assert [each["text"] for each in repo.json("excerpts")] == [ASKING]


@pytest.mark.parametrize(("name", "kind"), dict(reversed(KINDS)).items())
def test_a_subagent_in_an_excluded_folder_gets_no_cards(name, kind, model, repo):
    program = prepare(name, model, repo)
    repo.run("config", "set", "exclude", repo.root)
    _, subagents = delegate(program, repo, kind)
    assert [PRIVATE in request.text or CARD in request.text for request in subagents] == [False, False]
