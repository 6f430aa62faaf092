"""Trying a check on the examples that came with it."""

import os
from collections.abc import Sequence

import msgspec

from updater.checks.calls import Edit, ToolCall
from updater.checks.format import Check, FileCheck, StepCheck
from updater.checks.matcher import Matcher
from updater.checks.places import Place
from updater.checks.preparing import prepare
from updater.errors import LearnmdError

_ROOT = os.path.abspath("/repository")


class Example(msgspec.Struct):
    """For a required step: `path` is edited, then `command` succeeds, and then the moment comes."""

    stopped: bool
    command: str = ""
    path: str = ""
    text: str = ""
    exists: bool = False
    branch: str = ""
    prompt: str = ""


def require_passing(check: Check, examples: Sequence[Example]) -> None:
    """For a sound check. The error is the end of a sentence."""
    if {example.stopped for example in examples} != {True, False}:
        raise LearnmdError("it came without a call to stop and one to let through.")
    for example in examples:
        if _is_stopped(check, example) != example.stopped:
            raise LearnmdError(f"it {'missed' if example.stopped else 'stopped'} one of its own examples.")


def _is_stopped(check: Check, example: Example) -> bool:
    matcher = Matcher(prepare("", "", (), [check]), place := Place(_ROOT))
    place.current_branch, place.creates = example.branch or "work", not example.exists
    matcher.hear(example.prompt)
    edit = ToolCall(_ROOT, edits=[Edit(example.path.lstrip("/"), None, example.text)])
    command = ToolCall(_ROOT, example.command)
    if isinstance(check, StepCheck):
        matcher.after(edit, "", ok=True)
        matcher.after(command, "", ok=True)
        moments = matcher.checks[0]["moment"]
        found = matcher.before(ToolCall(_ROOT, " ".join(moments[0]))) if moments else matcher.at_stop()
    else:
        found = matcher.before(edit if isinstance(check, FileCheck) and example.path else command)
    if matcher.stalled:
        raise LearnmdError("its pattern is too slow.")
    return any(finding.is_broken for finding in found)
