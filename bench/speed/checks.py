"""Tool hooks in a workspace with many checks, and the replay of those checks."""

import json
import sys
import uuid

from bench.speed.hooks import hook_row, started
from bench.speed.scans import PARSE
from bench.speed.sessions import Claude
from bench.speed.table import Row
from updater.cards import occasions
from updater.cards.model import Card
from updater.cards.operations import UPKEEP, Add, apply
from updater.checks import format
from updater.checks.format import CommandCheck, FileCheck, StepCheck
from updater.store.home import checksum

COUNT = 200
_PARSED = 2.5
_CODE = "export function total(rows) {\n  return rows.reduce((sum, row) => sum + row.price, 0)\n}\n" * 10


def guard(space):
    """Half are on commands, a fifth on paths, a fifth on added text, and a tenth are steps."""
    usual = [
        CommandCheck(["npm"]),
        CommandCheck(["git commit --no-verify", "git commit -n"]),
        CommandCheck(["git push"], asked=r"\bpush\b", not_asked=r"\b(not|never)\b"),
        StepCheck(["make verify"], "stop"),
    ]
    with space.context() as ctx, ctx.store.transaction():
        for number in range(COUNT):
            text, check = space.prose.rule(), usual[number] if usual[number:] else _check(number)
            stored = format.dump([check])
            fields = {"checks": stored, "accepted": stored, "checks_wording": checksum(text), "always": False}
            apply(
                ctx.store,
                [Add(Card(workspace=ctx.workspace, text=text, kind="preference", private=True, **fields))],
                UPKEEP,
            )
    space.learnmd("init", "--agent", "claude", "--yes")
    space.learnmd("sync")


def _check(number):
    if number % 10 < 5:
        return CommandCheck([f"tool{number} deploy --force", f"git sub{number}"])
    if number % 10 < 7:
        return FileCheck([f"/generated{number}/**", f"*.gen{number}.ts"])
    if number % 10 < 9:
        glob = ("*.{ts,tsx}", "*.py", "*.go", f"/packages/p{number}/**")[number // 10 % 4]
        return FileCheck([glob], ["*.test.*"], adding=rf"\bbanned{number}\s*\(")
    return StepCheck([f"make check{number}"], "pr", [f"/packages/p{number}/**"])


def _call(space, event, name, given, target=1.1, expect=""):
    def work():
        call = {"tool_name": name, "tool_input": given, "tool_use_id": str(uuid.uuid4())}
        timing = space.hook(event, session, expect, **call)
        if (timing.output and not expect) or (space.home / ".learnmd/logs").exists():
            sys.exit("The tool hook failed, or stopped a harmless call.")
        return timing

    session = started(space)
    given = given | ({"file_path": str(space.root / given["file_path"])} if "file_path" in given else {})
    return hook_row(space, work, target)


def _prompt(space):
    session = started(space)
    return hook_row(space, lambda: space.hook("UserPromptSubmit", session, prompt="ok, go on", prompt_id="1"), 0)


def replay(space, scale):
    def work():
        with space.context() as ctx:
            occasions.forget(ctx.store, ctx.workspace)
        timing = space.learnmd("enforce", "--json")
        if not any(rule["history"]["recent"] for rule in json.loads(timing.output)):
            sys.exit("The replay saw no tool call.")
        return timing

    paths = Claude(space.home, space.root).fill(scale * 10**7, 600_000)
    guard(space)
    row = Row(work, lambda: space.run(space.python, "-c", PARSE, *map(str, paths)), "`json.loads` per line")
    return f"{scale * 10} MB, {COUNT} checks", row


def _case(*arguments, **options):
    return lambda space: _call(space, *arguments, **options)


_SHELL = {"command": "git status --short && pnpm test 2>&1 | tail -20"}
_EDIT = {"file_path": "src/cart.ts", "old_string": "x", "new_string": _CODE}
HOOKS = {
    "Tool hook, a read": _case("PreToolUse", "Read", {"file_path": "src/cart.ts"}),
    "Tool hook, a command": _case("PreToolUse", "Bash", _SHELL),
    "Tool hook, after a command": _case("PostToolUse", "Bash", _SHELL),
    "Tool hook, an edit that no check covers": _case("PreToolUse", "Edit", _EDIT | {"file_path": "README.md"}),
    "Tool hook, an edit that ten patterns search": _case("PreToolUse", "Edit", _EDIT),
    "Tool hook, after an edit": _case("PostToolUse", "Edit", _EDIT),
    "Tool hook, a command that is parsed": _case(
        "PreToolUse", "Bash", {"command": "git commit -m 'Drop npm'"}, _PARSED
    ),
    "Tool hook, a denial": _case("PreToolUse", "Bash", {"command": "npm i"}, _PARSED, "deny"),
    "Prompt hook, with a check that waits to be asked": _prompt,
}
SCALED = {"Replay": replay}
