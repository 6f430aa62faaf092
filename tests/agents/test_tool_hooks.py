"""Tool calls as each agent reports them, and the answers that it understands.

The payloads are those of the real programs, but for Cursor's, which follow its documentation.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from updater import agents
from updater.agents.hook_protocol import Reply
from updater.agents.launch import bundled
from updater.agents.opencode.tools import TOOLS as OPENCODE_TOOLS
from updater.agents.pi.tools import TOOLS as PI_TOOLS
from updater.agents.tool_calls import patch_edits

PAYLOADS = json.loads((Path(__file__).parent.parent / "fixtures/tool_payloads.json").read_text())
SHOP, CART, TAX = "/home/dev/shop", "/home/dev/shop/src/cart.py", "/home/dev/shop/src/tax.py"
CURSOR = {"cursor_version": "3.20.17", "conversation_id": "c", "workspace_roots": [SHOP], "tool_use_id": "t"}
PAYLOADS |= {
    f"cursor-{name}": CURSOR | {"hook_event_name": "preToolUse", "tool_name": tool, "tool_input": given}
    for name, tool, given in [
        ("shell", "Shell", {"command": "npm install", "cwd": ""}),
        ("read", "Read", {"file_path": CART}),
        ("write", "Write", {"file_path": TAX, "content": "rate = 0.2\n"}),
        ("mcp", "MCP:query", {"command": "npm install"}),
    ]
}
DENIAL = Reply(denial="No.", notice="Stopped.")


def agent_of(name):
    return name.partition("-")[0].rstrip("12")


def parse(name, **changes):
    """Where there is a shim, the payload is first passed on as that does it."""
    payload, agent = PAYLOADS[name], agent_of(name)
    if agent in ("pi", "opencode"):
        tool = payload.get("toolName") or payload.get("tool") or payload["input"]["tool"]
        given = payload["output"]["args"] if "output" in payload else payload["input"]
        payload = {"kind": "before tool", "session": "s", "cwd": SHOP, "tool": tool, "input": given}
    return agents.hooks(agent).parse(payload | changes)


def render(name, reply, **changes):
    return agents.hooks(agent_of(name)).render(parse(name, **changes), reply)


def named(use):
    return [name for name in PAYLOADS if name.partition("-")[2] == use]


def edits(event):
    return [(str(Path(event.call.cwd, edit.path)), edit.old, edit.new) for edit in event.call.edits]


@pytest.mark.parametrize("name", named("shell"))
def test_a_command(name):
    event = parse(name)
    assert (event.kind, event.cwd, event.caller) == ("before tool", SHOP, "")
    assert (event.call.command, event.call.cwd, event.call.is_background) == ("npm install", SHOP, False)


@pytest.mark.parametrize("name", [name for name in named("read") if name != "codex-read"])
def test_a_read(name):
    call = parse(name).call
    assert str(Path(call.cwd, call.read)) == CART


@pytest.mark.parametrize("name", named("edit"))
def test_an_edit(name):
    assert edits(parse(name)) == [(CART, "1", "2")]


@pytest.mark.parametrize("name", named("write"))
def test_a_write(name):
    assert edits(parse(name)) == [(TAX, None, "rate = 0.2\n")]


def test_patches():
    assert edits(parse("codex-patch")) == [(CART, "total = 1", "total = 2"), (TAX, None, "rate = 0.2")]
    assert edits(parse("opencode1-patch")) == edits(parse("opencode2-patch")) == [(f"{SHOP}/src/p.py", None, "x")]
    (moved,) = patch_edits("*** Update File: a\r\n*** Move to: b\r\n@@\r\n same\r\n-1\r\n+2\r\n*** Delete File: c")
    assert (moved.path, moved.old, moved.new) == ("b", "same\n1", "same\n2")


@pytest.mark.parametrize("name", named("mcp"))
def test_other_tools_are_no_event(name):
    assert parse(name) is None


@pytest.mark.parametrize("given", [None, [], "npm install", {"file_path": 7}])
@pytest.mark.parametrize("name", named("write"))
def test_arguments_of_another_shape_are_no_event(name, given):
    assert parse(name, tool_input=given, input=given) is None


def test_a_call_may_run_elsewhere_than_its_session():
    patch, command = parse("codex-patch-from-shell"), parse("gemini-post-shell")
    assert (patch.cwd, edits(patch)) == (SHOP, [(f"{SHOP}/generated/h.py", None, "x")])
    assert (command.cwd, command.call.cwd) == (SHOP, f"{SHOP}/src")


def test_in_cursor_a_call_belongs_to_the_open_folder_that_it_touches():
    assert parse("cursor-write", workspace_roots=["/home/dev/blog", SHOP]).cwd == SHOP


@pytest.mark.parametrize("kind", ["general-purpose", "fork"])
@pytest.mark.parametrize("name", named("subagent"))
def test_a_subagents_call_is_its_sessions(name, kind):
    event, payload = parse(name, agent_type=kind), PAYLOADS[name]
    assert (event.session, event.caller, event.can_ask) == (payload["session_id"], payload["agent_id"], False)


@pytest.mark.parametrize(
    ("name", "after", "injecting"),
    [
        ("claude-edit", "PostToolUse", [True, False]),
        ("codex-patch", "PostToolUse", [True, False]),
        ("cursor-write", "postToolUse", [True, False]),
        ("gemini-read", "AfterTool", [False, True]),
    ],
)
def test_one_of_a_calls_events_injects(name, after, injecting):
    first, second = parse(name), parse(name, hook_event_name=after)
    assert ([first.injects, second.injects], first.id) == (injecting, second.id)
    assert (second.kind, second.completed) == ("after tool", True)


@pytest.mark.parametrize(
    ("result", "completed"),
    [
        ({"stdout": "3 passed", "interrupted": False}, True),
        ({"interrupted": True}, False),
        ({"backgroundTaskId": "bcef9ynek", "timedOutAfterMs": 1000}, False),
        ({"returnCodeInterpretation": "No matches found"}, False),
    ],
)
def test_how_a_command_ended_in_claude_code(result, completed):
    assert parse("claude-shell", hook_event_name="PostToolUse", tool_response=result).completed == completed
    assert not parse("claude-post-failure").completed


@pytest.mark.parametrize(
    ("report", "completed"),
    [
        ("Output: (empty)\nProcess Group PGID: 7", True),
        ("Output: Exit Code: 3\nCommand was fine\nProcess Group PGID: 7", True),
        ("Output: a\nExit Code: 3\nProcess Group PGID: 7", False),
        ("Output: a\nSignal: 9\nBackground PIDs: 8\nProcess Group PGID: 7", False),
        ("Command moved to background (PID: 7). Output hidden. Press Ctrl+B to view.", False),
        ("Command was cancelled by user before it could complete.", False),
    ],
)
def test_how_a_command_ended_in_gemini(report, completed):
    for text in report, f"<untrusted_context>\n{report}\n</untrusted_context>":
        assert parse("gemini-post-shell", tool_response={"llmContent": text}).completed == completed
    assert not parse("gemini-edit", hook_event_name="AfterTool", tool_response={"error": {"type": "x"}}).completed


def test_how_a_command_ended_in_cursor():
    ends = [("postToolUse", '{"exitCode":0}'), ("postToolUse", "text"), ("postToolUse", '{"exitCode":2}')]
    events = [parse("cursor-shell", hook_event_name=name, tool_output=output) for name, output in ends]
    assert [event.completed for event in events] == [True, True, False]
    assert not parse("cursor-shell", hook_event_name="postToolUseFailure").completed


def test_how_a_command_ended_in_codex(home):
    def row(call, status, output=""):
        item = {"type": "CommandExecution", "id": call, "command": ['echo "status":"completed"'], "status": status}
        return json.dumps({"payload": {"item": item | {"aggregated_output": output}}}, separators=(",", ":")) + "\n"

    path = home / "rollout.jsonl"
    path.write_text(row("early", "failed") + row("good", "completed", "x" * 500_000) + row("last", "failed"))
    expected = {"early": True, "good": False, "last": True, "unknown": False}
    for name in "codex-shell", "codex-stop":
        has_failed = parse(name, transcript_path=str(path)).has_failed
        assert {call: has_failed(call) for call in expected} == expected
    assert not parse("codex-post-failure", transcript_path=str(path), tool_use_id="last").completed
    assert not parse("codex-post-failure", transcript_path=str(path), tool_use_id="early", agent_id="a").completed
    assert not parse("codex-shell", transcript_path=None).has_failed("last")


@pytest.mark.parametrize(
    ("env", "mode", "can_ask"),
    [
        ({"CLAUDE_CODE_ENTRYPOINT": "cli"}, "bypassPermissions", True),
        ({"CLAUDE_CODE_ENTRYPOINT": "cli"}, "dontAsk", False),
        ({"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}, "default", False),
        ({"CLAUDE_CODE_ENTRYPOINT": "sdk-ts"}, "default", False),
        ({"CLAUDE_CODE_SESSION_ATTENDED": "0"}, "default", False),
    ],
)
def test_claude_code_asks_only_a_person(env, mode, can_ask, monkeypatch):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    assert parse("claude-shell", permission_mode=mode).can_ask == can_ask


def test_no_other_agent_asks_of_itself():
    assert [name for name in named("shell") if parse(name).can_ask] == ["claude-shell"]


@pytest.mark.parametrize("name", named("shell"))
def test_no_decision_is_no_output(name):
    assert render(name, Reply()) == {}


def test_denials():
    denied = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No."}
    usual = {"systemMessage": "Stopped.", "hookSpecificOutput": denied}
    assert render("claude-shell", DENIAL) == render("codex-shell", DENIAL, tool_use_id="call_1") == usual
    assert render("codex-shell", DENIAL)["hookSpecificOutput"] == denied | {"additionalContext": "No."}
    assert render("gemini-shell", DENIAL) == {"systemMessage": "Stopped.", "decision": "deny", "reason": "No."}
    assert render("cursor-shell", DENIAL) == {"permission": "deny", "user_message": "No.", "agent_message": "No."}
    assert render("pi-shell", DENIAL) == {"denial": "No.", "notice": "Stopped."}


def test_a_question():
    asked = {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": "Sure?"}
    assert render("claude-shell", Reply(question="Sure?")) == {"hookSpecificOutput": asked}


def test_context_comes_with_no_decision():
    for name, event in ("claude-read", "PreToolUse"), ("codex-read", "PreToolUse"), ("gemini-post-shell", "AfterTool"):
        specific = {"hookEventName": event, "additionalContext": "Card."}
        assert render(name, Reply(context="Card.")) == {"hookSpecificOutput": specific}
    assert render("cursor-read", Reply(context="Card.")) == {"additional_context": "Card."}


@pytest.mark.parametrize(("shim", "tools"), [("pi.ts", PI_TOOLS), ("opencode.js", OPENCODE_TOOLS)])
def test_a_shim_passes_on_the_tools_that_the_hook_knows(shim, tools):
    lists = re.findall(r"^const (?:TOOLS|SHELLS) = (.*)", Path(bundled("extension"), shim).read_text(), re.M)
    assert set(re.findall(r'"(\w+)"', "".join(lists))) == set(tools.uses)


def test_only_a_tools_event_imports_the_tools_and_nothing_slow_comes_with_them():
    code = f"""import sys; sys.path.append({str(Path(agents.__file__).parents[2])!r})
from updater import agents
for name in agents.AGENTS:
    agents.hooks(name).parse({{"hook_event_name": "Stop", "kind": "stop"}})
assert "updater.agents.tool_calls" not in sys.modules
for name in agents.AGENTS:
    __import__(f"updater.agents.{{name}}.tools")
assert not {{"re", "json", "typing", "pathlib"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-IS", "-c", code], check=True)
