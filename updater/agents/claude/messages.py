"""What a person typed, within the messages that Claude Code composes in their name."""

import re
from collections.abc import Iterator, Sequence

from updater.agents.claude.hooks import NOTIFICATION, SCHEDULED
from updater.checks.calls import REASON_PREFIX
from updater.transcripts.human_text import command_arguments
from updater.transcripts.wrappers import outside_wrappers

# Newer versions mark these rows by a field too.
_UNMARKED = (
    NOTIFICATION,
    *("Base directory for this skill:", "Caveat: The messages below were generated", "Stop hook feedback:"),
    "This session is being continued from a previous conversation",
)
_PLAN, _PLAN_FEEDBACK = "Implement the following plan:\n", "\nUser feedback on this plan:"
_PLAN_POINTER = "read the full transcript at: "
_INTERRUPTION = re.compile(r"^\[Request interrupted by user[^\]\n]{0,40}\]", re.M)
_COMMAND = re.compile(r"^[ \t]*+<command-name>([^<\n]*+)</command-name>", re.M)
_SCHEDULE_NOTICE = re.compile(r"\A[^>]*>\s*(?:This is an automated run.*)?")
_REASON = re.compile(r"the user said:\n|reason for the rejection: ")
_GIVEN_ANSWER = re.compile(r"^ +(?:Answer|User notes): (.*)", re.M)


def prompt_words(blocks: Sequence[str], plan: str | None) -> str:
    """`plan` is the plan that the row says it hands over. A bare command gives its name, as a person still spoke."""
    text = "\n".join([block for block in blocks if not block.lstrip().startswith(_UNMARKED)])
    if plan or (_PLAN in text and outside_wrappers(text).lstrip().startswith(_PLAN)):
        return _after_plan(text.rpartition(plan)[2] if plan else text)
    if text.lstrip().startswith(SCHEDULED):
        return _SCHEDULE_NOTICE.sub("", text).partition("</scheduled-task>")[0]
    if "[Request" in text:
        text = _INTERRUPTION.sub("", text)
    if text.lstrip().startswith("<") and (command := _COMMAND.search(text.replace("><command-", ">\n<command-"))):
        arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
        return f"{command_arguments(command[1], arguments)}\n{outside_wrappers(text)}".strip() or command[1]
    return text


def with_line_breaks(text: str) -> str:
    """Some terminals type a line break as backslash and Enter. Other backslashes suggest a Windows path."""
    return text.replace("\\\n", "\n") if "\\" in text and text.count("\\") == text.count("\\\n") else text


def refusal_reason(error: str) -> str:
    lead, *said = _REASON.split(error, 1)
    # A rule that our own denial quotes may hold the same wording.
    return "" if REASON_PREFIX in lead else "".join(said).partition("\n\nNote: The user's next message")[0]


def answers_so_far(feedback: str) -> list[str] | None:
    """Where the person left the questions to talk, Claude Code words the feedback itself. None if it did not."""
    return _GIVEN_ANSWER.findall(feedback) if feedback.startswith("The user ") else None


def reported_answers(report: str) -> Iterator[tuple[str, str, str]]:
    """Question, answer and notes, from the result that the model is shown: `"Q"="A" user notes: N, "Q"="A". You…`."""
    opening, *pieces = report.split('"="')
    question = opening.partition('"')[2]
    for number, piece in enumerate(pieces, 1):
        given, found, following = piece.rpartition(', "' if number < len(pieces) else ". You can now ")
        answer, _, notes = (given if found else piece).partition(" user notes: ")
        yield question, answer.partition(" selected preview:")[0].rpartition('"')[0], notes
        question = following


def _after_plan(text: str) -> str:
    """The person's feedback comes last, after a pointer to the planning session's transcript."""
    if _PLAN_FEEDBACK in text:
        return text.partition(_PLAN_FEEDBACK)[2]
    rest = text.partition(_PLAN_POINTER)[2].split("\n")[1:]
    return "\n".join(line for line in rest if not line.startswith("If this plan "))
