"""Whether a tool call breaks a check. Hooks, the replay and `learnmd check` all ask here, each with its own `Place`."""

from __future__ import annotations

from updater.checks.calls import ToolCall
from updater.checks.conditions import DONE, Conditions, Finding


class Matcher(Conditions):
    """For one session. The shell's parser is imported only for a command."""

    def before(self, call: ToolCall) -> list[Finding]:
        """What the call would keep or break."""
        found = [each for edit in call.edits for each in self.edit(call.cwd, edit)]
        if call.command:
            from updater.checks.lines import findings

            found += findings(self, call)
        return found

    def after(self, call: ToolCall, id: str, ok: bool) -> None:
        """A line that failed may have made its edits all the same."""
        for edit in call.edits if ok else ():
            self.steps |= self.steps_due(call.cwd, edit)
        if call.command and any(check["form"] == "step" for check in self.checks):
            from updater.checks.lines import follow

            follow(self, call, (id or DONE) if ok and not call.is_background else "")

    def at_stop(self) -> list[Finding]:
        """Each edit is asked about once."""
        due = [check for check in self.checks if check.get("before") == "stop" and check["key"] in self.steps]
        found = [Finding(check, not self.is_done(self.steps[check["key"]]), "the end of a turn") for check in due]
        for check in due:
            del self.steps[check["key"]]
        return found
