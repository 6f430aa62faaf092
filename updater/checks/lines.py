"""What a shell line keeps and breaks, command by command."""

from __future__ import annotations

import os

from updater.checks import arguments
from updater.checks.calls import UNKNOWN, ToolCall
from updater.checks.conditions import DONE, DUE, Conditions, Finding
from updater.checks.shell import Command, parse
from updater.checks.writes import edits_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from updater.checks.conditions import Prepared


def findings(session: Conditions, call: ToolCall) -> Iterator[Finding]:
    place, steps = session.place, dict(session.steps)
    branches: dict[str, str] = {}  # by checkout, those that the line has switched to
    chains: dict[str, int] = {}  # by check, the chain in which the line does its step
    for command in parse(call.command, call.cwd, place.top(call.cwd)):
        top, folder = place.top(command.cwd), place.relative(command.cwd)
        for edit in edits_of(command):
            yield from session.edit(command.cwd, edit, branches.get(top))
            edited = session.steps_due(command.cwd, edit)
            steps, chains = steps | edited, {key: chain for key, chain in chains.items() if key not in edited}
        if folder is None or arguments.is_inquiry(command.words):
            continue
        for check in session.checks:
            if check["form"] == "step":
                if _performs(command, check):
                    chains[check["key"]] = command.chain
                state = DONE if chains.get(check["key"]) == command.chain else steps.get(check["key"])
                yield from _at_moment(session, check, command, state)
            elif check["form"] == "command" and ("within" not in check or session.is_under(check["within"], folder)):
                try:
                    yield from _against(session, check, command, branches.get(top))
                except TimeoutError:
                    continue
        branch = arguments.branch_after(command.words)
        if branch and not ("checkout" in command.words[:2] and _is_file(session, command, branch)):
            branches[top] = branch


def follow(session: Conditions, call: ToolCall, success: str) -> None:
    """Note the edits and the steps of a line that has run. `success` is the call's id, or empty if it failed."""
    for command in parse(call.command, call.cwd, session.place.top(call.cwd)):
        for edit in edits_of(command):
            session.steps |= session.steps_due(command.cwd, edit)
        if success and not command.is_masked and session.place.relative(command.cwd) is not None:
            done = [check for check in session.checks if check["form"] == "step" and _performs(command, check)]
            # With no edit before it, the end of the turn is no occasion.
            session.steps |= {each["key"]: success for each in done if each["moment"] or each["key"] in session.steps}


def _performs(command: Command, check: Prepared) -> bool:
    return any(arguments.performs(command.words, step) for step in check["run"])


def _at_moment(session: Conditions, check: Prepared, command: Command, state: str | None) -> Iterator[Finding]:
    """With no edit seen, a step is still owed unless it is only for some files: the user may have made the edits."""
    if state is None and ("paths" in check or "within" in check):
        return
    for wanted in check["moment"]:
        is_empty = any(arguments.has_flag(command.words, flag) for flag in ("--dry-run", "--delete"))
        if arguments.operands_after(command.words, wanted) is not None and not is_empty:
            yield Finding(check, not session.is_done(state or DUE), " ".join(wanted), _shown(command))


def _against(session: Conditions, check: Prepared, command: Command, branch: str | None) -> Iterator[Finding]:
    words = command.words
    for wanted in check["run"]:
        if (operands := arguments.operands_after(words, wanted)) is not None and _meets(
            session, check, command, operands
        ):
            is_excused = session.is_excused(
                check, lambda: arguments.branches_touched(words, branch or session.place.branch(command.cwd))
            )
            yield Finding(check, not is_excused, " ".join(wanted), _shown(command))
            return
    if session.place.counts_kept and any(_is_near(words, wanted) for wanted in check["run"]):
        yield Finding(check, False, "")


def _is_near(words: list[str], wanted: list[str]) -> bool:
    """A ban on a whole program comes up with every command; one on a flag, with the command that takes it."""
    return len(wanted) == 1 or arguments.operands_after(words, [w for w in wanted if w[:1] != "-"]) is not None


def _meets(session: Conditions, check: Prepared, command: Command, operands: list[str]) -> bool:
    """What cannot be read from the line gets the benefit of the doubt."""
    if any(arguments.has_flag(command.words, flag) for flag in check.get("unless_flags", ())):
        return False
    if "arguments" in check and (
        UNKNOWN in (text := " ".join(operands)) or not session.count(check["arguments"], text)
    ):
        return False
    if "options" not in check:
        return True
    if (message := arguments.message_of(command, check["options"])) is None:
        return False
    if "matching" in check and not session.count(check["matching"], message):
        return False
    return "lacking" not in check or not (UNKNOWN in message or session.count(check["lacking"], message))


def _is_file(session: Conditions, command: Command, name: str) -> bool:
    is_made = any(word.startswith("-") for word in command.words)
    return not is_made and (name == "." or session.place.is_new(os.path.join(command.cwd, name)) is False)


def _shown(command: Command) -> str:
    return " ".join(command.words).replace(UNKNOWN, "…")
