"""What an agent and its user are told of a breach."""

from __future__ import annotations

from updater.checks.calls import REASON_PREFIX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.checks.conditions import Finding

_OBEY = "Follow the rule, and do not work around this check. If you cannot, tell the user."
_REPEAT = "If the user asked for this, or the step did succeed, repeat the same call and it will run. If not, do not."


def denial(broken: list[Finding], once: bool) -> str:
    return "\n".join(
        [f"{REASON_PREFIX} This call did not run, as it breaks:", *_rules(broken), _REPEAT if once else _OBEY]
    )


def question(broken: list[Finding]) -> str:
    return "\n".join([f"{REASON_PREFIX} This call runs only if the user agrees to it, because of:", *_rules(broken)])


def send_back(broken: list[Finding]) -> str:
    return "\n".join(
        ["<learnmd>", f"{REASON_PREFIX} A step is missing before you finish:", *_rules(broken), "</learnmd>"]
    )


def _rules(broken: list[Finding]) -> list[str]:
    lines = []
    for finding in broken:
        lines.append(f"- {finding.check['rule']}")
        if finding.check["form"] == "step":
            step = " ".join(finding.check["run"][0])
            lines.append(
                f"  `{step}` must succeed after the last edit. Run it in the foreground, alone or before `&&`."
            )
        else:
            lines.append(f"  Stopped: {finding.what}")
    return list(dict.fromkeys(lines))
