"""Lists under a lead-in such as "Never:", whose items say the opposite when they are read alone."""

from updater.language import phrases
from updater.language.words import pattern

_ITEM = r"\s*(?:[-*+•]|\d{1,2}[.)])\s+"
_LONGEST_BAN = 60


def is_ban(lead_in: str) -> bool:
    """Whether it forbids what follows. "Never use npm:" has an object of its own, and does not."""
    words = lead_in[-_LONGEST_BAN:].lower().replace("’", "'").strip("#*_:：! \r")
    return any(found.end() == len(words) for found in phrases.pattern("bans", words).finditer(words))


def spelled_out(text: str) -> str:
    """The text with "never" before each thing that a lead-in forbids."""
    lines, is_banned = [], False
    for line in text.split("\n"):
        item = pattern(_ITEM).match(line)
        if is_ban(line):
            is_banned = True
        elif is_banned and item:
            line = f"{item[0]}never {line[item.end() :]}"
        elif line.strip():
            is_banned, line = False, _inline(line)
        lines.append(line)
    return "\n".join(lines)


def _inline(line: str) -> str:
    for colon in pattern(r"[:：][*_ ]*").finditer(line):
        if is_ban(line[max(colon.start() - _LONGEST_BAN, 0) : colon.start()]):
            listed, stop, rest = line[colon.end() :].partition(". ")
            listed = pattern(r"(?:^| )[-*•] ").sub("; ", listed).removeprefix("; ")  # a list that was joined
            return f"{line[: colon.start()]}: never {listed.replace('; ', '; never ')}{stop}{rest}"
    return line
