"""What a shell line keeps and breaks, command by command."""

from __future__ import annotations

import os

from updater.checks import arguments
from updater.checks.calls import UNKNOWN, ToolCall
from updater.checks.conditions import DONE, DUE, UNSURE, Conditions, Finding, step_key
from updater.checks.shell import Command, parse
from updater.checks.writes import edits_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from updater.checks.conditions import Prepared


def findings(session: Conditions, call: ToolCall) -> Iterator[Finding]:
    place, steps = session.place, dict(session.steps)
    branches: dict[str, str] = {}  # by checkout, those that the line has switched to
    doing: dict[str, Command] = {}  # by `step_key`, the command that does the step
    for command in parse(call.command, call.cwd, place.top(call.cwd)):
        top, folder = place.top(command.cwd), place.relative(command.cwd)
        for edit in edits_of(command):
            yield from session.edit(command.cwd, edit, branches.get(top))
            edited = session.steps_due(command.cwd, edit)
            steps, doing = steps | edited, {key: each for key, each in doing.items() if key not in edited}
        if folder is None or arguments.is_inquiry(command.words):
            continue
        for check in session.checks:
            if check["form"] == "step":
                if _performs(command, check):
                    doing[step_key(check, top)] = command
                is_done = doing.get(key := step_key(check, top)) in (command, *command.follows)
                state = DONE if is_done else steps.get(key)
                yield from _at_moment(session, check, command, state)
            elif check["form"] == "command" and ("within" not in check or session.is_under(check["within"], folder)):
                try:
                    yield from _against(session, check, command, branches.get(top))
                except TimeoutError:
                    continue
        branch = arguments.branch_after(command.words)
        if branch and not ("checkout" in command.words[:2] and _is_file(session, command, branch)):
            branches[top] = branch


def follow(session: Conditions, call: ToolCall, outcome: str) -> None:
    """Note the edits and the steps of a line that has run. `outcome` is the state in which it leaves its steps."""
    steps = session.steps
    for command in parse(call.command, call.cwd, session.place.top(call.cwd)):
        for edit in edits_of(command):
            steps |= session.steps_due(command.cwd, edit)
        if outcome == DUE or (top := session.place.top(command.cwd)) == UNKNOWN:
            continue
        state = UNSURE if command.is_masked else outcome
        for check in (check for check in session.checks if check["form"] == "step" and _performs(command, check)):
            # With no edit before it, the end of the turn is no occasion.
            earlier = steps.get(key := step_key(check, top), DUE if check["moment"] else None)
            if earlier is not None and (state != UNSURE or earlier == DUE):
                steps[key] = state


def _performs(command: Command, check: Prepared) -> bool:
    return any(arguments.performs(command.words, step) for step in check["run"])


def _at_moment(session: Conditions, check: Prepared, command: Command, state: str | None) -> Iterator[Finding]:
    """With no edit seen, a step is still owed unless it is only for some files: the user may have made the edits."""
    if state is None and ("paths" in check or "within" in check):
        return
    for wanted in check["moment"]:
        if arguments.operands_after(command.words, wanted) is not None and "--delete" not in command.words:
            yield Finding(check, not session.is_done(state or DUE), " ".join(wanted), _shown(command), state == UNSURE)


def _against(session: Conditions, check: Prepared, command: Command, branch: str | None) -> Iterator[Finding]:
    words = command.words
    for wanted in check["run"]:
        operands = arguments.operands_after(words, wanted)
        if operands is not None and _meets(session, check, command, operands):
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
    text = " ".join(operands)
    if "arguments" in check and (UNKNOWN in text or not session.count(check["arguments"], text)):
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
    """Without the values of flags and settings, where secrets are passed. Of a message, its first line."""
    shown = command.words[:1]
    for before, word in zip(command.words, command.words[1:], strict=False):
        name, equals, _ = word.partition("=")
        if before in arguments.TEXT_OPTIONS:
            shown.append(word.partition("\n")[0])
        else:
            is_value = (before[:1] == "-" and word[:1] != "-") or " " in name
            shown.append("…" if is_value else name + equals + "…" * bool(equals))
    return " ".join(shown).replace(UNKNOWN, "…")
