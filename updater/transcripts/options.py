"""Answers to an agent's questions. A picked option is the assistant's wording, so only the rest teaches."""

import zlib
from collections.abc import Collection

_LABEL_PIECES = 6  # a label may hold commas of its own


def labels_of(questions: object) -> set[int]:
    """Checksums of the options' labels, which a cursor may hold. An option is a label, or has one."""
    labels = (
        option.get("label") if isinstance(option, dict) else option
        for question in objects(questions)
        if isinstance(options := question.get("options"), list)
        for option in options
    )
    return {_checksum(label) for label in labels if isinstance(label, str)}


def typed_part(answer: str, labels: Collection[int]) -> str:
    """The answer without the picked labels, which commas join."""
    if _checksum(answer) in labels:
        return ""
    pieces, typed, start = answer.split(", "), [], 0
    while start < len(pieces):
        ends = range(min(start + _LABEL_PIECES, len(pieces)), start, -1)
        end = next((end for end in ends if _checksum(", ".join(pieces[start:end])) in labels), 0)
        if not end:
            typed.append(pieces[start])
        start = end or start + 1
    return ", ".join(typed)


def objects(listed: object) -> list[dict[str, object]]:
    """The objects in what should be a JSON list of them."""
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _checksum(text: str) -> int:
    return zlib.crc32(text.strip().encode(errors="replace"))
