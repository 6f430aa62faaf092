"""Taking out logs, compiler and package-manager output, and code that were pasted with no fence."""

import re
from collections import Counter

from updater.language.prompts import is_log_line

# One or two such lines are usually part of what the person is saying; more are a paste.
_BULK_LINES = 3
# Prose between two pasted lines belongs to the paste, unless it is longer than this and holds a list.
_GAP_LINES = 4
_LIKELY, _CERTAIN = 1, 2
_OPENING_LENGTH = 300  # of a line, which is all that decides

_LEVEL = r"(?i:err(?:or)?|warn(?:ing)?|info|notice|deprecat(?:ed|ion))"
_VERSION = r"(?:[@=-]|\bv)\d++\.\d"
_CODE = re.compile(
    r"""[\[\]{}()]+[,;]?$ | </?[A-Za-z][\w.:-]*+(?:\ .*|/|>.{0,80}</\w+)?>$ | "[^"]*"\s?: | \d+\s*[|│]
      | (?:import|from)\ \S+(?:$|\ import\ |\ from\ )
      | (?:const|let|var)\ \S+\ = | (?:def|function|class)\ \w+[(:]""",
    re.X,
)
# Nobody types these, so two make a paste.
_DIAGNOSTIC = re.compile(
    rf"""\S*\d[:)]*\s++(?:-\ )?{_LEVEL}(?::|\ \ |\ [A-Z]+\d)  # a place, then a level
      | (?:\S++\ )?{_LEVEL}\W{{1,3}}(?:{_LEVEL}\ )?\S*?{_VERSION}\S*:  # a level, then a package
      | {_LEVEL}(?:\[|\ )[A-Z]++\d++\]?:  # a level, then a code""",
    re.X,
)
_OUTPUT = re.compile(
    rf"""\|[\s|_^~-]*+$ | \|[\s|_]++[\^~-]++\ [^|]*$ | [\^~]++$ | =\ \w+:\  | ==>\  | \[\d+/\d+\]  # gutters, steps
      | [\w.-]++@[\w.-]++[:\ ]\S*\ ?[$%\#]\   # a shell's prompt
      | [@\w/.-]++:[a-z][\w-]*+:(?:\ |$)  # a task runner's prefix
      | (?:\W{{1,2}}\ )?\[{_LEVEL}\] | [A-Z]++_[A-Z_]++\s\s
      | (?=[a-z]){_LEVEL}\ (?:["A-Z]|\S*[@/])
      | [A-Za-z]+(?:ing|ed):?\ (?:\S++\ )?\S*?(?:{_VERSION}|/)\S*+(?:\ \(.*)?$  # progress on a package or a file
      | [a-z]++\ (?:[a-z]++\ )?v\d++\.\d++\.\d++(?:\ \(\w++\))?$  # a tool's banner""",
    re.X,
)
_LABEL = re.compile(rf"[a-z]++ {_LEVEL}(?= |!|$)|[a-z]++:(?= )|\[[a-z][\w:-]++\]")
_INDENTS = ("  ", "\t")
_LIST_ITEM = re.compile(r"[-*•] |\d+[.)]\s")


def without_output(lines: list[str]) -> list[str]:
    """Drop the pasted lines, with whatever stands between them in a paragraph."""
    if len(lines) < 2:
        return lines
    weights = _weights(lines)
    kept: list[str] = []
    pasted = 0
    gap: list[str] | None = None  # since the paragraph's last pasted line
    in_patch = follows_paste = False
    for line, weight in zip(lines, weights, strict=True):
        if not line:
            kept += [*(gap or ()), ""]
            gap = None
            continue
        is_indented = line.startswith(_INDENTS) and (gap == [] or not _LIST_ITEM.match(line.lstrip()))
        if (follows_paste and is_indented) or (
            in_patch and line[0] in "+- " and (gap == [] or not _LIST_ITEM.match(line))
        ):
            pasted, gap = pasted + 1, []
        elif weight:
            if gap and len(gap) > _GAP_LINES and any(map(_LIST_ITEM.match, gap)):
                kept += gap
            pasted, gap, in_patch = pasted + 1, [], line.startswith("@@ ")
        else:
            in_patch = False
            (kept if gap is None else gap).append(line)
        follows_paste = gap == []
    if pasted >= _BULK_LINES:
        return [*kept, *(gap or ())]
    if weights.count(_CERTAIN) > 1:
        return [line for line, weight in zip(lines, weights, strict=True) if weight != _CERTAIN]
    return lines


def _weights(lines: list[str]) -> list[int]:
    """How sure it is that each was pasted. Tools repeat a label, but so may a person: alone it proves nothing."""
    lines = [line.lstrip() for line in lines]
    weights = [_weight(line) if line else 0 for line in lines]
    if not any(weights):
        return weights
    labels = [found[0] if (found := _LABEL.match(line)) else "" for line in lines]
    counts = Counter(labels)
    for at, label in enumerate(labels):
        if label and counts[label] > 1 and not weights[at] and (" " in label or any(weights[max(0, at - 2) : at])):
            weights[at] = _LIKELY
    return weights


def _weight(line: str) -> int:
    opening = line[:_OPENING_LENGTH]
    if _LIST_ITEM.match(line):
        return 0
    if _DIAGNOSTIC.match(opening):
        return _CERTAIN
    is_code = line.endswith(("{", "}", ");", "},")) or (line.endswith(";") and "=" in line) or _CODE.match(line)
    return _LIKELY if is_code or is_log_line(line) or _OUTPUT.match(opening) else 0
