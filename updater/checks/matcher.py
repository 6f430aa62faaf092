"""Whether a tool call breaks a check. Hooks, the replay and `learnmd check` all ask here, each with its own `Place`."""

from __future__ import annotations

from updater.checks.calls import ToolCall
from updater.checks.conditions import DONE, DUE, UNSURE, Conditions, Finding, step_key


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

            follow(self, call, UNSURE if call.is_background else (id or DONE) if ok else DUE)

    def at_stop(self) -> list[Finding]:
        """Each edit is asked about once."""
        checks = (check for check in self.checks if check.get("before") == "stop")
        states = ((check, self.steps.pop(step_key(check, self.place.root), None)) for check in checks)
        return [
            Finding(check, not self.is_done(state), "the end of a turn", is_unsure=state == UNSURE)
            for check, state in states
            if state is not None
        ]
