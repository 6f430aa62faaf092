"""The hooks for tool calls: which tools start them, and how an installation without them gets them."""

import json
import re

import pytest

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}
THEIRS = {"type": "command", "command": "say done"}


def install(repo, home, agent):
    repo.run("init", "--agent", agent, "--yes")
    return json.loads((home / FILES[agent]).read_text())


def set_up_checks(repo):
    checks = json.loads(repo.run("doctor", "--json", status=None).stdout)
    return [check for check in checks if not check["ok"] and "learnmd init" in check["fix"]]


@pytest.mark.parametrize(
    ("agent", "event", "wanted", "unwanted"),
    [
        ("claude", "PreToolUse", "Bash Read Edit Write", "Grep Agent"),
        ("claude", "PostToolUse", "Bash Edit Write", "Read"),
        ("claude", "PostToolUseFailure", "Bash", "Read"),
        ("codex", "PreToolUse", "Bash apply_patch", "mcp__db__query"),
        ("codex", "PostToolUse", "Bash apply_patch", "mcp__db__query"),
        ("gemini", "BeforeTool", "invoke_agent run_shell_command replace", "glob mcp_db_replace"),
        ("gemini", "AfterTool", "read_file run_shell_command", "invoke_agent"),
        ("cursor", "preToolUse", "Shell Read Write", "Task MCP:ReadTable"),
        ("cursor", "postToolUse", "Shell Write", "Read"),
    ],
)
def test_other_tools_start_no_hook(repo, home, agent, event, wanted, unwanted):
    (entry,) = install(repo, home, agent)["hooks"][event]
    assert [tool for tool in f"{wanted} {unwanted}".split() if re.search(entry["matcher"], tool)] == wanted.split()


@pytest.mark.parametrize("agent", FILES)
def test_doctor_notices_an_installation_without_them_and_init_adds_them(repo, home, agent):
    whole = install(repo, home, agent)
    hooks = {event: entries for event, entries in whole["hooks"].items() if "Tool" not in event}
    (home / FILES[agent]).write_text(json.dumps(whole | {"hooks": hooks}))
    assert set_up_checks(repo)
    assert install(repo, home, agent) == whole
    assert not set_up_checks(repo)


@pytest.mark.parametrize("theirs", [[], [THEIRS]])
def test_an_older_matcher_is_widened_but_not_for_the_users_hook(repo, home, theirs):
    whole = install(repo, home, "gemini")
    (ours,) = whole["hooks"]["BeforeTool"]
    older = {"BeforeTool": [{"matcher": "invoke_agent", "hooks": ours["hooks"] + theirs}]}
    (home / FILES["gemini"]).write_text(json.dumps(whole | {"hooks": whole["hooks"] | older}))
    assert set_up_checks(repo)
    kept = [{"matcher": "invoke_agent", "hooks": theirs}] if theirs else []
    assert install(repo, home, "gemini")["hooks"]["BeforeTool"] == [*kept, ours]
    repo.run("uninstall", "--yes")
    assert "learnmd" not in (home / FILES["gemini"]).read_text()
