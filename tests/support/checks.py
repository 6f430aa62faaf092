"""Rules with checks, and tool calls to try on them."""

import uuid

PNPM = "Use pnpm, never npm."
VERIFY = "Run `make verify` before opening a pull request."


def enforce(repo, rule, *options):
    repo.run("cards", "add", rule)
    return repo.run("enforce", rule, *options)


def tool(chat, name, event="PreToolUse", fields=None, **given):
    call = {"tool_name": name, "tool_input": given, "tool_use_id": str(uuid.uuid4())}
    return chat.fire(event, **call | (fields or {}))


def reason(reply):
    return reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def stopped(chat, command):
    return reason(tool(chat, "Bash", command=command))


def states(repo):
    return {each["text"]: each["state"] for each in repo.json("enforce")}
