"""What is left of a message once everything that its sender did not write is taken out."""

import re
from collections.abc import Iterator
from itertools import pairwise

from updater.language.prompts import is_acknowledgement, is_command, is_machine_written, is_own_command
from updater.safety.redaction import redact
from updater.transcripts.own_reasons import without_reasons
from updater.transcripts.pasted_output import without_output
from updater.transcripts.wrappers import outside_wrappers

_UNBROKEN_LENGTH = 400
# A credential may be named on the line above its own.
_CONTEXT_LENGTH = 40

_PRIVATE = re.compile("<private", re.I)
_PLACEHOLDER = re.compile(r"\[(?:Image|Pasted text|Pasted Content|paste) #?\d[^\[\]\n]{0,40}\]")
_FENCE = re.compile(r"`{3,}|~{3,}")


def human_words(message: str) -> str:
    """The redacted words that a person wrote; empty if there are none that could teach."""
    text = message.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    if _may_hide_lines(text):
        text = redact(text)
    text = outside_wrappers(without_reasons(text))
    if not text or is_machine_written(text):
        return ""
    if is_command(text):
        text = _without_command(text)
    if "[" in text:
        text = _PLACEHOLDER.sub("", text)
    lines = list(map(str.rstrip, text.split("\n")))
    if "```" in text or "~~~" in text:
        lines = list(_outside_fences(lines))
    lines = [_without_blobs(line) for line in without_output(lines) if not line.lstrip().startswith(">")]
    lines = [line for above, line in pairwise(["", *lines]) if line or above]
    text = redact("\n".join(lines)).strip()
    return "" if is_acknowledgement(text) else text


def command_arguments(command: str, arguments: str) -> str:
    """What may teach of a command's arguments. A single word only picks something, such as a model or a file."""
    arguments = arguments.strip()
    return "" if is_own_command(command) or (arguments.isascii() and len(arguments.split(None, 1)) < 2) else arguments


def redacted_end(text: str, length: int) -> str:
    """The last characters of the redacted text. Redaction is slow, so it skips earlier lines where that is safe."""
    if len(text) > length + _CONTEXT_LENGTH and not _may_hide_lines(text):
        end = redact(text[text.rfind("\n", 0, -length - _CONTEXT_LENGTH) + 1 :])
        if len(end) >= length + _CONTEXT_LENGTH:
            return end[-length:]
    return redact(text)[-length:]


def has_private_block(text: str) -> bool:
    return "<" in text and bool(_PRIVATE.search(text))


def _may_hide_lines(text: str) -> bool:
    """A private block or a key spans lines, so it must be redacted before any line is dropped."""
    return "-----BEGIN" in text or has_private_block(text)


def _without_command(text: str) -> str:
    """The first word stays where the sentence may need it, as in "/checkout is never cached"."""
    command, *rest = text.split(None, 1)
    arguments = command_arguments(command, "".join(rest))
    return text if arguments[:1].islower() else arguments


def _outside_fences(lines: list[str]) -> Iterator[str]:
    """People open and close fences in the middle of a line too. One that never closes takes the rest."""
    fence, depth = "", 0
    for line in lines:
        if not depth:
            marks = list(_FENCE.finditer(line))
            # A pair is inline code, and tildes after words are a flourish.
            if len(marks) % 2 and (marks[-1][0][0] == "`" or not line[: marks[-1].start()].strip()):
                fence, depth, line = marks[-1][0], 1, line[: marks[-1].start()].rstrip()
            yield line
        elif fence in line:
            before, _, after = line.partition(fence)
            if not after.strip(fence[0]):
                depth -= 1
            elif before.strip():
                continue
            elif after.isalnum():  # pasted Markdown has fences of its own
                depth += 1
            elif after[0] == " " and not (depth := depth - 1):
                yield after.lstrip()


def _without_blobs(line: str) -> str:
    """Base64 and minified code. Languages that are written without spaces are not ASCII."""
    if len(line) <= _UNBROKEN_LENGTH:
        return line
    return " ".join(word for word in line.split(" ") if len(word) <= _UNBROKEN_LENGTH or not word.isascii())
