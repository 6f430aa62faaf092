"""What is left of a message once everything that its sender did not write is taken out."""

import re
from collections.abc import Iterator

from updater.cards.redaction import redact
from updater.core.prompts import is_acknowledgement, is_command, is_log_line, is_machine_written

# One or two such lines are usually part of what the person is saying; more are a paste.
_BULK_LINES = 3
# Lines of prose this close together inside a paste belong to it.
_GAP_LINES = 4
_UNBROKEN_LENGTH = 400

_WRAPPER = re.compile(
    r"<(?<!`<)(pasted[_-](?:content|text)|system[_-]reminder|ide_[a-z_]{1,30}|hook_context|user-prompt-submit-hook"
    r"|attached_files|file(?= name=))( [^<>\n]{0,500})?>"
)
_PLACEHOLDER = re.compile(r"\[(?:Image|Pasted text|Pasted Content|paste) #?\d[^\[\]\n]{0,40}\]")
_FENCE = re.compile(r"`{3,}|~{3,}")
_CODE = re.compile(
    r"""[\[\]{}()]+[,;]?$ | </?[A-Za-z][^\n]*>$ | "[^"]*"\s?: | \d+\s*[|│]
      | (?:import|from)\ \S+(?:$|\ import\ |\ from\ )
      | (?:const|let|var)\ \S+\ = | (?:def|function|class)\ \w+[(:]""",
    re.X,
)
_LIST_ITEM = re.compile(r"[-*•] |\d+[.)]\s")


def human_words(message: str) -> str:
    """The redacted words that a person wrote; empty if there are none that could teach."""
    # Redaction comes first: what is taken out below may hold the line that marks a secret.
    text = redact(message.replace("\r\n", "\n").replace("\r", "\n")).lstrip("\ufeff")
    if "<" in text:
        text = "\n".join(_outside_wrappers(text))
    if is_machine_written(text) or is_command(text):
        return ""
    if "[" in text:
        text = _PLACEHOLDER.sub("", text)
    lines = _without_bulk([line for line in _outside_fences(text.split("\n")) if not _is_quoted(line)])
    text = "\n".join(line for above, line in zip(["", *lines], lines, strict=False) if line or above).strip()
    return "" if is_acknowledgement(text) else text


def _outside_wrappers(text: str) -> Iterator[str]:
    position = 0
    while opening := _WRAPPER.search(text, position):
        yield text[position : opening.start()]
        # A closing tag that repeats the opening's id cannot be forged by what was pasted.
        closings = [f"</{opening[1]}>"]
        if (opening[2] or "").startswith(" id="):
            closings.insert(0, f"</{opening[0][1:]}")
        for closing in closings:
            find = text.rfind if closing != closings[0] else text.find
            if (end := find(closing, opening.end())) >= 0:
                position = end + len(closing)
                break
        else:
            return
    yield text[position:]


def _outside_fences(lines: list[str]) -> Iterator[str]:
    """People open and close fences in the middle of a line too. One that never closes takes the rest."""
    fence = ""
    for line in lines:
        line = line.rstrip()
        if "```" not in line and "~~~" not in line:
            if not fence:
                yield line
        elif not fence:
            marks = list(_FENCE.finditer(line))
            if len(marks) % 2 == 0 or (marks[-1][0][0] == "~" and line[: marks[-1].start()].strip()):
                yield line  # inline code, or a flourish
            else:
                fence = marks[-1][0]
                yield line[: marks[-1].start()].rstrip()
        elif line.endswith(fence):
            fence = ""
        elif line.lstrip().startswith(f"{fence} "):
            yield line.lstrip().removeprefix(fence).lstrip()
            fence = ""


def _is_quoted(line: str) -> bool:
    return line.lstrip().startswith(">")


def _is_output(line: str) -> bool:
    line = line.lstrip()
    if is_log_line(line) or _CODE.match(line):
        return True
    if line.endswith(("{", "}", ");", "},")) or (line.endswith(";") and "=" in line):
        return not _LIST_ITEM.match(line)
    return False


def _without_bulk(lines: list[str]) -> list[str]:
    """Drop pasted logs and code, with whatever stands between their lines."""
    lines = [_without_blobs(line) if len(line) > _UNBROKEN_LENGTH else line for line in lines]
    if len(lines) < _BULK_LINES:
        return lines
    output = [number for number, line in enumerate(lines) if line and _is_output(line)]
    if len(output) < _BULK_LINES:
        return lines
    for start, following in zip(output, [*output[1:], None], strict=True):
        end = start + 1
        between = lines[end:following] if following else []
        if following and all(between) and (len(between) <= _GAP_LINES or not any(map(_LIST_ITEM.match, between))):
            end = following
        while end < len(lines) and end != following and lines[end].startswith(("  ", "\t")):
            end += 1
        lines[start:end] = [""] * (end - start)
    return lines


def _without_blobs(line: str) -> str:
    """Base64 and minified code. Languages that are written without spaces are not ASCII."""
    return " ".join(word for word in line.split(" ") if len(word) <= _UNBROKEN_LENGTH or not word.isascii())
