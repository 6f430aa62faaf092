"""The reasons that checks give an agent, where they come back in a message. They quote rules, so they never teach."""

import re

from updater.checks.calls import REASON_PREFIX
from updater.checks.reasons import denial

_PREFIX = re.escape(REASON_PREFIX)
_OPENING, _CLOSING = re.compile(rf"<learnmd>\s*+{_PREFIX}"), "</learnmd>"
# A terminal may have wrapped them.
_LAST_LINES = "|".join(r"\s++".join(map(re.escape, denial([], once).split("\n")[-1].split())) for once in (False, True))
# Up to its last line. A question has none, and a paste may stop short: then with what is listed or indented below.
_DENIAL = re.compile(rf"{_PREFIX}(?:(?s:(?!{_PREFIX}).)*?(?:{_LAST_LINES})|.*+(?:\n(?:[ \t]++\S|- ).*+)*+)")
# What an agent shows in front, such as "Error: Tool execution blocked:".
_LEAD = re.compile(
    r"(?:^\W*|(?<=\s))(?:Error: )?(?:[A-Z][\w:]*+(?: \w++){0,4} (?:error|blocked|hook|says):|Error:)\s*\Z"
)
_LEAD_LENGTH = 80


def is_send_back(text: str) -> bool:
    """Whether the whole message is the one that sends an agent back to work."""
    return text.endswith(_CLOSING) and bool(_OPENING.match(text))


def without_reasons(text: str) -> str:
    if REASON_PREFIX not in text:
        return text
    if opening := _OPENING.search(text):
        # A rule may hold the closing tag too.
        _, closed, after = text[opening.end() :].rpartition(_CLOSING)
        text = f"{text[: opening.start()]}\n{after if closed else ''}"
    *before, last = _DENIAL.split(text)
    return "".join([*(each[:-_LEAD_LENGTH] + _LEAD.sub("", each[-_LEAD_LENGTH:]) for each in before), last])
